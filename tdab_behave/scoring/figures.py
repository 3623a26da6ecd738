"""The figures behind every page: a pass rate, its interval, and what it does and does not prove."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from math import ceil, exp, floor, fsum, lgamma, log, log1p, perm
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from tdab_behave.scoring.gates import Gate, endings
from tdab_behave.scoring.sequence import RISK
from tdab_behave.scoring.verdicts import Outcome, Result, ScenarioVerdict

CRITERION_RESULTS = {Outcome.MET: Result.PASS, Outcome.UNMET: Result.FAIL, Outcome.UNDECIDED: Result.DOUBT}
"""How a criterion's outcome counts towards its own rate."""


class Interval(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        """Rounded outwards, so that the text never claims more than the numbers."""
        return f"{floor(round(self.low * 100, 6))}% to {ceil(round(self.high * 100, 6))}%"


class Figures(Struct, frozen=True):
    """Of a scenario's trials, or of one criterion over them."""

    passes: int = 0
    failures: int = 0
    doubts: int = 0
    faults: int = 0
    sequential: bool = False
    """The results decided when to stop (`@reliable`, `--stop`, an experiment), so this is no fixed sample."""
    gate: Gate | None = None
    """The `@reliable` gate that these very results stopped, if one did. Knowing it gives a narrower interval."""

    @classmethod
    def of(cls, results: Iterable[Result], sequential: bool = False) -> Self:
        seen = Counter(results)
        return cls(seen[Result.PASS], seen[Result.FAIL], seen[Result.DOUBT], seen[Result.FAULT], sequential)

    @classmethod
    def gated(cls, results: Iterable[Result], gate: Gate) -> Self:
        """Of the trials that count towards a scenario with this gate."""
        figures = cls.of(results)
        if gate.reliable is not None:
            return replace(figures, sequential=True, gate=gate)
        return replace(figures, sequential=figures.trials + figures.faults < gate.trials)

    def after(self, result: Result) -> Self:
        """With one more trial."""
        return type(self)(
            self.passes + (result is Result.PASS),
            self.failures + (result is Result.FAIL),
            self.doubts + (result is Result.DOUBT),
            self.faults + (result is Result.FAULT),
            self.sequential,
        )

    @property
    def errors(self) -> int:
        return self.doubts + self.faults

    @property
    def trials(self) -> int:
        """Those in the pass rate: all but the faults."""
        return self.passes + self.failures + self.doubts

    @property
    def rate(self) -> float | None:
        return self.passes / self.trials if self.trials else None

    @property
    def interval(self) -> Interval:
        """At 95%. A doubt counts as a failure for the low end, and as a pass for the high end."""
        if self.gate and not self.doubts and (exact := _gated_interval(self.gate, self.passes, self.failures)):
            return exact
        lowest = _anytime_low if self.sequential else _fixed_low
        return Interval(lowest(self.passes, self.trials), 1 - lowest(self.failures, self.trials))

    def pass_power(self, k: int) -> float | None:
        """pass^k: the estimated chance that k trials in a row all pass. None with fewer than k trials."""
        return perm(self.passes, k) / perm(self.trials, k) if k <= self.trials else None

    @property
    def summary(self) -> str:
        """Such as "8 of 10 (80%; 95% interval 44% to 98%)", with any errors after it."""
        text = "no trial counted"
        if self.trials:
            # Rounded down, so that 299 of 300 is not shown as 100%.
            share = 100 * self.passes // self.trials
            text = f"{self.passes} of {self.trials} ({share}%; {1 - RISK:.0%} interval {self.interval})"
        if self.doubts:
            text += f", {self.doubts} undecided"
        if self.faults:
            text += f", {self.faults} lost to faults"
        return text

    @property
    def meaning(self) -> str:
        """What the count does and does not prove."""
        if not self.passes + self.failures:
            return "No trial was decided, so nothing is known of the pass rate."
        interval = self.interval
        text = f"{self.passes} of {self.trials} puts the true pass rate at {interval}, with {1 - RISK:.0%} confidence."
        if self.passes == self.trials:
            worst = Interval(0, 1 - interval.low)
            text += f" It does not show that the agent always passes: it could fail {worst} of the time."
        if self.sequential:
            text += " The results decided when to stop, which the interval allows for and the bare rate does not."
        return text


def log_beta(passes: float, failures: float) -> float:
    """The log of the chance of one such sequence of results, if every pass rate is equally likely."""
    return lgamma(passes + 1) + lgamma(failures + 1) - lgamma(passes + failures + 2)


def log_choose(n: int, k: int) -> float:
    return -log_beta(k, n - k) - log(n + 1)


def last_ruled_out(ruled_out: Callable[[float], bool], low: float, high: float) -> float:
    """By bisection, the point up to which values are ruled out; `low` if none is."""
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if ruled_out(middle) else (low, middle)
    return low


def _log_likelihood(rate: float, passes: int, failures: int) -> float:
    return passes * log(rate) + failures * log1p(-rate)


def _exact_low(as_extreme: Iterable[tuple[float, int, int]]) -> float:
    """The rate below which these outcomes (the log of their orders, passes, failures) are together too unlikely."""
    outcomes = list(as_extreme)

    def ruled_out(rate: float) -> bool:
        return fsum(exp(orders + _log_likelihood(rate, *counts)) for orders, *counts in outcomes) < RISK / 2

    return last_ruled_out(ruled_out, 0.0, 1.0)


@cache
def _fixed_low(passes: int, trials: int) -> float:
    """Clopper and Pearson's bound, for a sample whose size was fixed beforehand."""
    return _exact_low((log_choose(trials, k), k, trials - k) for k in range(passes, trials + 1)) if passes else 0.0


@cache
def _gated_interval(gate: Gate, passes: int, failures: int) -> Interval | None:
    """The same idea, over the ways in which this gate can stop: to pass sooner is better, and to fail sooner worse."""
    better, worse, possible = [], [], False
    for ending in endings(gate, passes + failures):
        sooner = ending.passes + ending.failures < passes + failures
        possible |= (ending.passes, ending.failures) == (passes, failures)
        if ending.verdict is ScenarioVerdict.PASSED if sooner else ending.passes >= passes:
            better.append((log(ending.orders), ending.passes, ending.failures))
        if ending.verdict is ScenarioVerdict.FAILED if sooner else ending.passes <= passes:
            worse.append((log(ending.orders), ending.failures, ending.passes))
    return Interval(_exact_low(better), 1 - _exact_low(worse)) if possible else None


def _anytime_low(passes: int, trials: int) -> float:
    """Robbins's beta-binomial bound with Jeffreys's prior, which holds wherever the trials stopped."""
    if not passes:
        return 0.0
    failures = trials - passes
    mixture = log_beta(passes - 0.5, failures - 0.5) - log_beta(-0.5, -0.5)
    return last_ruled_out(
        lambda rate: mixture - _log_likelihood(rate, passes, failures) >= log(1 / RISK), 0.0, passes / trials
    )
