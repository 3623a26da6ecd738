"""When a scenario has had enough trials, and what they say."""

from collections import Counter
from fractions import Fraction
from math import ceil, log
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from tdab_behave.errors import Refusal
from tdab_behave.scoring.sequence import PATIENCE, RISK, Sequencer
from tdab_behave.scoring.verdicts import Result, ScenarioVerdict

RELIABLE_TRIALS = 300
"""The most trials of a `@reliable` scenario that states no `@trials`."""

_FEWER_FAILURES = 5
"""`@reliable` weighs the stated rate against an agent that fails this many times less often."""

_BOUND = log(24)
"""Odds of 24 to 1 hold each wrong verdict to 4.2%, which leaves room under `RISK` for inconclusive runs."""


class Gate(Struct, frozen=True):
    trials: int = 1
    """How many to run; with `reliable`, the most."""
    pass_rate: float = 1.0
    reliable: float | None = None

    def check(self) -> None:
        """Refuse a gate that has no meaning."""
        if self.trials < 1:
            raise Refusal(f"@trials={self.trials} would run nothing. Give 1 or more")
        if not 0 < self.pass_rate <= 1:
            raise Refusal(f"@pass_rate={self.pass_rate:g} is not a share above 0 and at most 1. For 80%, write 0.8")
        if self.reliable == 1:
            raise Refusal("no number of trials can show @reliable=1. Give a lower rate, such as 0.9, or use @trials")
        if self.reliable is not None and not 0 < self.reliable < 1:
            raise Refusal(f"@reliable={self.reliable:g} is not a rate between 0 and 1. For 90%, write 0.9")

    @property
    def passes_needed(self) -> int:
        """The fewest passing trials with which a scenario can pass."""
        if self.reliable is None:
            return ceil(Fraction(str(self.pass_rate)) * self.trials)
        return ceil(_BOUND / _weight(self.reliable, passes=1, failures=0))

    @property
    def shortfall(self) -> str | None:
        """If even an agent that never fails could not pass: why, and what to change."""
        if self.passes_needed <= self.trials:
            return None
        return (
            f"@reliable={self.reliable:g} cannot pass in {self.trials} trials: an agent that never fails needs "
            f"{self.passes_needed}. Raise @trials, or lower the rate"
        )


def _weight(rate: float, passes: int, failures: int) -> float:
    """Wald's log likelihood ratio, of the better agent against one that passes at `rate`."""
    better = 1 - (1 - rate) / _FEWER_FAILURES
    return passes * log(better / rate) - failures * log(_FEWER_FAILURES)


class _Count(Struct, frozen=True):
    gate: Gate
    stop_early: bool
    passes: int = 0
    failures: int = 0
    doubts: int = 0
    faults: int = 0
    errors_in_a_row: int = 0
    may_pass: bool = True
    may_fail: bool = True
    verdict: ScenarioVerdict | None = None

    @property
    def decided(self) -> bool:
        return self.verdict is not None

    @property
    def trials(self) -> int:
        return self.passes + self.failures + self.doubts + self.faults

    def after(self, result: Result | None) -> Self:
        count = replace(
            self,
            passes=self.passes + (result in (Result.PASS, None)),
            failures=self.failures + (result is Result.FAIL),
            doubts=self.doubts + (result is Result.DOUBT),
            faults=self.faults + (result is Result.FAULT),
            errors_in_a_row=self.errors_in_a_row + 1 if result in (Result.DOUBT, Result.FAULT) else 0,
        )
        return count._by_share() if self.gate.reliable is None else count._by_weight(self.gate.reliable)

    def _by_share(self) -> Self:
        last = self.trials == self.gate.trials
        if not last and not self.stop_early:
            return self
        spare = self.gate.trials - self.gate.passes_needed
        if self.failures > spare:
            return replace(self, verdict=ScenarioVerdict.FAILED)
        if self.faults or self.failures + self.doubts > spare:
            return replace(self, verdict=ScenarioVerdict.ERROR)
        return replace(self, verdict=ScenarioVerdict.PASSED) if last else self

    def _by_weight(self, rate: float) -> Self:
        """Two tests in one: a doubt is a failure in the test that can pass, and a pass in the one that can fail."""
        strict = _weight(rate, self.passes, self.failures + self.doubts)
        lenient = _weight(rate, self.passes + self.doubts, self.failures)
        may_pass = self.may_pass and strict > -_BOUND
        may_fail = self.may_fail and lenient < _BOUND
        verdict = None
        if may_pass and strict >= _BOUND:
            verdict = ScenarioVerdict.PASSED
        elif may_fail and lenient <= -_BOUND:
            verdict = ScenarioVerdict.FAILED
        elif self.errors_in_a_row >= PATIENCE or (not may_pass and (self.stop_early or not may_fail)):
            verdict = ScenarioVerdict.ERROR
        elif self.trials == self.gate.trials:
            verdict = ScenarioVerdict.ERROR if self.doubts or self.faults else ScenarioVerdict.INCONCLUSIVE
        return replace(self, may_pass=may_pass, may_fail=may_fail, verdict=verdict)


