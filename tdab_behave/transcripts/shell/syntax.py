"""Splitting a command line into simple commands.

`shlex` knows nothing of here-documents or substitutions, and a full grammar costs more to import than a trial takes.
"""

import re
from dataclasses import dataclass, field
from enum import IntEnum


class Reach(IntEnum):
    """How sure it is that the shell got as far as a command."""

    SURELY = 0
    ON_SUCCESS = 1
    """If the whole line exited with 0."""
    MAYBE = 2


class Unreadable(Exception):
    """An unclosed quote, or substitutions nested past all reason."""


@dataclass(slots=True)
class Command:
    words: list[str] = field(default_factory=list)
    redirects: list[tuple[str, str]] = field(default_factory=list)
    """Each operator, with its descriptor if one is given, and its target."""
    expanded: set[str] = field(default_factory=set)
    """The words, targets and input that hold a variable or a substitution, so that their value is not known."""
    globs: set[str] = field(default_factory=set)
    stdin: str | None = None
    stdin_span: tuple[int, int] | None = None
    joined_by: str = ""
    """The operator before it: `&&`, `||`, `|` or nothing."""
    scope: tuple[int, ...] = ()
    """Where each subshell that holds it starts."""
    reach: Reach = Reach.SURELY
    cwd: str | None = "."
    """From the folder in which the line started; None after a `cd` to an unknown place."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


_SPACE = re.compile(r"(?:[ \t\r]|\\\n|#[^\n]*)*")
_OPERATOR = re.compile(r"(?P<redirect>\d*(?:<<<|<<-?|>>|>&|<&|>\||[<>](?!\())|&>>?)|&&|\|\||\|&?|;;?|[&\n()]")
_PLAIN = re.compile(r"""[^ \t\r\n'"\\$`;&|<>()]+""")
_PLAIN_IN_QUOTES = re.compile(r'[^"\\$`]+')
_VARIABLE = re.compile(r"\$(?:\{[^}]*\}|\w+|[@*?#$!-]|\(\([^()]*\)\)|'(?:[^'\\]|\\.)*')", re.DOTALL)
_GLOB = re.compile(r"[*?\[]|\{[^{,]*,")
_OPENERS = {"if", "while", "until", "for", "case", "select", "function"}
_CLOSERS = {"fi", "done", "esac"}
_KEYWORDS = _OPENERS | _CLOSERS | {"then", "elif", "else", "do", "{", "}", "!"}
_DEEPEST = 20


def simple_commands(line: str) -> list[Command]:
    """In the order in which they start. Those in a substitution come before the command that holds it."""
    parser = _Parser(line)
    parser.commands_until("", ())
    return [command for command in parser.commands if command.words or command.redirects]


class _Parser:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.commands: list[Command] = []
        self._blocks = 0
        self._documents: list[tuple[Command, str, bool, bool]] = []

    def commands_until(self, closer: str, scope: tuple[int, ...], joined_by: str = "") -> None:
        if len(scope) > _DEEPEST:
            raise Unreadable
        command = Command(scope=scope, joined_by=joined_by)
        while self._skip_space() and not (closer and self.line.startswith(closer, self.at)):
            operator = _OPERATOR.match(self.line, self.at)
            if operator is None:
                self._add_word(command, closer)
                continue
            self.at = operator.end()
            if operator["redirect"]:
                self._add_redirect(command, operator[0], closer)
            elif operator[0] == "(":
                self._blocks += bool(command.words)  # A function is defined, and may never be called.
                self.commands_until(")", (*scope, self.at), command.joined_by)
            elif operator[0] == "\n" and not (command.words or command.redirects) and command.joined_by:
                self._read_documents()
            else:
                self._finish(command)
                joiner = {"&&": "&&", "||": "||", "|": "|", "|&": "|"}.get(operator[0], "")
                command = Command(scope=scope, joined_by=joiner)
                if operator[0] == "\n":
                    self._read_documents()
        self.at += 1
        self._finish(command)

    def _skip_space(self) -> bool:
        if space := _SPACE.match(self.line, self.at):
            self.at = space.end()
        return self.at < len(self.line)

    def _finish(self, command: Command) -> None:
        if self._blocks:
            command.reach = Reach.MAYBE
        if command.words[:1] in (["for"], ["case"], ["select"], ["function"]):
            command.words = []
        self.commands.append(command)

    def _add_word(self, command: Command, closer: str) -> None:
        word = self._word(command, closer)
        if command.words or word not in _KEYWORDS:
            command.words.append(word)
            return
        self._blocks = max(0, self._blocks + (word in _OPENERS) - (word in _CLOSERS))
        self._blocks += word == "{" and bool(command.joined_by)
        if word in ("for", "case", "select", "function"):
            command.words.append(word)

    def _add_redirect(self, command: Command, operator: str, closer: str) -> None:
        self._skip_space()
        start = self.at
        target = self._word(command, closer)
        if operator.endswith("<<<"):
            command.stdin = target + "\n"
            if target in command.expanded:
                command.expanded.add(command.stdin)
        elif "<<" in operator:
            self._documents.append((command, target, operator.endswith("-"), self.line[start : self.at] != target))
        else:
            command.redirects.append((operator, target))

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for command, marker, indented, quoted in documents:
            tabs = r"\t*" if indented else ""
            end = re.compile(rf"^{tabs}{re.escape(marker)}(?:\r?\n|\Z|(?=\)))", re.MULTILINE).search(self.line, self.at)
            command.stdin_span = (self.at, end.start() if end else len(self.line))
            body = self.line[slice(*command.stdin_span)]
            command.stdin = re.sub(r"(?m)^\t+", "", body) if indented else body
            if not quoted and re.search(r"[$`\\]", body):
                command.expanded.add(command.stdin)
            self.at = end.end() if end else len(self.line)

    def _word(self, command: Command, closer: str) -> str:
        parts, expanded, glob, quoted = [], False, False, False
        while self.at < len(self.line):
            start, char = self.at, self.line[self.at]
            if plain := (_PLAIN_IN_QUOTES if quoted else _PLAIN).match(self.line, start):
                self.at = plain.end()
                parts.append(plain[0])
                glob |= not quoted and _GLOB.search(plain[0]) is not None
            elif char == '"':
                self.at, quoted = start + 1, not quoted
            elif char == "'":
                self.at = self.line.find("'", start + 1) + 1
                if not self.at:
                    raise Unreadable
                parts.append(self.line[start + 1 : self.at - 1])
            elif char == "\\":
                self.at, escaped = start + 2, self.line[start + 1 : start + 2]
                parts.append("" if escaped == "\n" else "\\" * (quoted and escaped not in '$`"\\') + escaped)
            elif char != closer and self._expansion(command, quoted):
                parts.append(self.line[start : self.at])
                expanded = True
            elif char == "$":
                self.at += 1
                parts.append(char)
            else:
                break
        if quoted:
            raise Unreadable
        word = "".join(parts)
        if expanded:
            command.expanded.add(word)
        if glob:
            command.globs.add(word)
        return word

    def _expansion(self, command: Command, quoted: bool) -> bool:
        """Move past a variable or a substitution, if one starts here."""
        if quoted and self.line.startswith("$'", self.at):
            return False
        if variable := _VARIABLE.match(self.line, self.at):
            self.at = variable.end()
            return True
        for opener, closer in (("$(", ")"), ("<(", ")"), (">(", ")"), ("`", "`")):
            if self.line.startswith(opener, self.at):
                self.at += len(opener)
                self.commands_until(closer, (*command.scope, self.at), command.joined_by)
                return True
        return False
