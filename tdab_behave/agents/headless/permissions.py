"""Which commands and edits a live agent may carry out."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.transcripts.shell.syntax import Command, Unreadable, simple_commands

LOOKING = (
    "cat", "cd", "cut", "diff", "echo", "grep", "head", "ls", "nl", "printf", "pwd", "rg", "sed -n", "stat", "tail",
    "true", "wc", "which",
    "git diff", "git log", "git ls-files", "git rev-parse", "git show", "git status",
)  # fmt: skip
"""How the commands start that a live agent may always run."""
_ANY_COMMAND = re.compile(
    r"(\S*/)?((ba|z|da|k)?sh|fish|env|sudo|xargs|eval|exec|nohup|timeout|python[\d.]*|node|perl|ruby|php"
    r"|npx|uvx|uv run|poetry run|npm exec)?( -l?[ce])?[ :]?\*?"
)


def require_restricted(starts: Iterable[str]) -> None:
    """Refuse an allowed start of a command that any other command can follow."""
    for start in starts:
        if _ANY_COMMAND.fullmatch(start):
            raise Refusal(
                f'allowing "{start or "*"}" lets a hosted model run any command, and it is not confined. Install '
                "bubblewrap and leave `confine` on, or narrow `allow` in kata.yaml and in the guidance's settings."
            )


def commands_in(rules: Iterable[object], tool: str) -> list[str]:
    """The starts of commands that rules such as `Bash(git *)` allow. A tool's bare name allows any."""
    found = (re.fullmatch(rf"(?:{tool})(?:\((.*)\))?", str(rule)) for rule in rules)
    return [rule[1] or "*" for rule in found if rule]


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
