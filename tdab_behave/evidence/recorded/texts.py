"""The text of each file, as far as a recording reveals it: by showing it, writing it, or editing what is known."""

import re
from dataclasses import dataclass

from tdab_behave.errors import Unknown
from tdab_behave.transcripts.events import Call, FileEdit, Status, Tool
from tdab_behave.transcripts.shell import effects_of

_NUMBERED = re.compile(r"^ *(\d+)[\t→](.*)$", re.MULTILINE)
_CUT = re.compile(r"truncated|Output too large|PARTIAL view|exceeds maximum", re.IGNORECASE)
_FIRST_LINES = re.compile(r"cat|sed -n 1,(\d+)p|head -(?:n ?)?(\d+)")
_TEST_OPENING = re.compile(
    r"""^\s*(?:(?:async )?def test|func Test|(?:it|test)[( ]["'`]|@Test\b|#\[test\])""", re.MULTILINE
)
_LONGEST_READ = 2000
"""Lines. The CLIs' tools for reading stop there."""


@dataclass(frozen=True)
class RecordedChange:
    """One file's change. A text is None where the recording never reveals it."""

    path: str
    old: str | None
    new: str | None
    edits: tuple[FileEdit, ...] = ()

    @property
    def before(self) -> str:
        return self._known(self.old)

    @property
    def after(self) -> str:
        return self._known(self.new)

    @property
    def tests_gained(self) -> int | None:
        """Even where the whole text is not known, the edits may spell out how many tests they add or take away."""
        if self.old is not None and self.new is not None:
            return _tests_in(self.new) - _tests_in(self.old)
        if any(edit.old is None and edit.new is None and edit.before != "" for edit in self.edits):
            return None
        return sum(_tests_in(edit.new or edit.content or edit.excerpt) - _tests_in(edit.old) for edit in self.edits)

    def _known(self, text: str | None) -> str:
        if text is None:
            raise Unknown(f"the recording does not show the whole of {self.path}")
        return text


def _tests_in(text: str | None) -> int:
    return len(_TEST_OPENING.findall(text or ""))


def edited(text: str | None, edit: FileEdit) -> str | None:
    """The text after an edit that is known to have applied."""
    if edit.deleted:
        return ""
    if edit.content is not None:
        return edit.content
    if text is None or edit.new is None:
        return None
    if edit.old is None:
        return text + edit.new
    places = text.count(edit.old)
    return text.replace(edit.old, edit.new) if places == 1 or (places and edit.everywhere) else None


def shown_whole(call: Call) -> tuple[str, str] | None:
    """The path and the text, if the call's result is one whole file and nothing else."""
    if call.status is not Status.OK or call.shortened or _CUT.search(call.result):
        return None
    if call.command is not None:
        return _printed(call.command, call.result)
    partial = call.input.keys() & {"offset", "limit", "start_line", "end_line"}
    if call.tool is not Tool.READ or len(call.paths) != 1 or partial or not call.result:
        return None
    if call.name == "read_file":
        return call.paths[0], call.result
    lines = _NUMBERED.findall(call.result)
    if 0 < len(lines) < _LONGEST_READ and lines[0][0] == "1" and lines[-1][0] == str(len(lines)):
        return call.paths[0], "\n".join(line for _, line in lines)
    return None


def _printed(line: str, output: str) -> tuple[str, str] | None:
    effects = effects_of(line)
    if len(effects.commands) != 1 or len(effects.reads) != 1 or effects.reads[0].pattern or effects.writes:
        return None
    shows = _FIRST_LINES.fullmatch(" ".join(effects.commands[0].words[:-1]))
    if shows is None or output.count("\n") + 1 >= int(shows[1] or shows[2] or _LONGEST_READ):
        return None
    # Some CLIs trim a command's output.
    return effects.reads[0].path, output.removesuffix("\n") + "\n" if output else ""
