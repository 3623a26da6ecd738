"""`-D changed=true`: a scenario that passed, and of which nothing has changed since, is not run again."""

from functools import cache
from pathlib import Path

from tdab_behave.records.folder import RunFolder
from tdab_behave.records.history import History, Mention
from tdab_behave.records.results import ScenarioRecord
from tdab_behave.runner.planning.inputs import narrowed
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.runner.scheduling.series import GatedSeries
from tdab_behave.scoring.verdicts import ScenarioVerdict


class CarriedSeries(GatedSeries):
    """Its trials are copied, so that the new run stands by itself."""

    def __init__(self, plan: Plan, source: RunFolder, stored: ScenarioRecord) -> None:
        super().__init__(plan)
        self._source = source
        plan.record.carried_from = stored.carried_from or source.path.resolve().name
        plan.record.fingerprint = narrowed(plan.record.fingerprint, stored.fingerprint.scenario)
        for trial in stored.trials:
            self.count(plan, trial)

    def prepare(self, folder: RunFolder) -> None:
        for trial in self.plan.record.trials:
            folder.adopt(self.plan.record.id, trial, self._source, self.plan.production.scratch)


def carried(plan: Plan) -> CarriedSeries | None:
    """The latest word on the scenario as it now stands counts, so a pass does not outlive a later failure."""
    if plan.plain or plan.skipped:
        return None
    production, record = plan.production, plan.record
    fingerprint = production.redactor.copy(record.fingerprint)

    def is_same(mention: Mention) -> bool:
        return mention.fingerprint == narrowed(fingerprint, mention.fingerprint.scenario)

    for source, stored in _history(production.project).of(record.id, is_same):
        whole = all(trial.fingerprint == plan.fingerprint and source.holds(trial) for trial in stored.trials)
        whole = whole and not any(map(plan.objection_to, stored.trials))
        stands = stored.verdict is ScenarioVerdict.PASSED and stored.gate == record.gate and whole
        return CarriedSeries(plan, source, stored) if stands else None
    return None


@cache
def _history(project: Path) -> History:
    return History(project)
