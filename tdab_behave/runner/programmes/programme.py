"""What a run does with its scenarios. `behave` runs this programme; `tdab` commands bring their own."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from behave.model import Scenario

import tdab_behave
from tdab_behave.errors import Refusal
from tdab_behave.reading.text import shown
from tdab_behave.records.drift import note_drift
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import RunRecord
from tdab_behave.report import terminal
from tdab_behave.runner.planning.plan import Planner
from tdab_behave.runner.programmes.carrying import carried
from tdab_behave.runner.scheduling.series import GatedSeries, Series
from tdab_behave.runner.trials.forked import Forks, Venue
from tdab_behave.scoring.verdicts import ScenarioVerdict
from tdab_behave.settings import FILE, Settings, find_project, load_settings


class Programme:
    kind = "run"
    replayed = False
    """Stored trials stand in for the agent."""
    shown = True
    """Scenarios are replayed to behave's formatters."""

    def settings(self, defines: dict[str, str]) -> tuple[Path, Settings]:
        """The project and its settings."""
        project = find_project(Path.cwd())
        return project, load_settings(project, defines)

    def hidden(self) -> list[Path]:
        """Folders outside the project, besides the run's own, that no agent may read."""
        return []

    def preview(self, scenarios: Sequence[Scenario], planner: Planner) -> None:
        """Look over all the selected scenarios, before `series` is asked for any."""

    def series(self, scenario: Scenario, planner: Planner, stop_early: bool) -> Series | None:
        """None leaves the scenario out of the run. Nothing has been spent yet, so this may refuse."""
        plan = planner.plan(scenario)
        return (carried(plan) if plan.production.settings.changed else None) or GatedSeries(plan, stop_early)

    def check(self, settings: Settings, series: Sequence[Series]) -> None:
        """Refuse the run as a whole, before it starts."""
        in_ci = os.environ.get("CI", "").lower() not in ("", "false", "0")
        if in_ci and settings.live is None and not self.replayed:
            raise Refusal(
                f'CI is set, so the run must say whether it is live: add "live: true" or "live: false" to {FILE}, '
                "or pass -D live=true or -D live=false. A forgotten flag then cannot turn into a green rehearsal."
            )

    def open(self, project: Path, settings: Settings, arguments: Sequence[str]) -> tuple[RunFolder, RunRecord]:
        folder = RunFolder.create(project, settings.out)
        return folder, RunRecord(
            id=folder.path.name,
            kind=self.kind,
            framework=tdab_behave.__version__,
            started=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            arguments=tuple(arguments),
            started_in=os.path.relpath(Path.cwd(), project),
            seed=int.from_bytes(os.urandom(4)) if settings.seed is None else settings.seed,
        )

    def venue(self, runner: Any, folder: RunFolder, record: RunRecord) -> Venue:
        """Where its trials run."""
        return Forks(runner, folder, record.seed)

    def close(self, project: Path, folder: RunFolder, record: RunRecord) -> None:
        """Add to the record, once every series has concluded and before it is written for the last time."""
        if record.kind == "run":
            note_drift(project, folder, record)

    def summary(self, record: RunRecord, report: Path | None, colour: bool) -> str:
        return terminal.summary(record, shown(report) if report else None, colour)

    def exit_code(self, record: RunRecord) -> int:
        return exit_code(record)


def is_replaced(scenario: Scenario) -> bool:
    """A hook has changed its outline's Examples, so that behave has made the rows anew."""
    return scenario._row is not None and not any(row is scenario for row in scenario.parent.scenarios)


def exit_code(record: RunRecord) -> int:
    verdicts = {scenario.verdict for scenario in record.scenarios} - {ScenarioVerdict.SKIPPED}
    if ScenarioVerdict.FAILED in verdicts:
        return 1
    if record.troubled or verdicts - {ScenarioVerdict.PASSED}:
        return 3
    own = {scenario.id for scenario in record.scenarios}
    # A shard may have nothing to run, provided that another has.
    return 0 if verdicts or any(id not in own and not each.skipped for id, each in record.suite.items()) else 2
