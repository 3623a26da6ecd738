"""What stops a run before its verdicts are in: its budget, its cap on trials, or one fault in trial after trial."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import mul

from tdab_behave.records.results import RunRecord, ScenarioRecord, TrialRecord
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.settings import Settings

DEFAULT_MAX_TRIALS = 200
_SAME_FAULTS = 5
_OF_THE_GUIDANCE = "could not load its guidance"
"""How every CLI's adapter words a fault that is the scenario's, and not the profile's."""
_HEADROOM = 3
"""Beside others, a trial starts only if it may cost this many times the dearest so far."""
_PRESUMED_PRICES = (5e-6, 0.5e-6, 25e-6)
"""Dollars a token of fresh input, cached input and output, for a trial that ended before its cost was reported."""


class Purse:
    """Each running trial has a part of the budget set aside, and its agent is stopped at the end of that part."""

    def __init__(self, settings: Settings, plans: Iterable[Plan], run: RunRecord) -> None:
        """Trials that the plans hold already are those of an earlier sitting, and count against the caps."""
        self.budget = settings.budget * run.share
        self.max_trials = int(round((settings.max_trials or DEFAULT_MAX_TRIALS) * run.share, 6))
        self.part = f"This shard has {run.share:.0%} of the run's caps. " * (run.share < 1)
        self.spent, self.unpriced = 0.0, 0
        self._stated, self._jobs = settings.max_trials is not None, settings.jobs
        self._set_aside: dict[Order, float] = {}
        self._dearest: float | None = None
        self._cut_short: set[Order] = set()
        awaited = [each for each in run.scenarios if each.late and _may_have_cost(each, self._stated)]
        for record in (*(plan.record for plan in plans if self.covers(plan)), *awaited):
            for trial in () if record.carried_from else (*record.trials, *record.abandoned):
                self._charge(trial)

    def covers(self, plan: Plan) -> bool:
        """What a `command` spends is not known, so it is capped where a cap is stated."""
        return plan.hosted or (self._stated and not all(casting.free for casting in plan.castings.values()))

    @property
    def dollars(self) -> str:
        return f"${round(self.budget, 4):g}"

    @property
    def waiting(self) -> bool:
        """Trials are running whose cost may yet leave room for more."""
        return bool(self._set_aside)

    def objection(self, order: Order) -> str | None:
        if not self.covers(order.plan):
            return None
        if self.unpriced + len(self._set_aside) >= self.max_trials:
            return (
                f"the run reached its cap on trials that report no cost, which is {self.max_trials}. "
                f"{self.part}Going on needs a higher -D max_trials=N"
            )
        if order in self._cut_short and any(not trial.fault for trial in order.plan.record.trials):
            # Another in its place would most likely be an ordinary one, and hide an agent that sometimes runs away.
            return (
                f"a trial cost far more than the others, and was stopped at its part of the budget of {self.dollars}. "
                f"{self.part}A higher -D budget=DOLLARS gives each trial more"
            )
        needed = self._share(order.plan) if self.waiting else self._dearest or 0.0
        if self._free <= 0 or needed > self._free + 1e-9:
            return (
                f"with ${self.spent:.2f} spent, the budget of {self.dollars} does not cover another trial. "
                f"{self.part}Going on needs a higher -D budget=DOLLARS"
            )
        return None

    def start(self, order: Order) -> None:
        if self.covers(order.plan):
            fair = self._free / max(self._jobs - len(self._set_aside), 1)
            part = min(self._free, max(self._share(order.plan), min(fair, _limit(order.plan))))
            agent = order.plan.castings.get("agent")
            order.allowance = part if agent and agent.priced and part < agent.profile.max_cost else None
            self._set_aside[order] = part

    def end(self, order: Order, trial: TrialRecord) -> None:
        if self._set_aside.pop(order, None) is not None:
            self._charge(trial)
        if trial.abandoned and order.allowance is not None and trial.known_cost >= order.allowance:
            self._cut_short.add(order)

    @property
    def _free(self) -> float:
        return self.budget - self.spent - sum(self._set_aside.values())

    def _share(self, plan: Plan) -> float:
        """The least that is set aside for a trial, if the budget has it."""
        if self._dearest is None:
            return _limit(plan)
        return max(self._dearest, min(_limit(plan), _HEADROOM * self._dearest))

    def _charge(self, trial: TrialRecord) -> None:
        usage, charge = trial.usage, trial.known_cost
        if usage.cost is None:
            self.unpriced += 1
            if trial.folder is None:
                charge = self._dearest or 0.0
            elif trial.reason:
                tokens = (usage.input_tokens - usage.cached_tokens, usage.cached_tokens, usage.output_tokens)
                charge = max(charge, sum(map(mul, tokens, _PRESUMED_PRICES)))
        self.spent += charge
        if charge or not trial.fault:
            self._dearest = max(self._dearest or 0.0, charge)


def _may_have_cost(record: ScenarioRecord, stated: bool) -> bool:
    """`Purse.covers`, for a scenario that has no plan yet."""
    attempts = (*record.trials, *record.abandoned)
    hosted = bool(record.agent and record.agent.hosted) or any(trial.known_cost for trial in attempts)
    return hosted or (stated and not record.rehearsal)


def _limit(plan: Plan) -> float:
    return max((casting.profile.max_cost for casting in plan.castings.values() if casting.priced), default=0.0)


@dataclass
class _Streak:
    reason: str = ""
    worked: bool = False
    faults: Counter[str] = field(default_factory=Counter)
    """By scenario."""


class FaultWatch:
    """Notices when one cause, such as a bad key or a spent quota, breaks trial after trial."""

    def __init__(self) -> None:
        self._streaks: dict[tuple[str, str], _Streak] = {}

    @staticmethod
    def sources(plan: Plan) -> set[tuple[str, str]]:
        """What its trials rest on: each role's profile, and the scenario's own set-up."""
        return {("scenario", plan.record.id), *((role, casting.name) for role, casting in plan.castings.items())}

    def note(self, plan: Plan, ending: Ending) -> tuple[str, str] | None:
        """The source that is hopeless now, if any is."""
        trial = ending.trial
        if trial.abandoned or plan.recordings:
            return None
        if not trial.fault:
            self._streaks |= {source: _Streak(worked=True) for source in self.sources(plan)}
            return None
        own, blamed = ("scenario", plan.record.id), None if _OF_THE_GUIDANCE in trial.reason else ending.blamed
        source = next((each for each in self.sources(plan) if each[0] == blamed), own)
        streak = self._streaks.setdefault(source, _Streak())
        reason = re.sub(r"/tmp\w+|\b\w*\d\w*", "", trial.reason)  # Ids and temporary folders differ each time.
        if reason != streak.reason:
            streak = self._streaks[source] = _Streak(reason, worked=streak.worked)
        faults, enough = streak.faults, _SAME_FAULTS * (2 if streak.worked else 1)
        faults[plan.record.id] += 1
        # A profile that has broken in one scenario, and once by chance in another, may work in the rest.
        if faults.total() >= max(enough, max(faults.values()) + 2):
            return source
        return own if faults[plan.record.id] >= enough else None
