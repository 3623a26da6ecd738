"""Gemini CLI: its `stream-json` output, and its stored sessions as one document or as lines."""

from tdab_behave.transcripts.formats.gemini.session import GeminiSessionReader
from tdab_behave.transcripts.formats.gemini.stream import GeminiStreamReader

__all__ = ["GeminiSessionReader", "GeminiStreamReader"]
