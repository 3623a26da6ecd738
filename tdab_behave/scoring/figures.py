"""The figures behind every page: a pass rate, its interval, and what it does and does not prove."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from math import ceil, exp, floor, fsum, lgamma, log, log1p, perm
from typing import NamedTuple, Self

from msgspec import Struct

from tdab_behave.scoring.sequence import RISK
from tdab_behave.scoring.verdicts import Outcome, Result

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

    @classmethod
    def of(cls, results: Iterable[Result], sequential: bool = False) -> Self:
        seen = Counter(results)
        return cls(seen[Result.PASS], seen[Result.FAIL], seen[Result.DOUBT], seen[Result.FAULT], sequential)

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
        lowest = _anytime_low if self.sequential else _exact_low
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


@cache
def _exact_low(passes: int, trials: int) -> float:
    """Clopper and Pearson's bound, for a sample whose size was fixed beforehand."""
    if not passes:
        return 0.0
    ways = {k: log_choose(trials, k) for k in range(passes, trials + 1)}

    def ruled_out(rate: float) -> bool:
        return fsum(exp(way + _log_likelihood(rate, k, trials - k)) for k, way in ways.items()) < RISK / 2

    return last_ruled_out(ruled_out, 0.0, passes / trials)


def _anytime_low(passes: int, trials: int) -> float:
    """Robbins's beta-binomial bound with Jeffreys's prior, which holds wherever the trials stopped."""
    if not passes:
        return 0.0
    failures = trials - passes
    mixture = log_beta(passes - 0.5, failures - 0.5) - log_beta(-0.5, -0.5)
    return last_ruled_out(
        lambda rate: mixture - _log_likelihood(rate, passes, failures) >= log(1 / RISK), 0.0, passes / trials
    )
