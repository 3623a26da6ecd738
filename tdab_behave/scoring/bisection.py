"""Which commit lowered a pass rate, when no single trial can be trusted. docs/statistics.md has the method."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, pairwise
from math import exp, log
from typing import NamedTuple, Self

from tdab_behave.errors import Refusal
from tdab_behave.scoring.comparison import MOST_TRIALS, Comparison
from tdab_behave.scoring.differences import Change, Difference
from tdab_behave.scoring.figures import Figures, log_beta
from tdab_behave.scoring.sequence import RISK, Sequencer
from tdab_behave.scoring.verdicts import Result

MARGIN = 0.15
"""GOOD and BAD do not differ if they are shown to lie closer than this."""

_ERRORS_TO_SKIP = 3
"""A commit is passed over once its errors outnumber its decided trials by this many."""


class Search(StrEnum):
    FOUND = "found"
    NO_REGRESSION = "no regression"
    INCONCLUSIVE = "inconclusive"


class Suspects(NamedTuple):
    """The run of commits, both ends included, that holds the culprit."""

    first: int
    last: int
    confidence: float


@dataclass(frozen=True)
class _Belief:
    """The rate steps once, from an unknown good rate to an unknown bad one, at any commit with equal chance."""

    seen: tuple[Figures, ...]
    """At each commit, GOOD and BAD included."""
    tried: list[int]
    """The commit of each trial of the search, in launch order. The `Bisection` adds to it."""
    most_trials: int
    trials: int = 0

    def after(self, result: Result | None) -> Self:
        seen = list(self.seen)
        if result is not None:
            commit = self.tried[self.trials]
            seen[commit] = seen[commit].after(result)
        return replace(self, seen=tuple(seen), trials=self.trials + 1)

    @property
    def decided(self) -> bool:
        return self.trials >= self.most_trials or self.narrowest.confidence >= 1 - RISK

    @cached_property
    def _before(self) -> list[tuple[int, int]]:
        """The passes and failures up to and including each commit."""
        passes, failures = accumulate(at.passes for at in self.seen), accumulate(at.failures for at in self.seen)
        return list(zip(passes, failures, strict=True))

    @cached_property
    def broken(self) -> list[float]:
        """For each commit, the chance that it is the culprit or follows it."""
        all_passes, all_failures = self._before[-1]
        logs = [log_beta(p, f) + log_beta(all_passes - p, all_failures - f) for p, f in self._before[:-1]]
        top = max(logs)
        totals = list(accumulate((exp(each - top) for each in logs), initial=0.0))
        return [total / totals[-1] for total in totals]

    @cached_property
    def _testable(self) -> list[int]:
        """Between GOOD and BAD."""
        inner = enumerate(self.seen[1:-1], 1)
        return [commit for commit, at in inner if at.errors < at.passes + at.failures + _ERRORS_TO_SKIP]

    @cached_property
    def narrowest(self) -> Suspects:
        """The likeliest commit, with any neighbours that errors keep us from telling it from."""
        broken = self.broken
        good, bad = max(pairwise([0, *self._testable, len(broken) - 1]), key=lambda p: broken[p[1]] - broken[p[0]])
        return Suspects(good + 1, bad, broken[bad] - broken[good])

    def credible(self) -> Suspects:
        """The commits that are left after trimming half of the risk from each end."""
        broken = self.broken
        first = next(commit for commit, chance in enumerate(broken) if chance > RISK / 2)
        last = next(commit for commit, chance in enumerate(broken) if chance >= 1 - RISK / 2)
        return Suspects(first, last, broken[last] - broken[first - 1])

    def most_telling(self) -> int:
        """The commit whose result is expected to say most about where the culprit is."""
        passes, failures = self._before[self.narrowest.first - 1]
        all_passes, all_failures = self._before[-1]
        good = (passes + 1) / (passes + failures + 2)
        bad = (all_passes - passes + 1) / (all_passes - passes + all_failures - failures + 2)
        good_noise, bad_noise = _entropy(good), _entropy(bad)

        def information(commit: int) -> float:
            broken = self.broken[commit]
            return _entropy(good + broken * (bad - good)) - good_noise - broken * (bad_noise - good_noise)

        return max(self._testable, key=information)


def _entropy(rate: float) -> float:
    return -rate * log(rate) - (1 - rate) * log(1 - rate)


class Bisection:
    """First shows that BAD is worse than GOOD, then searches between them.

    Commit 0 is GOOD, and the suspects are 1 to `commits`, which is BAD. `trials` is the most of both stages together.
    """

    def __init__(self, commits: int, trials: int = MOST_TRIALS, *, family: int = 1, margin: float = MARGIN) -> None:
        if commits < 1:
            raise Refusal("no commit lies after GOOD and up to BAD. Give the older commit first")
        self._commits = commits
        self._trials = trials
        self._ends = Comparison(trials, family=family, margin=margin)
        self._end_trials = 0
        self._tried: list[int] = []
        self._search: Sequencer[_Belief] | None = None

    def commit_of(self, number: int) -> int:
        """Where a trial that was started is to run."""
        if number <= self._end_trials:
            return Comparison.arm_of(number) * self._commits
        return self._tried[number - self._end_trials - 1]

    def next_trial(self) -> int | None:
        """A trial that is worth starting now. None if there is a verdict, or the running trials may bring one."""
        if self._search is None:
            number = self._ends.next_trial()
            self._end_trials = max(number or 0, self._end_trials)
            return number
        if self._search.outlook.decided:
            return None
        commit = self._search.outlook.most_telling()
        if (own := self._search.next_trial()) is None:
            return None
        self._tried[own - 1 : own] = [commit]
        return self._end_trials + own

    def recall(self, number: int, commit: int) -> bool:
        """Before `add`, for each trial of an earlier sitting in order: where it ran. Answers whether it can count."""
        if self._search is None:
            if commit != Comparison.arm_of(number) * self._commits:
                return False
            self._end_trials = number
        else:
            # A trial that is missing in between is given its commit when it starts.
            self._tried += [commit] * (number - self._end_trials - len(self._tried))
        return True

    def add(self, number: int, result: Result) -> None:
        """The result of a trial that was started."""
        if self._search is not None:
            if number > self._end_trials:
                self._search.add(number - self._end_trials, result)
            return
        self._ends.add(number, result)
        if self._ends.verdict is Change.WORSE:
            seen = (self._ends.standing.a, *[Figures(sequential=True)] * (self._commits - 1), self._ends.standing.b)
            self._search = Sequencer(_Belief(seen, self._tried, self._trials - self._end_trials))

    def counts(self, number: int) -> bool:
        """Once there is a verdict: whether it rests on this trial."""
        if self._search is None or number <= self._end_trials:
            return self._ends.counts(number)
        return self._search.counts(number - self._end_trials)

    @property
    def verdict(self) -> Search | None:
        """None until the evidence is in."""
        if self._search is None:
            if self._ends.verdict is None:
                return None
            return Search.INCONCLUSIVE if self._ends.verdict is Change.INCONCLUSIVE else Search.NO_REGRESSION
        if not self._search.standing.decided:
            return None
        first, last, confidence = self._search.standing.narrowest
        return Search.FOUND if first == last and confidence >= 1 - RISK else Search.INCONCLUSIVE

    @property
    def decided(self) -> bool:
        return self.verdict is not None

    @property
    def chances(self) -> list[float] | None:
        """For each commit after GOOD, the chance that it is the culprit. None unless BAD is shown to be worse."""
        if self._search is None:
            return None
        return [later - earlier for earlier, later in pairwise(self._search.standing.broken)]

    @property
    def ends(self) -> Difference:
        """BAD (B) against GOOD (A)."""
        return self._ends.difference

    @property
    def suspects(self) -> Suspects | None:
        """One commit if it is found, otherwise the run that holds it. None unless BAD is shown to be worse."""
        if self._search is None:
            return None
        belief = self._search.standing
        return belief.narrowest if belief.narrowest.confidence >= 1 - RISK else belief.credible()

    @property
    def reason(self) -> str:
        """One sentence on why the verdict is what it is."""
        suspects = self.suspects
        if suspects is None:
            lead = {Change.SAME: "GOOD and BAD do not differ", Change.BETTER: "BAD is better than GOOD"}
            ends = self.ends
            return f"{lead.get(ends.verdict, 'BAD is not shown to be worse than GOOD')}; at BAD, {ends.reason}"
        count = suspects.last - suspects.first + 1
        where = "one commit" if count == 1 else f"one of {count} commits, which the trials could not tell apart"
        return f"The pass rate fell at {where}, with {min(int(suspects.confidence * 100), 99)}% confidence."
