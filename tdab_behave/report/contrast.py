"""One scenario's criteria across several runs or arms."""

from collections import Counter
from typing import NamedTuple

from tdab_behave.report.standing import CriterionStanding, Standing


class CriterionRow(NamedTuple):
    text: str
    cells: list[CriterionStanding | None]


def criteria_across(standings: list[Standing]) -> list[CriterionRow]:
    """Matched by their sentences, as the steps around them may differ."""
    rows: dict[tuple[str, int], CriterionRow] = {}
    for place, standing in enumerate(standings):
        seen: Counter[str] = Counter()
        for each in standing.criteria:
            seen[each.text] += 1
            row = rows.setdefault((each.text, seen[each.text]), CriterionRow(each.text, [None] * len(standings)))
            row.cells[place] = each
    return list(rows.values())
