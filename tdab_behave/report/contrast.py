"""The rows of tables that compare: a scenario's criteria across runs, and the commits of a bisection."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tdab_behave.records.findings import CommitFinding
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


def commit_rows(commits: Sequence[CommitFinding]) -> Iterator[list[CommitFinding]]:
    """One commit a row, but a stretch that was neither tried nor suspected shares one."""

    def telling(commit: CommitFinding) -> bool:
        return bool(commit.arm or commit.suspect or commit.untestable) or commit in (commits[0], commits[-1])

    for apart, group in groupby(commits, telling):
        stretch = list(group)
        yield from [[each] for each in stretch] if apart else [stretch]
