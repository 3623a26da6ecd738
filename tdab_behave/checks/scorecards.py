"""Reading a scorecard from a table or a YAML file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from tdab_behave.checks.registry import find
from tdab_behave.errors import Refusal, located
from tdab_behave.reading import documents
from tdab_behave.reading.text import number, share, shown
from tdab_behave.scoring.scorecard import REQUIRED, Weight


@dataclass(frozen=True)
class Line:
    text: str
    weight: Weight = REQUIRED


@dataclass(frozen=True)
class Scorecard:
    lines: tuple[Line, ...]
    threshold: float = 1.0

    def __post_init__(self) -> None:
        if not self.lines:
            raise Refusal("the scorecard has no criteria.")


def read_line(text: str, weight: str) -> Line:
    criterion = find(text)
    if weight.strip().lower() == REQUIRED:
        return Line(text)
    try:
        value = number(weight)
    except Refusal as refusal:
        raise Refusal(f'the weight {refusal} A weight is "required" or a number above 0.') from None
    if value <= 0:
        raise Refusal(f'the weight "{weight}" must be above 0, or "required".')
    if criterion.required_only:
        raise Refusal(f"'{text}' is a matter of integrity, so its weight must be \"required\".")
    return Line(text, int(value) if value.is_integer() else value)


def from_table(headings: Sequence[str], rows: Sequence[tuple[str, Sequence[str]]], threshold: str) -> Scorecard:
    """Each row comes with its place, as file and line."""
    names = [heading.strip().lower() for heading in headings]
    if "criterion" not in names or "weight" not in names:
        raise Refusal("a scorecard is a table whose first row is | criterion | weight |.")
    lines = []
    for place, cells in rows:
        if any(cells):
            with located(place):
                lines.append(read_line(cells[names.index("criterion")], cells[names.index("weight")]))
    return Scorecard(tuple(lines), share(f"{threshold}%"))


class _Row(Struct):
    criterion: str
    weight: str = REQUIRED


class _File(Struct):
    criteria: list[_Row | str] | dict[str, str]
    threshold: str = "100%"


def from_file(path: Path) -> Scorecard:
    file = documents.load(path, _File)
    rows = [_Row(*pair) for pair in file.criteria.items()] if isinstance(file.criteria, dict) else file.criteria
    lines = []
    for position, row in enumerate(rows, 1):
        with located(f"{shown(path)}: criterion {position}"):
            lines.append(read_line(row, REQUIRED) if isinstance(row, str) else read_line(row.criterion, row.weight))
    with located(shown(path)):
        percent = re.fullmatch(r"[1-9]\d+([.,]\d+)?", file.threshold.strip())
        return Scorecard(tuple(lines), share(file.threshold + "%" * bool(percent)))
