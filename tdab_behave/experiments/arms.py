"""Arms: one scenario planned under several settings, and the series that runs them side by side."""

from abc import abstractmethod
from dataclasses import replace
from typing import Generic, TypeVar

import msgspec
from behave.model import Scenario
from msgspec import structs

from tdab_behave.errors import located
from tdab_behave.records.results import TrialRecord
from tdab_behave.runner.planning.plan import Plan, Planner, cue_of
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.runner.trials.orders import Order
from tdab_behave.scoring.gates import Tally
from tdab_behave.scoring.sequence import Rule
from tdab_behave.scoring.verdicts import ScenarioVerdict
from tdab_behave.stage.cues import Survey
from tdab_behave.stage.production import Production
from tdab_behave.workspace.store import Files, digest_of

R = TypeVar("R", bound=Rule)
Placed = tuple[Plan, TrialRecord]


class Unfit(Exception):
    """The experiment can say nothing about this scenario. The message says why."""


def planned(planner: Planner, scenario: Scenario, arm: str, production: Production) -> Plan:
    with located(f'in the arm "{arm}"'):
        plan = planner.plan(scenario, production)
    if plan.skipped:
        raise Unfit("it is tagged @live, and would be rehearsed. Choose a real model")
    if "agent" not in plan.castings:
        raise Unfit("no agent acts in it")
    plan.record.arm = arm
    return plan


def treatment(plan: Plan) -> str:
    """A digest of the agent and of all that reaches it. Arms with the same one are identical, whatever their names."""
    production, brief = plan.production, replace(plan.brief, relay=[])
    survey = Survey(production, Files({}, production.scratch.store), replayed=True)
    for step in plan.scenario.all_steps:
        if cue := cue_of(step):
            cue.settle(brief, production)
            cue.survey(brief, survey)
        elif step.step_type != "then":
            survey.certain = False
    files = {path: survey.files.tree[path] for path in survey.files}
    plugins = [production.source.of_folder(plugin).tree for plugin in brief.extras.plugins]
    given = (plan.record.fingerprint.agent, files, brief.extras.system_prompt, plugins)
    return digest_of(msgspec.json.encode(given, order="sorted"))


class ArmedSeries(Series, Generic[R]):
    """An experiment's rule decides which arm each trial goes to, and when to stop."""

    def __init__(self, plans: list[Plan], rule: R, each: int) -> None:
        """`each` is the most trials of an arm."""
        super().__init__(plans, rule)
        self.rule, self._each = rule, each

    @abstractmethod
    def arm_of(self, number: int) -> int:
        """The place, among the plans, of the one that this trial follows."""

    def order_for(self, number: int) -> Order:
        return Order(self.plans[self.arm_of(number)], number)

    def most_trials(self, plan: Plan) -> int:
        return self._each

    def plan_of(self, trial: TrialRecord) -> Plan | None:
        """For a trial of an earlier sitting that was killed before it could list it under an arm."""
        plan = self.plans[self.arm_of(trial.number)]
        return plan if plan.fingerprint == trial.fingerprint else None

    def recall(self, trials: list[Placed], faults: list[Placed]) -> None:
        """Count the trials of earlier sittings. Those that met a fault are run again."""
        for plan, trial in trials:
            self.count(plan, trial)

    def give_verdict(self) -> None:
        """Of each arm by itself: its trials against the scenario's own bar. The findings do not rest on this."""
        for record in self.records:
            gate = record.gate
            tally = Tally(gate if gate.reliable else structs.replace(gate, trials=max(gate.trials, len(record.trials))))
            for number, trial in enumerate(record.trials, 1):
                tally.add(number, trial.result)
            record.verdict, record.reason = tally.verdict or ScenarioVerdict.INCONCLUSIVE, tally.reason
