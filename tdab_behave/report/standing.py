"""A scenario's figures. Every page, the Markdown summary and the terminal take them from here."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from tdab_behave.records.results import CriterionRecord, RunRecord, ScenarioRecord, TrialRecord
from tdab_behave.report import wording
from tdab_behave.scoring.figures import CRITERION_RESULTS, Figures
from tdab_behave.scoring.scorecard import Weight
from tdab_behave.scoring.verdicts import Outcome, Result
from tdab_behave.transcripts.events import Usage, total

Finding = tuple[TrialRecord, CriterionRecord]


class CriterionStanding(Struct, frozen=True):
    text: str
    weight: Weight
    decided_by: Literal["code", "judge"]
    step: int
    figures: Figures
    findings: list[Finding]
    """What each trial that reached the criterion found."""
    misses: list[Finding]
    """Those that are unmet or undecided, in trials that no fault spoilt."""
    unreached: int
    """Trials in the scenario's pass rate that never came to it, as when the agent crashed."""

    @property
    def how_often(self) -> str:
        """It was missed, as in "unmet in 1 of 2 trials"."""
        counts = {"unmet": self.figures.failures, "undecided": self.figures.doubts}
        missed = " and ".join(f"{outcome} in {count:,}" for outcome, count in counts.items() if count)
        recorded = self.findings[0][0].recording
        trials = wording.counted(self.figures.trials, "recording" if recorded else "trial")
        which = " in which it arose" if recorded else " that reached it"
        return f"{missed} of {trials}{which if self.unreached else ''}"

    @property
    def example(self) -> Finding:
        """The miss that tells most: unmet rather than undecided, and in a trial that it may have cost the pass."""
        return min(self.misses, key=lambda it: (it[1].verdict is not Outcome.UNMET, it[0].result is Result.PASS))


class Spent(Struct, frozen=True):
    """What some scenarios took, with their abandoned attempts, which were paid for too."""

    trials: int
    abandoned: int
    usage: Usage
    known_cost: float
    """As much of the cost as was reported."""
    seconds: float
    """Of all attempts, added up."""

    @classmethod
    def on(cls, scenarios: Sequence[ScenarioRecord]) -> "Spent":
        trials = [trial for each in scenarios for trial in each.trials]
        attempts = [*trials, *(trial for each in scenarios for trial in each.abandoned)]
        return cls(
            len(trials),
            len(attempts) - len(trials),
            total(trial.usage for trial in attempts),
            sum(trial.known_cost for trial in attempts),
            sum(trial.seconds for trial in attempts),
        )

    @classmethod
    def by(cls, run: RunRecord) -> "Spent":
        """An earlier run paid for the trials that were carried over."""
        return cls.on([scenario for scenario in run.scenarios if not scenario.carried_from])

    @property
    def cost(self) -> str:
        return wording.cost(self.usage, self.known_cost)


class Standing(Struct, frozen=True):
    figures: Figures
    spent: Spent
    criteria: list[CriterionStanding]
    """In the scenario's order."""
    mishaps: list[list[TrialRecord]]
    """The trials that went wrong for a reason of their own, grouped by it, the commonest first."""


def standing(scenario: ScenarioRecord) -> Standing:
    results = [trial.result for trial in scenario.trials]
    # An experiment stops when it has its answer, whatever the scenario's own gate says.
    figures = Figures.gated(results, scenario.gate) if scenario.arm is None else Figures.of(results, sequential=True)
    criteria = [_criterion(findings, figures) for findings in _by_criterion(scenario.trials)]
    by_reason: dict[str, list[TrialRecord]] = {}
    for trial in scenario.trials:
        if trial.reason and trial.result is not Result.PASS:
            by_reason.setdefault(trial.reason, []).append(trial)
    return Standing(figures, Spent.on([scenario]), criteria, sorted(by_reason.values(), key=len, reverse=True))


def untried(scenario: ScenarioRecord, run: RunRecord) -> bool:
    """The run stopped before any trial of it had ended. That is said once, and not of each such scenario."""
    return not scenario.trials and run.stopped is not None and run.stopped in scenario.reason


def _by_criterion(trials: list[TrialRecord]) -> list[list[Finding]]:
    """A sentence that a scenario states twice is two criteria."""
    found: dict[tuple[int, str, int], list[Finding]] = {}
    for trial in trials:
        seen: Counter[tuple[int, str]] = Counter()
        for criterion in trial.criteria:
            seen[key := (criterion.step, criterion.text)] += 1
            found.setdefault((*key, seen[key]), []).append((trial, criterion))
    return [found[key] for key in sorted(found, key=lambda key: key[0])]


def _criterion(findings: list[Finding], whole: Figures) -> CriterionStanding:
    results = [
        Result.FAULT if trial.result is Result.FAULT else CRITERION_RESULTS[criterion.verdict]
        for trial, criterion in findings
    ]
    misses = [each for each in findings if each[1].verdict is not Outcome.MET and each[0].result is not Result.FAULT]
    first = findings[0][1]
    figures = Figures.of(results, whole.sequential)
    return CriterionStanding(
        first.text, first.weight, first.decided_by, first.step, figures, findings, misses, whole.trials - figures.trials
    )
