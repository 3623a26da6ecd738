"""Two interleaved arms, compared pair by pair until the evidence decides. docs/statistics.md has the method."""

from functools import lru_cache
from math import exp, fsum, log
from typing import Literal, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from tdab_behave.errors import Refusal
from tdab_behave.scoring.differences import MARGIN, Change, Difference, check_margin
from tdab_behave.scoring.figures import Figures, Interval, last_ruled_out
from tdab_behave.scoring.sequence import PATIENCE, RISK, Sequencer
from tdab_behave.scoring.verdicts import Result

MOST_TRIALS = 400
"""Of both arms together, unless another limit is given."""

_STAKES = (0.25, 0.5, 0.75, 1.0)
"""The shares of its purse that each gambler bets. Small stakes find small differences, and large ones find large."""

_PLENTY = 50.0
"""A log of wealth that is past any threshold, and short of overflow."""


class _Score(NamedTuple):
    """One arm's record against the other, with every doubt counted against it."""

    wins: int = 0
    ties: int = 0
    losses: int = 0

    def after(self, ours: Result, theirs: Result) -> "_Score":
        lead = (ours is Result.PASS) - (theirs is not Result.FAIL)
        return _Score(self.wins + (lead > 0), self.ties + (lead == 0), self.losses + (lead < 0))

    @property
    def opposite(self) -> "_Score":
        return _Score(self.losses, self.ties, self.wins)


@lru_cache(maxsize=2**16)
def _leads(score: _Score, by: float = 0.0, family: int = 1) -> bool:
    """Whether the arm's pass rate is shown to exceed the other's by more than `by`.

    Gamblers bet that it does, at odds that are fair if it leads by exactly that. If it leads by no more, their mean
    wealth ever reaches 1/x with a chance of at most x (Ville's inequality), however often we look.
    """
    wins, ties, losses = score
    purses = [
        wins * log(1 - stake + 2 * stake / (1 + by))
        + ties * log(1 - stake + stake / (1 + by))
        + (losses and losses * log(1 - stake))
        for stake in _STAKES
        if stake < 1 or not losses
    ]
    if not ties and not losses:
        # The last gambler stakes all on a clean sweep: independent arms win a pair at most ((1 + by) / 2)² of the time.
        purses.append(2 * wins * log(2 / (1 + by)))
    wealth = fsum(exp(min(purse, _PLENTY)) for purse in purses) / (len(_STAKES) + 1)
    return wealth >= 2 * family / RISK


def _least_lead(score: _Score) -> float:
    return last_ruled_out(lambda by: _leads(score, by), -1.0, 1.0)


def _usual(arm: Figures) -> Result:
    return Result.FAIL if arm.failures > arm.passes else Result.PASS


class _Match(Struct, frozen=True):
    most_pairs: int
    family: int
    margin: float
    pairs: int = 0
    waiting: Result | None = None
    """A's result in the pair that is half counted."""
    a: Figures = Figures(sequential=True)
    b: Figures = Figures(sequential=True)
    a_score: _Score = _Score()
    b_score: _Score = _Score()
    errors_in_a_row: int = 0
    verdict: Change | None = None

    @property
    def decided(self) -> bool:
        return self.verdict is not None

    def after(self, result: Result | None) -> Self:
        if self.waiting is None:
            return replace(self, waiting=result or _usual(self.a))
        a, b = self.waiting, result or _usual(self.b)
        clean = {a, b} <= {Result.PASS, Result.FAIL}
        paired = Result.FAULT not in (a, b)
        match = replace(
            self,
            pairs=self.pairs + 1,
            waiting=None,
            a=self.a.after(a) if paired or a is Result.FAULT else self.a,
            b=self.b.after(b) if paired or b is Result.FAULT else self.b,
            a_score=self.a_score.after(a, b) if paired else self.a_score,
            b_score=self.b_score.after(b, a) if paired else self.b_score,
            errors_in_a_row=0 if clean else self.errors_in_a_row + 1,
        )
        return replace(match, verdict=match._verdict())

    def _verdict(self) -> Change | None:
        if _leads(self.b_score, family=self.family):
            return Change.BETTER
        if _leads(self.a_score, family=self.family):
            return Change.WORSE
        # A claim that all of a family are the same is wrong only if each part gets through, so it needs no allowance.
        if _leads(self.a_score, -self.margin) and _leads(self.b_score, -self.margin):
            return Change.SAME
        hangs_on_doubts = _leads(self.a_score.opposite) and _leads(self.b_score.opposite)
        if hangs_on_doubts or self.errors_in_a_row >= PATIENCE or self.pairs >= self.most_pairs:
            return Change.INCONCLUSIVE
        return None


class Comparison(Sequencer[_Match]):
    """One scenario in two arms. Odd trials are A's and even trials are B's.

    `trials` is the most of both together. `family` is how many comparisons share the risk of a false difference.
    """

    def __init__(self, trials: int = MOST_TRIALS, *, family: int = 1, margin: float = MARGIN) -> None:
        check_margin(margin)
        if trials < 2:
            raise Refusal(f"a comparison needs a trial in each arm, and the limit is {trials}. Give 2 or more")
        super().__init__(_Match(trials // 2, family, margin))

    @staticmethod
    def arm_of(number: int) -> Literal[0, 1]:
        """0 for A, 1 for B."""
        return 0 if number % 2 else 1

    @property
    def verdict(self) -> Change | None:
        """None until the evidence is in."""
        return self.standing.verdict

    @property
    def difference(self) -> Difference:
        """It holds at any moment, so a run that is cut short can report it, as inconclusive."""
        match = self.standing
        verdict = match.verdict or Change.INCONCLUSIVE
        interval = Interval(_least_lead(match.b_score), -_least_lead(match.a_score))
        return Difference(verdict, match.a, match.b, interval, match.margin)

    @property
    def reason(self) -> str:
        return self.difference.reason
