"""OpenAI's Codex CLI, as the agent `codex`."""

from tdab_behave.agents.codex.agent import Codex

AGENT = Codex
