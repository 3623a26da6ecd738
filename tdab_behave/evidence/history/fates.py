"""What a run's results say of each test that was written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tdab_behave.evidence.history.declared import Declared
from tdab_behave.evidence.history.lineage import Roll, Test
from tdab_behave.evidence.suite.results import CaseResult, Failure, Results, State


@dataclass(frozen=True)
class Fate:
    """How one test came out, over all of its cases. With no state, it did not run."""

    state: State | None = None
    failure: Failure | None = None
    message: str = ""
    loaded: bool = True

    @property
    def passed(self) -> bool:
        return self.state is State.PASSED

    @property
    def failed(self) -> bool:
        return self.state is State.FAILED

    @property
    def on_assertion(self) -> bool:
        return self.loaded and self.failure is Failure.ASSERTION

    def __str__(self) -> str:
        if self.failure:
            return f"failed on {self.failure}" + (
                f" ({self.message.strip().splitlines()[0]})" if self.message.strip() else ""
            )
        return {None: "did not run", State.SKIPPED: "was skipped"}.get(self.state, str(self.state))


def fates_in(results: Results, roll: Roll) -> dict[Test, Fate]:
    """The fate of each test that the results tell of."""
    finder = Finder(roll)
    cases: dict[Test, list[CaseResult]] = {}
    for case in results.cases:
        for declared in finder.behind(case):
            cases.setdefault(roll[declared], []).append(case)
    fates = {test: _overall(its) for test, its in cases.items()}
    for error in results.load_errors:
        for declared, test in roll.items():
            if error.stops(declared.path):
                fates.setdefault(test, Fate(State.FAILED, error.failure, error.message, loaded=False))
    return fates


def _overall(cases: list[CaseResult]) -> Fate:
    if failed := [case for case in cases if case.state is State.FAILED]:
        telling = next((case for case in failed if case.failure is Failure.ASSERTION), failed[0])
        return Fate(State.FAILED, telling.failure or Failure.UNKNOWN, telling.message)
    return Fate(State.PASSED if any(case.state is State.PASSED for case in cases) else State.SKIPPED)


class Finder:
    """Finds the declaration behind a result. Runners differ in how much of a test's place they report."""

    def __init__(self, declarations: Iterable[Declared]) -> None:
        self._by_name: dict[str, list[Declared]] = {}
        self._patterned: list[Declared] = []
        for declared in declarations:
            self._by_name.setdefault(declared.name.rpartition("::")[2], []).append(declared)
            if declared.pattern:
                self._patterned.append(declared)

    def behind(self, case: CaseResult) -> list[Declared]:
        """The one declaration that fits best, if any does."""
        *groups, leaf = case.name.split("::")
        bare = re.sub(r"[(\[].*", "", leaf)
        named = self._by_name.get(leaf, [])
        candidates = [each for each in named if each.path == case.file] or [
            *(each for each in named if not each.path.endswith(".py") or not case.file),
            *(each for each in self._patterned if any(re.fullmatch(each.pattern or "", name) for name in (leaf, bare))),
        ]
        # A runner that names the file rules out the others.
        candidates = [each for each in candidates if not case.file or each.path.endswith(case.file)]

        def fit(declared: Declared) -> tuple[bool, int, int, int]:
            shared = sum(group in case.name for group in declared.groups)
            return (
                list(declared.groups) == groups,
                shared,
                len(declared.pattern or ""),
                -abs(declared.line - (case.line or 0)),
            )

        return [max(candidates, key=fit)] if candidates else []
