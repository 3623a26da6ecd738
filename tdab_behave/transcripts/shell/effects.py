"""The files that a command line reads and writes, as far as its text shows."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from msgspec import structs

from tdab_behave.transcripts.events import FileEdit
from tdab_behave.transcripts.shell.programs import operands, use_of
from tdab_behave.transcripts.shell.syntax import Command, Reach, Unreadable, simple_commands

_WRAPPER = re.compile(
    r"(?:[A-Za-z_]\w*=[^\0]*|(?:[^\0]*/)?(?:(?:time|nohup|exec|stdbuf|bunx)(?:\0-[^\0]*)*"
    r"|(?:env|sudo|npx|uvx)(?:\0(?:-u|--(?:unset|user|package|with|from))\0[^\0]+|\0-[^\0]*)*+"
    r"|nice(?:\0-n\0[^\0]+|\0-[^\0]*)*+|timeout(?:\0-[sk]\0[^\0]+|\0-[^\0]*)*+\0[^\0]+"
    r"|command(?!\0-)|python[\d.]*(?:\0-[a-zA-Z])*?\0-m"
    r"|(?:uv|poetry|pipenv|pdm|hatch)\0run(?:\0--(?:with|extra|group|python)\0[^\0]+|\0-[^\0]*)*"
    r"|(?:bundle|pnpm|npm|yarn)\0exec(?:\0--)?))\0"
)
"""The words, each ended by a NUL, that only start the program after them."""
_SHELLS = {"sh", "bash", "zsh", "dash"}
_SELDOM_FAILS = {"cd", "mkdir", "echo", "printf", "cat", "tee", "touch", "export", "pwd", "sed", "source", ".", ""}
_DEEPEST = 5


@dataclass(frozen=True, slots=True)
class Read:
    path: str
    pattern: bool
    """It is a glob, or may be a folder that was searched."""
    command: Command


@dataclass(slots=True)
class Effects:
    """Paths are absolute, or relative to the folder in which the line started."""

    commands: list[Command] = field(default_factory=list)
    """With wrappers such as `env`, `uv run`, `python -m` and `bash -c` taken off."""
    reads: list[Read] = field(default_factory=list)
    writes: list[tuple[FileEdit, Command]] = field(default_factory=list)
    unseen_changers: list[Command] = field(default_factory=list)
    """The commands that may have changed files that they do not name."""
    may_read_unseen: bool = False
    data: list[tuple[int, int]] = field(default_factory=list)
    """The spans of the line that are only text written to a file."""
    cwd: str | None = "."
    """Where it leaves the shell."""

    @property
    def edits(self) -> list[FileEdit]:
        return [edit for edit, _ in self.writes]

    @property
    def may_change_unseen(self) -> bool:
        return bool(self.unseen_changers)


@lru_cache(maxsize=4096)
def effects_of(line: str) -> Effects:
    try:
        commands = _commands(line, 0)
    except Unreadable:
        return Effects(unseen_changers=[Command(reach=Reach.MAYBE)], may_read_unseen=True)
    effects = Effects(commands, cwd=_follow_cd(commands))
    _weigh_reach(commands)
    for previous, command in pairwise([Command(), *commands]):
        _add(effects, command, previous)
    if not effects.unseen_changers:
        writers = (command for _, command in effects.writes if command.stdin not in command.expanded)
        effects.data = sorted({command.stdin_span for command in writers if command.stdin_span})
    return effects


def _commands(line: str, depth: int) -> list[Command]:
    commands: list[Command] = []
    for command in simple_commands(line):
        joined = "".join(word.replace("\0", "") + "\0" for word in command.words)
        start = 0
        while wrapper := _WRAPPER.match(joined, start):
            start = wrapper.end()
        del command.words[: joined.count("\0", 0, start)]
        script = _script_of(command)
        if script is not None and depth < _DEEPEST:
            for position, inner in enumerate(_commands(script, depth + 1)):
                inner.scope = (*command.scope, -len(commands) + position - 1, *inner.scope)
                inner.reach, inner.stdin_span = max(inner.reach, command.reach), None
                inner.joined_by = inner.joined_by if position else command.joined_by
                commands.append(inner)
            command.words, command.joined_by = [], "|"
        commands.append(command)
    return commands


def _script_of(command: Command) -> str | None:
    """The command line that a shell is given to run."""
    if command.program not in _SHELLS:
        return None
    given = operands(command.words[1:])
    if any(re.fullmatch(r"-[a-z]*c", word) for word in command.words):
        return given[0] if given else None
    return None if given else command.stdin


def _follow_cd(commands: list[Command]) -> str | None:
    folders: dict[tuple[int, ...], str | None] = {(): "."}
    for command in commands:
        scope = command.scope
        command.cwd = next(folders[scope[:size]] for size in range(len(scope), -1, -1) if scope[:size] in folders)
        if command.program in ("cd", "pushd", "popd"):
            target = operands(command.words[1:])
            known = target and command.reach is Reach.SURELY
            folders[scope] = _resolve(target[0], command) if known else None
    return folders[()]


def _weigh_reach(commands: list[Command]) -> None:
    """A command after `&&` is taken to be reached if those before it seldom fail."""
    last_list = max((index for index, command in enumerate(commands) if not command.joined_by), default=0)
    masked = any(command.joined_by == "||" for command in commands[last_list:])
    reach, fallible = Reach.SURELY, False
    for index, command in enumerate(commands):
        if not command.joined_by:
            reach, fallible = Reach.SURELY, False
        elif command.joined_by == "||":
            reach = Reach.MAYBE
        elif command.joined_by == "&&" and fallible:
            reach = max(reach, Reach.ON_SUCCESS if index > last_list and not masked else Reach.MAYBE)
        command.reach = max(command.reach, reach)
        fallible |= command.program not in _SELDOM_FAILS


def _resolve(path: str, command: Command) -> str | None:
    if path in command.expanded or (command.cwd is None and not path.startswith(("/", "~"))):
        return None
    return posixpath.normpath(path if path.startswith("~") else posixpath.join(command.cwd or "", path))


def _add(effects: Effects, command: Command, previous: Command) -> None:
    use = use_of(command)
    use.reads += [target for operator, target in command.redirects if operator in ("<", "0<")]
    if command.stdin in command.expanded and re.search(r"\$\(|`", command.stdin or ""):
        use.reads_unseen = use.changes_unseen = True
    for path in use.reads + use.searches:
        if (resolved := _resolve(path, command)) is None:
            use.reads_unseen |= not path.startswith("<(")
        elif not resolved.startswith("/dev/"):
            searched = path in use.searches and not posixpath.splitext(resolved)[1]
            effects.reads.append(Read(resolved, searched or path in command.globs, command))
    for edit in use.edits + _written(command, previous):
        if (resolved := _resolve(edit.path, command)) is None or edit.path in command.globs:
            use.changes_unseen = True
        elif not resolved.startswith("/dev/"):
            effects.writes.append((structs.replace(edit, path=resolved), command))
    effects.may_read_unseen |= use.reads_unseen
    if use.changes_unseen:
        effects.unseen_changers.append(command)


def _written(command: Command, previous: Command) -> list[FileEdit]:
    """The files that get the command's output, by a redirect or by `tee`."""
    text = _output(command)
    if text is None and command.program == "tee" and command.joined_by == "|":
        text = _output(previous)
    targets = [
        (target, operator.endswith(">>"), None if operator[0] in "23456789" else text)
        for operator, target in command.redirects
        if ">" in operator and not (operator.endswith("&") and re.fullmatch(r"\d+|-", target))
    ]
    if command.program == "tee":
        appending = not {"-a", "--append"}.isdisjoint(command.words)
        targets += [(target, appending, text) for target in operands(command.words[1:])]
    return [FileEdit(path, new=text) if appends else FileEdit(path, content=text) for path, appends, text in targets]


def _output(command: Command) -> str | None:
    """What the command prints, where the line itself spells that out."""
    program, arguments = command.program, command.words[1:]
    if command.expanded or command.globs:
        return None
    if program == "tee" or (program == "cat" and not operands(arguments)):
        return command.stdin
    if program == "echo" and not any(word.startswith("-") or "\\" in word for word in arguments):
        return " ".join(arguments) + "\n"
    if program == "printf" and arguments:
        form, *values = arguments
        form = form.replace("\\n", "\n").replace("\\t", "\t")
        if "\\" not in form and form.count("%") == form.count("%s") == bool(values):
            return "".join(form.replace("%s", value) for value in values or [""])
    return None
