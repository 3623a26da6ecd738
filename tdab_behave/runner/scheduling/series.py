"""A series: the trials of one scenario, from the first order to the verdict."""

import time
from abc import ABC, abstractmethod
from bisect import insort
from collections import deque

from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import ScenarioRecord, TrialRecord
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.runner.trials.playback import Playback
from tdab_behave.scoring.gates import Tally
from tdab_behave.scoring.sequence import Rule
from tdab_behave.scoring.verdicts import ScenarioVerdict, TrialVerdict

_LONGEST_PAUSE = 60.0


class Series(ABC):
    """Orders trials for as long as its sequencer wants them. An experiment has a plan for each arm."""

    def __init__(self, plans: list[Plan], sequencer: Rule) -> None:
        self.plans, self.sequencer = plans, sequencer
        self.running: set[Order] = set()
        self.halted: str | None = None
        """Why it ended before the evidence was in."""
        self.skipped = all(plan.skipped for plan in plans)
        self._waiting: deque[Order] = deque()
        self._playbacks: dict[TrialVerdict, tuple[int, Playback]] = {}

    @abstractmethod
    def order_for(self, number: int) -> Order:
        """The first attempt at this trial."""

    @abstractmethod
    def give_verdict(self) -> None:
        """Set each record's verdict and reason. The series may have been halted."""

    def prepare(self, folder: RunFolder) -> None:  # noqa: B027
        """Put into the run's folder what it brings from an earlier run."""

    def most_trials(self, plan: Plan) -> int:
        """This plan's share of the most that the series may count."""
        return plan.record.gate.trials

    @property
    def records(self) -> list[ScenarioRecord]:
        return [plan.record for plan in self.plans]

    @property
    def settled(self) -> bool:
        """No further trial could count."""
        return self.skipped or self.halted is not None or self.sequencer.decided

    @property
    def done(self) -> bool:
        return self.settled and not self.running

    def next_order(self) -> Order | None:
        """The order that it would start now. It stays next until it is passed to `start`."""
        if self.settled:
            return None
        if not self._waiting and (number := self.sequencer.next_trial()):
            self._waiting.append(self.order_for(number))
        return self._waiting[0] if self._waiting and self._waiting[0].not_before <= time.monotonic() else None

    def start(self, order: Order) -> None:
        self._waiting.remove(order)
        self.running.add(order)

    def accept(self, order: Order, ending: Ending, *, spare_retry: bool = False) -> None:
        """With `spare_retry`, another attempt does not count against the limit on retries."""
        self.running.discard(order)
        trial, record = ending.trial, order.plan.record
        if trial.abandoned and self.sequencer.decided:
            trial.abandoned = "surplus"
        elif ending.skipped and not any(each.trials for each in self.records):
            self.skipped, trial.abandoned = True, "surplus"
        elif self.skipped:
            trial.abandoned = "surplus"
        elif trial.abandoned or (ending.transient and not self.sequencer.decided):
            self._retry(order, ending, spare_retry)
        if trial.abandoned:
            record.abandoned.append(trial)
        else:
            self.count(order.plan, trial)
        first = self._playbacks.get(trial.verdict)
        if ending.playback and (ending.skipped or not trial.abandoned) and (first is None or trial.number < first[0]):
            self._playbacks[trial.verdict] = (trial.number, ending.playback)

    def count(self, plan: Plan, trial: TrialRecord) -> None:
        """Take in a trial that has ended, now or in an earlier sitting of the run."""
        if plan.record.trials:
            trial.share_with(plan.record.trials[-1])
        insort(plan.record.trials, trial, key=lambda each: each.number)
        self.sequencer.add(trial.number, trial.result)

    def halt(self, reason: str) -> None:
        if not self.settled:
            self.halted = reason

    def conclude(self) -> None:
        for plan in self.plans:
            plan.forget_logs()
        for record in self.records:
            for trial in record.trials:
                trial.abandoned = None if self.sequencer.counts(trial.number) else "surplus"
            record.abandoned += [trial for trial in record.trials if trial.abandoned]
            record.trials = [trial for trial in record.trials if not trial.abandoned]
            if self.skipped and record.verdict is not ScenarioVerdict.SKIPPED:
                record.verdict, record.reason = ScenarioVerdict.SKIPPED, "A hook or step of the project's skipped it."
        if not self.skipped:
            self.give_verdict()

    def playback(self, record: ScenarioRecord) -> Playback:
        """Of the first trial that has the scenario's own verdict."""
        wanted = {ScenarioVerdict.PASSED: TrialVerdict.PASSED, ScenarioVerdict.FAILED: TrialVerdict.FAILED}
        found = self._playbacks.get(wanted.get(record.verdict, TrialVerdict.ERROR))
        if not found and record.verdict is ScenarioVerdict.INCONCLUSIVE:
            found = self._playbacks.get(TrialVerdict.PASSED)
        return found[1] if found else Playback.without_run(len(record.steps), record.trials)

    def _retry(self, order: Order, ending: Ending, spare: bool) -> None:
        trial = ending.trial
        if self.halted is not None:
            trial.abandoned = trial.abandoned or "interrupted"
        elif spare or order.retries < order.plan.production.settings.retries:
            pause = min(2.0**order.retries, _LONGEST_PAUSE) if ending.rate_limited or order.plan.hosted else 0.0
            order.retries, order.not_before = order.retries + (not spare), time.monotonic() + pause
            trial.abandoned = trial.abandoned or "retried"
            self._waiting.append(order)
        else:
            trial.abandoned = None


class GatedSeries(Series):
    """An ordinary scenario, whose tags say how many trials it needs."""

    def __init__(self, plan: Plan, stop_early: bool = False) -> None:
        self.plan, self.tally = plan, Tally(plan.record.gate, stop_early)
        super().__init__([plan], self.tally)

    def order_for(self, number: int) -> Order:
        return Order(self.plan, number, self.plan.recordings[number - 1] if self.plan.recordings else None)

    def give_verdict(self) -> None:
        record, tally = self.plan.record, self.tally
        if tally.verdict:
            record.verdict, record.reason = tally.verdict, tally.reason
            return
        gate, verdicts = record.gate, [trial.verdict for trial in record.trials]
        record.verdict = ScenarioVerdict.INCONCLUSIVE
        if gate.reliable is None and verdicts.count(TrialVerdict.FAILED) > gate.trials - gate.passes_needed:
            record.verdict = ScenarioVerdict.FAILED
        elif any(trial.fault for trial in record.trials):
            record.verdict = ScenarioVerdict.ERROR
        passed = (
            f"{verdicts.count(TrialVerdict.PASSED)} of {len(verdicts)} trials passed" if verdicts else "No trial ended"
        )
        record.reason = f"{passed} before it was stopped: {self.halted}."
