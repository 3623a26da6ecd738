"""Claude Code: its `stream-json` output and its stored sessions, which wrap the same messages."""

from tdab_behave.transcripts.formats.claude_code.conversation import ClaudeCodeReader

__all__ = ["ClaudeCodeReader"]