class Ending(NamedTuple):
    passes: int
    failures: int
    orders: int
    """In how many orders these results can come without ending the scenario sooner."""
    verdict: ScenarioVerdict | None


def endings(gate: Gate, trials: int) -> list[Ending]:
    """Every way in which a scenario without errors can stand after so many trials, or have ended before."""
    ended: Counter[_Count] = Counter()
    going = Counter([_Count(gate, stop_early=False)])
    for _ in range(trials):
        previous, going = going, Counter()
        for count, orders in previous.items():
            for following in (count.after(Result.PASS), count.after(Result.FAIL)):
                (ended if following.decided else going)[following] += orders
    return [Ending(count.passes, count.failures, orders, count.verdict) for count, orders in (ended + going).items()]


class Tally(Sequencer[_Count]):
    """A scenario's trials as they start and end. With `stop_early`, it ends once it can no longer pass."""

    def __init__(self, gate: Gate, stop_early: bool = False) -> None:
        gate.check()
        super().__init__(_Count(gate, stop_early))

    @property
    def verdict(self) -> ScenarioVerdict | None:
        """None until the evidence is in."""
        return self.standing.verdict

    @property
    def reason(self) -> str:
        """One sentence on why the verdict is what it is."""
        count = self.standing
        rated = count.trials - count.faults
        facts = [f"{count.passes} of {rated} {'trial' if rated == 1 else 'trials'} passed"] if rated else []
        if count.doubts:
            facts.append(f"{count.doubts} could not be decided")
        if count.faults:
            noun = "" if facts else " trial" if count.faults == 1 else " trials"
            facts.append(f"{count.faults}{noun} met a fault of the service or set-up")
        return f"{', '.join(facts) or 'No trial has been counted'}: {self._meaning()}."

    def _meaning(self) -> str:
        count, gate = self.standing, self.standing.gate
        if count.verdict is None:
            return "too few for a verdict"
        if gate.reliable is None:
            if count.verdict is ScenarioVerdict.ERROR and count.faults:
                return f"the scenario is short of the {gate.trials} that it asks for"
            return f"{gate.passes_needed} of {gate.trials} had to pass"
        claim = f"a pass rate above {gate.reliable * 100:g}%"
        match count.verdict:
            case ScenarioVerdict.PASSED:
                return f"enough to show {claim}, with {1 - RISK:.0%} confidence"
            case ScenarioVerdict.FAILED:
                return f"too many failures to show {claim}"
            case ScenarioVerdict.ERROR:
                return f"errors leave {claim} neither shown nor rejected"
            case _:
                return gate.shortfall or f"the limit of trials came before {claim} was shown or rejected"
