"""What a project's earlier runs say of a scenario."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from tdab_behave.errors import Refusal
from tdab_behave.records.folder import RESULTS, RunFolder, decoded
from tdab_behave.records.results import FORMAT, Fingerprint, ScenarioRecord
from tdab_behave.scoring.verdicts import ScenarioVerdict

RUNS_CONSULTED = 100


class _Unread(Struct):
    pass


class Mention(Struct):
    """The little of a scenario's record that it is searched by."""

    id: str
    verdict: ScenarioVerdict
    rehearsal: bool = False
    fingerprint: Fingerprint = Fingerprint()
    trials: list[_Unread] = []


class _Contents(Struct):
    format: int
    kind: str = "run"
    scenarios: list[Mention] = []


class History:
    """Only plain runs count, as the other kinds repeat old trials or alter their guidance. Each is read on demand."""

    def __init__(self, project: Path, before: RunFolder | None = None) -> None:
        self._project, self._before = project, before
        self._mentions, self._records = cache(_mentions), cache(_records)

    def of(self, id: str, wanted: Callable[[Mention], bool]) -> Iterator[tuple[RunFolder, ScenarioRecord]]:
        """The scenario in each run in which it had a trial, newest first."""
        for folder in self._folders:
            mention = self._mentions(folder).get(id)
            if mention and mention.trials and wanted(mention) and (record := self._records(folder).get(id)):
                yield folder, record

    @cached_property
    def _folders(self) -> list[RunFolder]:
        folders = RunFolder.all_in(self._project)
        places = [each.path.resolve() for each in folders]
        own = self._before and self._before.path.resolve()
        return folders[places.index(own) + 1 if own in places else 0 :][:RUNS_CONSULTED]


def _mentions(folder: RunFolder) -> dict[str, Mention]:
    try:
        run = decoded(folder.path / RESULTS, _Contents)
    except Refusal:
        return {}
    return {each.id: each for each in run.scenarios} if run.kind == "run" and run.format <= FORMAT else {}


def _records(folder: RunFolder) -> dict[str, ScenarioRecord]:
    try:
        return {each.id: each for each in folder.read().scenarios}
    except Refusal:
        return {}
