"""Counts trials that run side by side as if they had run one after another."""

from typing import Generic, Protocol, Self, TypeVar

from tdab_behave.scoring.verdicts import Result

RISK = 0.05
"""The most often that any verdict here may be wrong."""

PATIENCE = 10
"""After this many errors in a row, a test with no fixed length gives up."""


class Standing(Protocol):
    """What a stopping rule has seen so far. It is immutable, so that it can be asked "what if"."""

    def after(self, result: Result | None) -> Self:
        """With the next trial counted. None is a trial that is still running: the rule assumes what it expects."""

    @property
    def decided(self) -> bool: ...


class Rule(Protocol):
    """Says which trials to run, and when to stop. `Sequencer` explains each method."""

    def next_trial(self) -> int | None: ...

    def add(self, number: int, result: Result) -> None: ...

    def counts(self, number: int) -> bool: ...

    @property
    def decided(self) -> bool: ...


S = TypeVar("S", bound=Standing)


class Sequencer(Generic[S]):
    """Feeds a stopping rule in launch order. In order of finishing, quick failures would bias it."""

    def __init__(self, standing: S) -> None:
        self.standing = standing
        self._counted = 0
        self._launched = 0
        self._results: dict[int, Result] = {}
        self._outlook: S | None = standing

    def next_trial(self) -> int | None:
        """The number, from 1, of a trial that is worth starting now. It then counts as started.

        None means that there is a verdict, or that the running trials may bring one: ask again after each `add`.
        """
        while not (outlook := self.outlook).decided:
            self._launched += 1
            self._outlook = outlook.after(self._results.get(self._launched))
            if self._launched not in self._results:
                return self._launched
        return None

    def add(self, number: int, result: Result) -> None:
        """A trial's result. One from an earlier sitting of the run may be added without being started."""
        self._results[number] = result
        while not self.standing.decided and self._counted + 1 in self._results:
            self._counted += 1
            self.standing = self.standing.after(self._results[self._counted])
        self._launched = max(self._launched, self._counted)
        self._outlook = None

    def counts(self, number: int) -> bool:
        """Once there is a verdict: whether it rests on this trial. The others are surplus."""
        return number <= self._counted if self.standing.decided else number in self._results

    @property
    def decided(self) -> bool:
        """No further trial could count."""
        return self.standing.decided

    @property
    def outlook(self) -> S:
        """Where things will stand if the running trials end as expected."""
        if self._outlook is None:
            self._outlook = self.standing
            for number in range(self._counted + 1, self._launched + 1):
                if self._outlook.decided:
                    break
                self._outlook = self._outlook.after(self._results.get(number))
        return self._outlook
