"""A scenario's pass rate over the project's runs.

Each report leaves its figures in a small file, so that later ones need not read whole records.
"""

import os
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path

import msgspec

from tdab_behave.records.folder import RunFolder
from tdab_behave.report import wording
from tdab_behave.report.outline import Listing, Outline, distinct, version_of
from tdab_behave.scoring.figures import Figures
from tdab_behave.scoring.verdicts import ScenarioVerdict
from tdab_behave.workspace.store import write_atomically

FILE = "trend.json"
RUNS_READ = 40
MOST_POINTS = 12


class Point(msgspec.Struct, frozen=True):
    run: str
    started: str
    verdict: ScenarioVerdict
    figures: Figures
    rehearsal: bool
    versions: dict[str, str]
    """Of each thing that the trials depended on."""

    def changes_since(self, earlier: "Point") -> list[tuple[str, str, str]]:
        """What differs, with what it was and what it is."""
        pairs = ((name, earlier.versions.get(name, ""), now) for name, now in self.versions.items())
        return [(name, was or "none", now or "none") for name, was, now in pairs if was != now]


def remember(folder: RunFolder, outline: Outline) -> None:
    write_atomically(folder.path / FILE, msgspec.json.encode(_points(outline)))


def trends(folder: RunFolder, outline: Outline, project: Path | None) -> dict[str, list[Point]]:
    """By listing, oldest first and ending with this run."""
    found = {key: [point] for key, point in _points(outline).items()}
    for earlier in _earlier(folder, project) if project and found else ():
        try:
            points = msgspec.json.decode((earlier.path / FILE).read_bytes(), type=dict[str, msgspec.Raw])
            for key in points.keys() & found.keys():
                if len(found[key]) < MOST_POINTS:
                    found[key].insert(0, msgspec.json.decode(points[key], type=Point))
        except (OSError, msgspec.DecodeError):
            continue  # It has no report: it was killed, or is still going.
    return found


def _earlier(folder: RunFolder, project: Path) -> Iterator[RunFolder]:
    own = os.path.realpath(folder.path)
    from_here = dropwhile(lambda other: os.path.realpath(other.path) != own, RunFolder.all_in(project))
    return (other for other in islice(from_here, RUNS_READ + 1) if os.path.realpath(other.path) != own)


def _points(outline: Outline) -> dict[str, Point]:
    """Only plain runs take part, as the other kinds repeat their trials or alter their guidance."""
    fresh = (each for each in outline.listings if each.scenario.trials and not each.scenario.carried_from)
    return {each.key: _point(outline, each) for each in fresh if outline.run.kind == "run"}


def _point(outline: Outline, listing: Listing) -> Point:
    scenario = listing.scenario
    versions = {
        "model": ", ".join(distinct(map(wording.model, listing.agents))),
        "CLI": ", ".join(distinct(map(wording.program, listing.agents))),
        "guidance": listing.guidance,
        "judge": version_of(scenario.fingerprint.judge),
        "kata": version_of(scenario.fingerprint.kata),
        "scenario": version_of(scenario.fingerprint.scenario),
    }
    run = outline.run
    return Point(run.id, run.started, scenario.verdict, listing.standing.figures, scenario.rehearsal, versions)
