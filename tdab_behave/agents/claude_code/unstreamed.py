"""The guidance's hooks that Claude Code's stream leaves out."""

import re
from collections.abc import Iterable
from pathlib import Path

from tdab_behave.agents.headless.guidance import hooks_in
from tdab_behave.transcripts.events import HookRun
from tdab_behave.transcripts.hook_events import EVENTS
from tdab_behave.transcripts.lines import mapping, record_in

_STREAMED = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
    *("PostToolBatch", "SubagentStart", "SubagentStop", "Stop"),
)
_ASKING_A_MODEL = ("prompt", "agent")
_ENDING = re.compile(
    r'^\S+ \[[A-Z]+\] "?(\w+)(?::\S*)? \[.*\] (?:completed with status (\d+)"?$|(cancelled|timed out|failed to run.*))',
    re.MULTILINE,
)


def logged_runs(log: Path) -> list[HookRun]:
    """Hooks outside the conversation, as on SessionEnd, show only in the debug log. The log is used up."""
    if not log.is_file():
        return []
    endings = _ENDING.findall(log.read_text("utf-8", "replace"))
    log.unlink()
    return [
        HookRun(on=on, exit_code=int(status) if status else None, failed=status not in ("0", "2"), output=mishap)
        for on, status, mishap in endings
        if on in EVENTS and on not in _STREAMED
    ]


def unreported(settings: Iterable[str], runs: Iterable[HookRun]) -> tuple[str, ...]:
    """The events on which these settings have a hook that may have run without a trace."""
    ended = any(run.on == "SessionEnd" for run in runs)

    def traced(on: str, kind: object) -> bool:
        if on in _STREAMED:
            return kind not in _ASKING_A_MODEL
        # We end a CLI that lingers, and so may cut off a slow hook on SessionEnd.
        return kind == "command" and (ended or on != "SessionEnd")

    hooks = (each for text in settings for each in hooks_in(mapping(record_in(text))))
    return tuple({on: None for on, hook in hooks if not traced(on, hook.get("type"))})
