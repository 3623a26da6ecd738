"""Taking up an experiment that was interrupted or capped, without paying again for its trials."""

from typing import Any

from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.experiments.arms import ArmedSeries
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import ScenarioRecord
from tdab_behave.runner.planning.plan import Planner
from tdab_behave.runner.programmes.resuming import require_unchanged, sorted_attempts


class Earlier:
    """The sittings so far."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder.locked()
        self.record = folder.read()
        self._arms: dict[str, list[ScenarioRecord]] = {}
        for arm in self.record.scenarios:
            self._arms.setdefault(arm.id, []).append(arm)

    def require_scenarios(self, ids: set[str]) -> None:
        """The risk was shared among those of the first sitting."""
        late = {id for id, arms in self._arms.items() if arms[0].late}
        # Rows that a hook makes take the place of those that are known beforehand.
        if self._arms.keys() - late - ids or (ids - self._arms.keys() and not late):
            raise Refusal("the experiment would not have the same scenarios as it had. Undo the change, or start anew.")

    def restore(self, series: ArmedSeries[Any], planner: Planner) -> None:
        plans = {plan.record.arm: plan for plan in series.plans}
        arms = self._arms.get(series.plans[0].record.id) or series.records
        if gone := [arm.arm for arm in arms if arm.arm not in plans]:
            raise Refusal(f'the experiment had an arm "{gone[0]}", and now has none. Undo the change, or start anew.')
        for arm in arms:
            # The stopping rule holds wherever it stops, so its limit on trials may be raised.
            same_gate = structs.replace(arm, gate=plans[arm.arm].record.gate)
            require_unchanged(same_gate, [*arm.trials, *arm.abandoned], plans[arm.arm], planner)
        listed = {id(trial): plans[arm.arm] for arm in arms for trial in (*arm.trials, *arm.abandoned)}
        pooled = [trial for arm in arms for trial in (*arm.trials, *arm.abandoned)]
        faults = [trial for trial in pooled if trial.fault and not trial.abandoned]
        kept, others = sorted_attempts(self.folder, structs.replace(arms[0], trials=pooled, abandoned=[]))
        placed = [(plan, trial) for trial in kept if (plan := listed.get(id(trial)) or series.plan_of(trial))]
        series.recall(placed, [(listed[id(trial)], trial) for trial in faults])
        counted = {id(trial) for plan in series.plans for trial in plan.record.trials}
        for trial in (each for each in (*kept, *others) if id(each) not in counted):
            trial.abandoned = trial.abandoned or "retried"
            (listed.get(id(trial)) or series.plan_of(trial) or series.plans[0]).record.abandoned.append(trial)
