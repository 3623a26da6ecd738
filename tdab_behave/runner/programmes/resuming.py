"""Finishing a run in place."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from behave.model import Scenario
from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.reading.text import shown
from tdab_behave.records.drift import differences
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import RunRecord, ScenarioRecord, TrialRecord
from tdab_behave.runner.planning.plan import Plan, Planner
from tdab_behave.runner.programmes.programme import Programme, is_replaced
from tdab_behave.runner.programmes.shards import Shard
from tdab_behave.runner.scheduling.series import GatedSeries, Series
from tdab_behave.scoring.verdicts import ScenarioVerdict
from tdab_behave.settings import Settings

_AFRESH = (
    "Undo the change, or start a new run; with -D changed=true, it repeats no scenario that passed and is the same."
)


class Resuming(Programme):
    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder.locked()
        self.record = folder.read()
        if self.record.kind != self.kind:
            raise Refusal(
                f"{shown(folder.path)} was made by tdab {self.record.kind}, and only a run of behave can be resumed."
            )
        self._awaited = {scenario.id: scenario for scenario in self.record.scenarios}
        self._left_out: dict[str, Scenario] = {}
        self._under_way = False
        self._stop_early = "--stop" in self.record.arguments

    @property
    def arguments(self) -> list[str]:
        """behave's, as the run had them. `--stop` would end it again at the scenario that has failed already."""
        failed = any(each.verdict in (ScenarioVerdict.FAILED, ScenarioVerdict.ERROR) for each in self.record.scenarios)
        return [word for word in self.record.arguments if word != "--stop" or not failed]

    def settings(self, defines: dict[str, str]) -> tuple[Path, Settings]:
        project, settings = super().settings(defines)
        if (str(Shard.read(settings.shard)) if settings.shard else None) != self.record.shard:
            was = f"shard {self.record.shard}" if self.record.shard else "a whole suite"
            raise Refusal(f"shard: {shown(self.folder.path)} is a run of {was}, and is resumed as that.")
        return project, structs.replace(settings, changed=False, out=None)

    def hidden(self) -> list[Path]:
        return [self.folder.path.resolve()]

    def series(self, scenario: Scenario, planner: Planner, stop_early: bool) -> Series | None:
        """Once the run is under way, this is a row that a hook has made, which the run may not have got to."""
        if (stored := self._awaited.pop(planner.id_of(scenario), None)) is None and not self._under_way:
            self._left_out[planner.id_of(scenario)] = scenario
            return None
        series = GatedSeries(plan := planner.plan(scenario), stop_early or self._stop_early)
        stored = stored or plan.record
        kept, plan.record.abandoned = sorted_attempts(self.folder, stored)
        if kept:
            require_unchanged(stored, kept, plan, planner)
            plan.record.carried_from = stored.carried_from
        for trial in kept:
            series.count(plan, trial)
        return series

    def check(self, settings: Settings, series: Sequence[Series]) -> None:
        if gone := next((each for each in self._awaited.values() if not each.late), None):
            raise Refusal(
                f'{gone.file}: the run has a scenario "{gone.name}", which is gone, renamed or not selected. {_AFRESH}'
            )
        super().check(settings, series)
        self._under_way = True

    def open(self, project: Path, settings: Settings, arguments: Sequence[str]) -> tuple[RunFolder, RunRecord]:
        return self.folder, structs.replace(self.record, finished=False, stopped=None, arguments=tuple(arguments))

    def close(self, project: Path, folder: RunFolder, record: RunRecord) -> None:
        """A hook that the earlier sittings did not reach may have replaced rows of other shards."""
        for id in (id for id, scenario in self._left_out.items() if is_replaced(scenario)):
            record.suite.pop(id, None)
        super().close(project, folder, record)


def sorted_attempts(folder: RunFolder, stored: ScenarioRecord) -> tuple[list[TrialRecord], list[TrialRecord]]:
    """The attempts that stand, and those that do not."""
    attempts = [*stored.trials, *stored.abandoned]
    listed = {trial.folder for trial in attempts}
    attempts += [trial for trial in folder.finished_trials(stored.id) if trial.folder not in listed]
    kept: dict[int, TrialRecord] = {}
    # Where trials go on until the evidence decides, a crash leaves no gap that another trial must fill.
    lasting = _lone_crashes(attempts) if stored.gate.reliable is not None or stored.arm is not None else set()
    for trial in attempts:
        if stored.verdict is ScenarioVerdict.SKIPPED:
            trial.abandoned = "retried"  # A hook skipped it, and is asked again.
        elif (trial.fault and id(trial) not in lasting) or trial.abandoned not in (None, "surplus"):
            trial.abandoned = trial.abandoned or "retried"
        elif trial.number in kept:
            trial.abandoned = "surplus"
        else:
            kept[trial.number], trial.abandoned = trial, None
    return list(kept.values()), [trial for trial in attempts if trial.abandoned]


def _lone_crashes(attempts: list[TrialRecord]) -> set[int]:
    """By identity, those that were no part of an outage, as at least half of the trials from there on worked.

    To run them again would hide an agent that crashes whenever it fails.
    """
    lone, working = set(), Counter[str]()
    for trial in sorted(attempts, key=lambda each: -each.number):
        if trial.abandoned in (None, "surplus"):
            working[trial.fingerprint] += -1 if trial.fault else 1
            if trial.crashed and working[trial.fingerprint] >= 0:
                lone.add(id(trial))
    return lone


def require_unchanged(stored: ScenarioRecord, kept: list[TrialRecord], plan: Plan, planner: Planner) -> None:
    changes: tuple[str, ...] = ()
    if any(trial.fingerprint != plan.fingerprint for trial in kept):
        today = planner.production.redactor.copy(plan.record.fingerprint)
        changes = differences(stored.fingerprint, today) or ("a value that the record masks",)
    changes += tuple(dict.fromkeys(filter(None, map(plan.objection_to, kept))))
    if stored.gate != plan.record.gate:
        # A rule that is chosen once the results are known can be made to say anything.
        changes += ("the number of trials, or the share that must pass",)
    if changes:
        listed = "".join(f"    {line}\n" for line in changes)
        raise Refusal(
            f'{plan.scenario.location}: the stored trials of "{stored.name}" cannot be mixed with new ones, '
            f"as what they depend on has changed:\n{listed}{_AFRESH}"
        )
