"""How B's pass rate differs from A's, and the comparison of two samples that are already complete."""

from enum import StrEnum
from math import ceil, exp, floor, fsum, hypot

from msgspec import Struct

from tdab_behave.errors import Refusal
from tdab_behave.scoring.figures import Figures, Interval, log_choose
from tdab_behave.scoring.sequence import RISK

MARGIN = 0.1
"""Pass rates that are shown to lie closer than this are the same."""


class Change(StrEnum):
    """B against A."""

    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    INCONCLUSIVE = "inconclusive"


class Difference(Struct, frozen=True):
    verdict: Change
    a: Figures
    b: Figures
    interval: Interval
    """Of B's rate less A's, at 95%, for this comparison alone."""
    margin: float
    p_value: float | None = None
    """Fisher's, two-sided, with doubts as failures. Only fixed samples have one."""

    @property
    def spoiled(self) -> bool:
        """It is inconclusive, and some trials were errors: as a scenario, it is an `error`."""
        return self.verdict is Change.INCONCLUSIVE and self.a.errors + self.b.errors > 0

    @property
    def estimate(self) -> float | None:
        """B's rate less A's."""
        return None if self.a.rate is None or self.b.rate is None else self.b.rate - self.a.rate

    @property
    def counts(self) -> str:
        return f"{self.b.passes} of {self.b.trials} passed, against {self.a.passes} of {self.a.trials}"

    @property
    def summary(self) -> str:
        """Such as "-22 points (95% interval -41 to -3)"."""
        if self.estimate is None:
            return "no difference could be measured"
        low, high = (round(end * 100, 6) for end in self.interval)
        # Rounded outwards, but never so that an interval which excludes zero seems to reach it.
        start, end = (
            "just over 0" if 0 < low < 1 else f"{floor(low):+}",
            "just under 0" if -1 < high < 0 else f"{ceil(high):+}",
        )
        return f"{round(self.estimate * 100):+} points ({1 - RISK:.0%} interval {start} to {end})"

    @property
    def reason(self) -> str:
        """One sentence on why the verdict is what it is."""
        if self.verdict is Change.SAME:
            meaning = f"any difference is under {self.margin * 100:g} points"
        elif self.verdict is not Change.INCONCLUSIVE:
            meaning = "more than chance explains"
        elif self.spoiled:
            meaning = "errors leave the answer open"
        elif self.interval.low > 0 or self.interval.high < 0:
            meaning = "suggestive, but chance explains it once every comparison made is allowed for"
        else:
            meaning = f"too few trials to show a difference, or that it is under {self.margin * 100:g} points"
        return f"{self.counts}, {self.summary}: {meaning}."


def check_margin(margin: float) -> None:
    if not 0 < margin < 1:
        raise Refusal(f"the margin {margin:g} is not a share between 0 and 1. For 10 points, write 0.1")


def compare_samples(a: Figures, b: Figures, *, family: int = 1, margin: float = MARGIN) -> Difference:
    """Two stored runs of a scenario, or one criterion in two arms. `family` is how many such are compared at once."""
    check_margin(margin)
    interval = Interval(_least_lead(b, a), -_least_lead(a, b))
    if _leads(b, a, RISK / family):
        verdict = Change.BETTER
    elif _leads(a, b, RISK / family):
        verdict = Change.WORSE
    elif -margin < interval.low and interval.high < margin:
        verdict = Change.SAME
    else:
        verdict = Change.INCONCLUSIVE
    p_value = None if a.sequential or b.sequential else fisher(a.passes, a.trials, b.passes, b.trials)
    return Difference(verdict, a, b, interval, margin, p_value)


def fisher(a_passes: int, a_trials: int, b_passes: int, b_trials: int) -> float:
    """The two-sided p-value of Fisher's exact test."""
    passes = a_passes + b_passes
    whole = log_choose(a_trials + b_trials, passes)
    chances = {
        k: exp(log_choose(a_trials, k) + log_choose(b_trials, passes - k) - whole)
        for k in range(max(0, passes - b_trials), min(a_trials, passes) + 1)
    }
    seen = chances[a_passes] * (1 + 1e-9)  # Tables that are equally likely may differ by rounding.
    return min(1.0, fsum(chance for chance in chances.values() if chance <= seen))


def _leads(one: Figures, other: Figures, risk: float) -> bool:
    """Whether `one` is ahead even with every doubt counted against it."""
    p_value = fisher(one.passes, one.trials, other.passes + other.doubts, other.trials)
    return p_value <= risk and _least_lead(one, other) > 0


def _least_lead(one: Figures, other: Figures) -> float:
    """Newcombe's square-and-add bound, over each sample's own interval, with every doubt counted against `one`."""
    if not one.trials or not other.trials:
        return -1.0
    ours, theirs = one.passes / one.trials, (other.passes + other.doubts) / other.trials
    return ours - theirs - hypot(ours - one.interval.low, other.interval.high - theirs)
