"""What stops a run before its verdicts are in: its budget, its cap on trials, or one fault in trial after trial."""

import re
from dataclasses import dataclass

from tdab_behave.records.results import TrialRecord
from tdab_behave.runner.orders import Ending, Order
from tdab_behave.runner.plan import Plan
from tdab_behave.settings import Settings

DEFAULT_MAX_TRIALS = 200
_SAME_FAULTS = 5


class Purse:
    """A trial is started only if the budget also covers those that are running, each as dear as the dearest so far."""

    def __init__(self, settings: Settings) -> None:
        self.budget, self.max_trials = settings.budget, settings.max_trials or DEFAULT_MAX_TRIALS
        self.spent = 0.0
        self._stated = settings.max_trials is not None
        self._running = 0
        self._unpriced = 0
        self._dearest: float | None = None

    def covers(self, plan: Plan) -> bool:
        """What a `command` spends is not known, so it is capped where a cap is stated."""
        return plan.hosted or (self._stated and not all(casting.free for casting in plan.castings.values()))

    @property
    def waiting(self) -> bool:
        """Trials are running whose cost may yet leave room for more."""
        return self._running > 0

    def objection(self, order: Order) -> str | None:
        if not self.covers(order.plan):
            return None
        if self._unpriced + self._running >= self.max_trials:
            return f"the run reached max_trials ({self.max_trials}) on a model that reports no cost"
        limits = [casting.profile.max_cost for casting in order.plan.castings.values() if casting.priced]
        reserve = self._dearest if self._dearest is not None else max(limits, default=0.0) * bool(self._running)
        if self.spent >= self.budget or self.spent + reserve * (self._running + 1) > self.budget + 1e-9:
            return f"the run's budget of ${self.budget:g} does not cover another trial (${self.spent:.2f} is spent)"
        return None

    def start(self, order: Order) -> None:
        if self.covers(order.plan):
            left = self.budget - self.spent - (self._dearest or 0.0) * self._running
            agent = order.plan.castings.get("agent")
            order.allowance = left if agent and agent.priced and left < agent.profile.max_cost else None
            self._running += 1

    def end(self, plan: Plan, trial: TrialRecord) -> None:
        if self.covers(plan):
            self._running -= 1
            cost = trial.usage.cost
            self._unpriced += cost is None
            # An unknown cost is never zero: the judge's part is known, and one that was cut short is taken to be dear.
            judged = sum(each.judgement.usage.cost or 0.0 for each in trial.criteria if each.judgement)
            charge = cost if cost is not None else max(judged, (self._dearest or 0.0) * trial.fault)
            self.spent += charge
            if not trial.fault:
                self._dearest = max(self._dearest or 0.0, charge)


@dataclass
class _Streak:
    reason: str = ""
    length: int = 0
    worked: bool = False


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
        source = next((each for each in self.sources(plan) if each[0] == ending.blamed), ("scenario", plan.record.id))
        streak = self._streaks.setdefault(source, _Streak())
        reason = re.sub(r"\w*\d\w*", "", trial.reason)
        streak.reason, streak.length = reason, streak.length + 1 if reason == streak.reason else 1
        return source if streak.length >= _SAME_FAULTS * (2 if streak.worked else 1) else None
