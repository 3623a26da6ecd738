"""Which commands and patches a live Codex may carry out. It asks us about each."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from tdab_behave.agents.headless.stored import LOOKING
from tdab_behave.transcripts.shell.syntax import Command, Unreadable, simple_commands


def permits_command(line: str, allowed: Sequence[str]) -> bool:
    """Whether each command of the line is allowed or only looks, and writes to no file. A whole allowed line is too."""
    if "*" in allowed or line in allowed:
        return True
    try:
        starts = [shlex.split(each) for each in (*allowed, *LOOKING)]
        return all(_starts_with_any(command, starts) and not _writes(command) for command in simple_commands(line))
    except (Unreadable, ValueError):
        return False


def permits_paths(paths: Sequence[str], workspace: Path) -> bool:
    return bool(paths) and all((workspace / path).resolve().is_relative_to(workspace) for path in paths)


def _starts_with_any(command: Command, starts: list[list[str]]) -> bool:
    return any(start and command.words[: len(start)] == start for start in starts)


def _writes(command: Command) -> bool:
    targets = (target for operator, target in command.redirects if ">" in operator)
    return any(target not in ("/dev/null", "1", "2") for target in targets)
