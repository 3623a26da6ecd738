"""Which sections of a guidance file matter: each is taken out in turn, and compared with one shared baseline."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from tdab_behave.scoring.comparison import Comparison
from tdab_behave.scoring.differences import Change, Difference
from tdab_behave.scoring.verdicts import Result

ROUNDS = 100
"""The most trials of the baseline, and of each section, unless another limit is given."""

MARGIN = 0.2
"""Wider than a single comparison's: most sections do nothing, and the cost of showing that grows as this shrinks."""


class Worth(StrEnum):
    EARNS = "earns its tokens"
    NOTHING = "nothing measurable"
    HARMS = "does harm"
    MIXED = "helps one scenario and harms another"
    INCONCLUSIVE = "inconclusive"


_WORTH_IF_REMOVAL_IS = {
    Change.WORSE: Worth.EARNS,
    Change.SAME: Worth.NOTHING,
    Change.BETTER: Worth.HARMS,
    Change.INCONCLUSIVE: Worth.INCONCLUSIVE,
}


class Finding(NamedTuple):
    worth: Worth
    difference: Difference
    """Without the section (B) against the whole file (A)."""


def overall_worth(findings: Sequence[Finding]) -> Worth:
    """Of one section over several scenarios. One that never passes cannot show that the section is of no use."""
    worths = {
        worth if difference.a.passes or difference.b.passes else Worth.INCONCLUSIVE for worth, difference in findings
    }
    if {Worth.EARNS, Worth.HARMS} <= worths:
        return Worth.MIXED
    if shown := worths & {Worth.EARNS, Worth.HARMS}:
        return shown.pop()
    return Worth.NOTHING if worths == {Worth.NOTHING} else Worth.INCONCLUSIVE


class Ablation:
    """One scenario's trials, in rounds: the whole file, then the file less each section that is still undecided.

    A trial's number says which round and section it is, so numbers have gaps. `family` is how many scenarios there are.
    """

    def __init__(self, sections: int, rounds: int = ROUNDS, *, family: int = 1, margin: float = MARGIN) -> None:
        self._comparisons = [Comparison(2 * rounds, family=sections * family, margin=margin) for _ in range(sections)]
        self._arms = sections + 1
        self._asked = [0] * sections
        self._baselines: set[int] = set()

    def section_of(self, number: int) -> int | None:
        """The section, from 0, that this trial goes without. None for the whole file."""
        arm = (number - 1) % self._arms
        return arm - 1 if arm else None

    def next_trial(self) -> int | None:
        """A trial that is worth starting now. None if there is a verdict, or the running trials may bring one."""
        for section in sorted(range(len(self._asked)), key=self._asked.__getitem__):
            while (own := self._comparisons[section].next_trial()) is not None:
                self._asked[section] = own
                baseline = (own - 1) // 2 * self._arms + 1
                if Comparison.arm_of(own):
                    return baseline + section + 1
                if baseline not in self._baselines:
                    self._baselines.add(baseline)
                    return baseline
        return None

    def add(self, number: int, result: Result) -> None:
        """A trial's result. One from an earlier sitting of the run may be added without being started."""
        if self.section_of(number) is None:
            self._baselines.add(number)
        for comparison, own in self._places(number):
            comparison.add(own, result)

    def counts(self, number: int) -> bool:
        """Once there is a verdict: whether any finding rests on this trial."""
        return any(comparison.counts(own) for comparison, own in self._places(number))

    @property
    def verdict(self) -> tuple[Worth, ...] | None:
        """For each section. None until the evidence is in for all of them."""
        changes = [comparison.verdict for comparison in self._comparisons]
        return None if None in changes else tuple(_WORTH_IF_REMOVAL_IS[change] for change in changes if change)

    @property
    def decided(self) -> bool:
        return self.verdict is not None

    @property
    def findings(self) -> list[Finding]:
        """For each section. They hold at any moment, so a run that is cut short can report them."""
        differences = (comparison.difference for comparison in self._comparisons)
        return [Finding(_WORTH_IF_REMOVAL_IS[difference.verdict], difference) for difference in differences]

    def _places(self, number: int) -> list[tuple[Comparison, int]]:
        """The comparisons that this trial is part of, with its number in each."""
        own = (number - 1) // self._arms * 2 + 1
        section = self.section_of(number)
        if section is None:
            return [(comparison, own) for comparison in self._comparisons]
        return [(self._comparisons[section], own + 1)]
