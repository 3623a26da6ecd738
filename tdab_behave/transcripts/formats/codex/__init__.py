"""Codex: the stream of `codex exec --json`, and the stored sessions that it calls rollouts."""

from tdab_behave.transcripts.formats.codex.rollout import CodexRolloutReader
from tdab_behave.transcripts.formats.codex.stream import CodexStreamReader

__all__ = ["CodexRolloutReader", "CodexStreamReader"]
