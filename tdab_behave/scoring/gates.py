"""When a scenario has had enough trials, and what they say."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from msgspec import Struct

from tdab_behave.scoring.verdicts import Result, ScenarioVerdict


class Gate(Struct, frozen=True):
    trials: int = 1
    """How many to run; with `reliable`, the most."""
    pass_rate: float = 1.0
    reliable: float | None = None


class Tally:
    """A scenario's trials as they start and end. Each call takes constant time, on average."""

    def __init__(self, gate: Gate, stop_early: bool = False) -> None:
        self._gate = gate
        self._results: dict[int, Result] = {}
        self._started: set[int] = set()

    def next_trial(self) -> int | None:
        """The number, from 1, of a trial that is worth starting now. It then counts as started."""
        if len(self._started) >= self._gate.trials:
            return None
        number = next(n for n in range(1, self._gate.trials + 1) if n not in self._started)
        self._started.add(number)
        return number

    def add(self, number: int, result: Result) -> None:
        """A trial's result. One from an earlier sitting of the run may be added without being started."""
        self._started.add(number)
        self._results[number] = result

    def counts(self, number: int) -> bool:
        """Once there is a verdict: whether it rests on this trial. The others are surplus."""
        return number in self._results

    @property
    def verdict(self) -> ScenarioVerdict | None:
        """None until the evidence is in."""
        if len(self._results) < self._gate.trials:
            return None
        results: Sequence[Result] = list(self._results.values())
        needed = ceil(Fraction(str(self._gate.pass_rate)) * self._gate.trials)
        if self._gate.trials - results.count(Result.FAIL) < needed:
            return ScenarioVerdict.FAILED
        passed = results.count(Result.PASS) >= needed and Result.FAULT not in results
        return ScenarioVerdict.PASSED if passed else ScenarioVerdict.ERROR
