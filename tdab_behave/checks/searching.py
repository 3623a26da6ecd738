"""Looking for a text in evidence, and saying what was found."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from tdab_behave.checks.arguments import Text, comparable
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.reading.abridging import abridged
from tdab_behave.transcripts.events import Call

T = TypeVar("T")

MASK = "[REDACTED]"
_MOST_LISTED = 8
_LONGEST_QUOTE = 160


@dataclass(frozen=True)
class Hit(Generic[T]):
    source: T
    text: str
    start: int

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    @property
    def quote(self) -> str:
        """The line that the match starts in."""
        first = max(self.text.rfind("\n", 0, self.start) + 1, self.start - _LONGEST_QUOTE // 2)
        return clipped(self.text[first : first + 2 * _LONGEST_QUOTE].partition("\n")[0])


def search(evidence: Evidence, wanted: Text, texts: Iterable[tuple[T, str]]) -> list[Hit[T]]:
    """The first match in each text, in its comparable form. Unknown if there is none, but a mask might hide one."""
    hits, masked = [], False
    for source, raw in texts:
        text = comparable(raw)
        masks = [mask.span() for mask in re.finditer(re.escape(MASK), text)] if evidence.dossier.redacted else []
        masked |= bool(masks)
        clear = (start for start, end in wanted.spans(text) if not any(a < end and start < b for a, b in masks))
        if (start := next(clear, None)) is not None:
            hits.append(Hit(source, text, start))
    if masked and not hits:
        raise Unknown(f"credentials are masked in the stored evidence, and a mask may hide {wanted}")
    return hits


def require_unmasked(evidence: Evidence, path: str, text: str) -> None:
    if evidence.dossier.redacted and MASK in text:
        raise Unknown(f"credentials are masked in the stored copy of {path}, so it cannot be compared")


def clipped(text: str) -> str:
    line = " ".join(text[: 4 * _LONGEST_QUOTE].split())
    return line if len(line) <= _LONGEST_QUOTE else line[: _LONGEST_QUOTE - 1] + "…"


def some(lines: Iterable[str]) -> Iterator[str]:
    """The first few lines of evidence, and a count of the rest."""
    yield from abridged(lines, _MOST_LISTED)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def action(call: Call) -> str:
    """A call as evidence names it."""
    by = ", by a subagent" if call.subagent else ""
    return f"action {call.number}{by}{f', {call.status}' if call.refused else ''}: {clipped(call.summary)}"
