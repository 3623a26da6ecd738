"""Several runs side by side, such as a person's and an agent's."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tdab_behave.records.findings import Compared, Contrast
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import TrialRecord
from tdab_behave.report.contrast import CriterionRow, criteria_across
from tdab_behave.report.diffs import Shelf
from tdab_behave.report.outline import Listing, Outline
from tdab_behave.report.press import Press
from tdab_behave.report.site import INDEX, write_pages
from tdab_behave.report.story import Story, story_of
from tdab_behave.report.wording import performer


class Side(NamedTuple):
    letter: str
    """Also the folder of its own report."""
    folder: RunFolder
    outline: Outline
    shelf: Shelf


class Column(NamedTuple):
    side: Side
    listing: Listing
    trial: TrialRecord | None
    story: Story

    @property
    def heading(self) -> str:
        return f"{self.side.letter}: {', '.join(map(performer, self.listing.agents))}"

    @property
    def folder(self) -> str:
        return f"{self.side.letter}/{self.listing.folder}"


@dataclass
class Match:
    """One scenario, as each run has it."""

    listings: list[Listing | None]
    contrast: Contrast | None = None

    @property
    def present(self) -> list[Listing]:
        return [each for each in self.listings if each]

    @property
    def criteria(self) -> list[CriterionRow]:
        return criteria_across([each.standing for each in self.present])


def write_beside(root: Path, folders: list[RunFolder], project: Path | None, findings: Compared | None) -> Path:
    """Each run's own report, and pages that set them side by side. Returns the first of those."""
    runs = enumerate(folders, ord("A"))
    sides = [Side(chr(letter), each, Outline(each.read()), Shelf(each.store)) for letter, each in runs]
    press, matches = Press(root), _matches(sides)
    for side in sides:
        write_pages(root / side.letter, side.folder, side.outline, project)
    shared = [match for match in matches if len(match.present) > 1]
    contrasts = {each.scenario: each for each in findings.contrasts} if findings else {}
    for match in shared:
        ids = {each.scenario.id for each in match.present}
        contrast = contrasts.get(ids.pop()) if len(ids) == 1 else None
        # One trial against another, as a person's against an agent's, says nothing of rates.
        if contrast and min(contrast.difference.a.trials, contrast.difference.b.trials) > 1:
            match.contrast = contrast
        columns = [_column(side, listing) for side, listing in zip(sides, match.listings, strict=True) if listing]
        path = INDEX if len(matches) == 1 else match.present[0].href
        press.page(path, "match.html", sides=sides, match=match, columns=columns)
    if len(matches) != 1 or not shared:
        press.page(INDEX, "beside.html", sides=sides, matches=matches)
    return root / INDEX


def _matches(sides: list[Side]) -> list[Match]:
    """Runs of one scenario each are matched whatever its name: a person's exercise need not be the agent's."""
    if all(len(side.outline.ran) == 1 for side in sides):
        return [Match([side.outline.ran[0] for side in sides])]
    by_key: dict[str, Match] = {}
    for place, side in enumerate(sides):
        for listing in side.outline.listings:
            by_key.setdefault(listing.key, Match([None] * len(sides))).listings[place] = listing
    return sorted(by_key.values(), key=lambda match: (len(match.present) < 2, _agree(match)))


def _agree(match: Match) -> bool:
    return len({each.scenario.verdict for each in match.present}) == 1


def _column(side: Side, listing: Listing) -> Column:
    trial = listing.telling
    return Column(side, listing, trial, story_of(side.folder, side.shelf, trial) if trial else Story())
