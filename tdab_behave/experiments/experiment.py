"""What compare, ablate and bisect share: each selected scenario is planned in several arms, or is left out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from behave.model import Scenario

from tdab_behave.errors import Refusal
from tdab_behave.experiments.arms import ArmedSeries, Unfit
from tdab_behave.experiments.earlier import Earlier
from tdab_behave.experiments.outcome import exit_code
from tdab_behave.experiments.summary import summary
from tdab_behave.processes.notices import announce
from tdab_behave.reading.abridging import abridged
from tdab_behave.reading.text import shown
from tdab_behave.records.findings import Findings, LeftOut
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import RunRecord
from tdab_behave.report.plain import plain
from tdab_behave.runner.planning.plan import Plan, Planner
from tdab_behave.runner.programmes.programme import Programme, is_replaced
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.scoring.differences import check_margin
from tdab_behave.settings import Settings

S = TypeVar("S", bound=ArmedSeries[Any])

_MOST_NAMED = 10
_NOT_FOR_EXPERIMENTS = {
    "changed": "its arms run side by side, and nothing is carried over",
    "shard": "its risk is shared among all of its scenarios",
}


class Experiment(Programme, ABC, Generic[S]):
    shown = False

    def __init__(self, margin: float) -> None:
        check_margin(margin)
        self.margin = margin
        self.trials: int | None = None
        """The limit that `-D trials` gave. Tags and tdab.yaml size a scenario's gate, which is another matter."""
        self.family = 0
        """How many scenarios share the risk of a false finding."""
        self.command: tuple[str, ...] = ()
        self.earlier: Earlier | None = None
        self.folder: RunFolder | None = None
        self._arms: dict[int, list[Plan] | None] = {}
        self._series: list[S] = []
        self._remade: set[int] = set()
        self._left_out: list[LeftOut] = []

    @abstractmethod
    def arms(self, scenario: Scenario, planner: Planner) -> list[Plan]:
        """Raises Unfit if the experiment can say nothing about the scenario."""

    @abstractmethod
    def series_of(self, plans: list[Plan]) -> S: ...

    @abstractmethod
    def findings(self, series: list[S], left_out: tuple[LeftOut, ...]) -> Findings: ...

    def settings(self, defines: dict[str, str]) -> tuple[Path, Settings]:
        project, settings = super().settings(defines)
        for key, why in _NOT_FOR_EXPERIMENTS.items():
            if key in defines and getattr(settings, key):
                raise Refusal(f"-D {key} does not go with an experiment: {why}.")
        self.trials = settings.trials if "trials" in defines else None
        return project, settings

    def hidden(self) -> list[Path]:
        return [self.earlier.folder.path.resolve()] if self.earlier else []

    def preview(self, scenarios: Sequence[Scenario], planner: Planner) -> None:
        self.family = sum(bool(self._arms_of(scenario, planner)) for scenario in scenarios)
        named = (f'{each.place}: "{each.name}": {each.reason}.' for each in self._left_out)
        lines = [plain(f"  {line}") for line in abridged(named, _MOST_NAMED)]
        if lines and not self.family:
            raise Refusal("\n".join([f"no selected scenario can be used to {self.kind}:", *lines]))
        if lines:
            announce("\n".join(["Left out:", *lines]))
        if self.earlier:
            self.earlier.require_scenarios({plans[0].record.id for plans in self._arms.values() if plans})

    def series(self, scenario: Scenario, planner: Planner, stop_early: bool) -> Series | None:
        if id(scenario) not in self._arms and id(outline := scenario.parent) not in self._remade:
            # A hook has made its rows anew. All of them share the risk, from the first on.
            self._remade.add(id(outline))
            self.family += len(outline.scenarios) - sum(
                each.plans[0].scenario.parent is outline for each in self._series
            )
        if not (plans := self._arms_of(scenario, planner)):
            return None
        self._series.append(series := self.series_of(plans))
        if self.earlier:
            self.earlier.restore(series, planner)
        if planner.dry:
            print(plain("\n  ".join([f"{scenario.name} ({scenario.location})", *(f"{p.record.arm}" for p in plans)])))
        return series

    def open(self, project: Path, settings: Settings, arguments: Sequence[str]) -> tuple[RunFolder, RunRecord]:
        earlier = self.earlier
        folder, record = (earlier.folder, earlier.record) if earlier else super().open(project, settings, arguments)
        record.finished, record.stopped, record.findings = False, None, None
        record.command, record.arguments = self.command, tuple(arguments)
        return folder, record

    def close(self, project: Path, folder: RunFolder, record: RunRecord) -> None:
        self._series = [each for each in self._series if not is_replaced(each.plans[0].scenario)]
        for series in self._series:
            if series.skipped:
                self._leave_out(series.plans[0].scenario, "a hook or step of the project's skipped it")
        self.folder = folder
        record.findings = self.findings([each for each in self._series if not each.skipped], tuple(self._left_out))

    def summary(self, record: RunRecord, report: Path | None, colour: bool) -> str:
        assert record.findings
        return summary(record.findings, record, shown(report) if report else None, colour)

    def exit_code(self, record: RunRecord) -> int:
        assert record.findings
        return exit_code(record.findings)

    def _arms_of(self, scenario: Scenario, planner: Planner) -> list[Plan] | None:
        if id(scenario) not in self._arms:
            try:
                self._arms[id(scenario)] = self.arms(scenario, planner)
            except Unfit as unfit:
                self._arms[id(scenario)] = None
                self._leave_out(scenario, str(unfit))
        return self._arms[id(scenario)]

    def _leave_out(self, scenario: Scenario, reason: str) -> None:
        self._left_out.append(LeftOut(scenario.name, str(scenario.location), reason))
