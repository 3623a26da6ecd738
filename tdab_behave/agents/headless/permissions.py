"""Which commands and edits a live agent may carry out."""

import os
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
FILING = ("cp", "mkdir", "mv", "rm", "rmdir", "touch")
"""The commands that it may run on the workspace's own files, as Claude Code may when it accepts edits."""
_UNCLEAR = re.compile(r"^[~-]|\.\.|[{]")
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


def permits_command(line: str, allowed: Sequence[str], workspace: Path, folder: str = ".") -> bool:
    """Whether each command of a line that starts in `folder` is allowed, only looks, or files within the workspace."""
    if "*" in allowed or line in allowed:
        return True
    try:
        starts, commands = [shlex.split(each) for each in (*allowed, *LOOKING, *FILING)], simple_commands(line)
    except (Unreadable, ValueError):
        return False
    if not all(any(start and each.words[: len(start)] == start for start in starts) for each in commands):
        return False
    places = [(word, each) for each in commands for word in _written_by(each)]
    if not places:
        return True
    places += [(word, each) for each in commands if each.program == "cd" for word in each.words[1:] or ["~"]]
    plain = not any(word in each.expanded or _UNCLEAR.search(word) for word, each in places)
    return plain and permits_paths([os.path.join(folder, word) for word, _ in places], workspace)


def permits_paths(paths: Sequence[str], workspace: Path) -> bool:
    return bool(paths) and all((workspace / path).resolve().is_relative_to(workspace) for path in paths)


def _written_by(command: Command) -> list[str]:
    targets = [target for operator, target in command.redirects if ">" in operator]
    operands = command.words[1:] if command.program in FILING else []
    return [word for word in (*targets, *operands) if not re.fullmatch(r"/dev/null|[12]|--?[a-zA-Z]+", word)]
