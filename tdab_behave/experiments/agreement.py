"""How well a judge's verdicts agree with labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tdab_behave.scoring.figures import Figures
from tdab_behave.scoring.verdicts import Outcome, ScenarioVerdict

LEAST_OF_EACH = 5
"""A judge is not passed on fewer cases than this of either label."""


@dataclass(frozen=True)
class Bar:
    kappa: float = 0.7
    false_passes: float = 0.1
    """The most, as a share of the cases that are labelled unmet."""


class Agreement:
    """An undecided verdict agrees with no label, so a judge gains nothing by passing over hard cases."""

    def __init__(self, pairs: Iterable[tuple[Outcome, Outcome]]) -> None:
        """Each pair is a label and the judge's verdict."""
        self._pairs = Counter(pairs)
        self.labels = Counter(label for label, _ in self._pairs.elements())
        self.verdicts = Counter(verdict for _, verdict in self._pairs.elements())
        self.cases = self._pairs.total()

    @property
    def agreed(self) -> Figures:
        same = sum(self._pairs[label, label] for label in self.labels)
        return Figures(same, self.cases - same)

    @property
    def false_passes(self) -> Figures:
        passed = self._pairs[Outcome.UNMET, Outcome.MET]
        return Figures(passed, self.labels[Outcome.UNMET] - passed)

    @property
    def kappa(self) -> float | None:
        """Cohen's: 1 is full agreement, and 0 is chance. None unless there are cases of both labels."""
        if len(self.labels) < 2:
            return None
        by_chance = sum(count * self.verdicts[label] for label, count in self.labels.items())
        return (self.agreed.passes * self.cases - by_chance) / (self.cases**2 - by_chance)

    def against(self, bar: Bar) -> tuple[ScenarioVerdict, str]:
        """The judge's verdict, and why."""
        misses = []
        if self.kappa is not None and self.kappa < bar.kappa:
            misses.append(f"kappa is under {bar.kappa:g}")
        if (self.false_passes.rate or 0) > bar.false_passes:
            misses.append(f"false passes are over {bar.false_passes:.0%}")
        if misses:
            return ScenarioVerdict.FAILED, " and ".join(misses)
        if min(self.labels[Outcome.MET], self.labels[Outcome.UNMET]) < LEAST_OF_EACH:
            return (
                ScenarioVerdict.INCONCLUSIVE,
                f"it takes {LEAST_OF_EACH} different cases of each label to pass a judge",
            )
        return (
            ScenarioVerdict.PASSED,
            f"kappa is at least {bar.kappa:g}, and false passes at most {bar.false_passes:.0%}",
        )
