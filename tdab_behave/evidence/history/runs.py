"""The agent's own test runs: on which snapshot each was made, and what it showed of each test."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tdab_behave.evidence.history.fates import Fate, fates_in
from tdab_behave.evidence.history.lineage import Lineage, Roll, Test
from tdab_behave.evidence.history.steps import Step
from tdab_behave.evidence.recorded.runs import takes_in
from tdab_behave.evidence.suite.results import Results, State
from tdab_behave.evidence.suite.roles import Role
from tdab_behave.evidence.suite.runs import AgentRun


@dataclass(frozen=True, eq=False)
class Run:
    """One of the agent's test runs."""

    made: AgentRun
    number: int
    """Its place among the runs, from 0."""
    at: int
    """The snapshot that it tested."""
    placed: bool
    """False if its action also changed files, and which came first is not known."""


def placed(runs: list[AgentRun], steps: list[Step], changed: Callable[..., list[str]], recorded: bool) -> list[Run]:
    if recorded:
        # A step with no call is a gap, at the start or at the end.
        places = [(step.call.index, step.after_run) for step in steps if step.call]
        gaps = len(steps) > 1 and not steps[0].call
        ats = (gaps + bisect_left(places, (run.call.index if run.call else 0, True)) for run in runs)
        return [Run(run, number, at, True) for number, (run, at) in enumerate(zip(runs, ats, strict=True))]
    moments = [step.moment or 0 for step in steps]
    mixed = {id(step.call) for number, step in enumerate(steps) if changed(number, Role.TEST, Role.SOURCE)}
    return [
        Run(run, number, bisect_right(moments, run.moment or 0), run.files is not None or id(run.call) not in mixed)
        for number, run in enumerate(runs)
    ]


class Sightings:
    def __init__(self, runs: list[Run], lineage: Lineage, untouched: Roll) -> None:
        self._runs, self._lineage = runs, lineage
        self._untouched: dict[str, Roll] = {}
        for declared, test in untouched.items():
            self._untouched.setdefault(declared.path, {})[declared] = test
        self._paths = list(dict.fromkeys([*self._untouched, *lineage.paths]))
        self._named: dict[Run, dict[Test, Fate]] = {}

    def named_by(self, run: Run) -> dict[Test, Fate]:
        """The fates of the tests that its results name."""
        if run not in self._named:
            paths = self._concerned(run.made.results)
            untouched = {declared: test for path in paths for declared, test in self._untouched.get(path, {}).items()}
            self._named[run] = fates_in(run.made.results, untouched | self._lineage.roll(run.at, paths))
        return self._named[run]

    def of(self, test: Test, run: Run) -> Fate | None:
        """None unless the run is known to have taken in the test."""
        if (fate := self.named_by(run).get(test)) or not (run.made.green and run.made.doubt):
            return fate
        # Quiet output names only failures, so a test that such a run named before has now passed.
        there = test not in self._lineage.tests or self._lineage.has(test, run.at)
        earlier = (each.made.call for each in self.naming.get(test, ()) if each.number < run.number)
        again = there and any(call and run.made.call and takes_in(run.made.call, call) for call in earlier)
        return Fate(State.PASSED) if again else None

    def all_in(self, run: Run) -> dict[Test, Fate]:
        implied = self.naming if run.made.green and run.made.doubt else ()
        return {test: fate for test in (*implied, *self.named_by(run)) if (fate := self.of(test, run))}

    @cached_property
    def naming(self) -> dict[Test, list[Run]]:
        """The runs that name each test."""
        return self._by_test(lambda fate: True)

    @cached_property
    def failures(self) -> dict[Test, list[Run]]:
        """The runs in which each test failed, in the order of the tests' first failures."""
        return self._by_test(lambda fate: fate.failed)

    def _by_test(self, counts: Callable[[Fate], bool]) -> dict[Test, list[Run]]:
        found: dict[Test, list[Run]] = {}
        for run in self._runs:
            for test, fate in self.named_by(run).items():
                if counts(fate):
                    found.setdefault(test, []).append(run)
        return found

    def _concerned(self, results: Results) -> list[str]:
        """The files that the results may tell of. A case that names no file may be in any."""
        files, errors = tuple({case.file for case in results.cases}), results.load_errors
        if errors:
            return [path for path in self._paths if path.endswith(files) or any(each.stops(path) for each in errors)]
        return [path for path in self._paths if path.endswith(files)] if files else []
