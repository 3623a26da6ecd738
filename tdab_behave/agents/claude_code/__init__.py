"""Claude Code, run headless once a turn, on a hosted model or on the scripted one."""

from tdab_behave.agents.claude_code.agent import ClaudeCode

__all__ = ["ClaudeCode"]

AGENT = ClaudeCode
