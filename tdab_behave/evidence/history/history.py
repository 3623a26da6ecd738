"""A trial or a recording as a row of snapshots, with the steps between them and the test runs made on them.

Snapshot 0 is the start, and step `n` leads from snapshot `n` to snapshot `n + 1`.
"""

from bisect import bisect_left, bisect_right
from copy import copy
from functools import cached_property

from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history import inventory
from tdab_behave.evidence.history.declared import Naming, declared_in, is_readable
from tdab_behave.evidence.history.fates import Fate, Finder, fates_in
from tdab_behave.evidence.history.lineage import Inventory, Lineage, Roll, Test
from tdab_behave.evidence.history.renames import renamed_so_far, whole_rename
from tdab_behave.evidence.history.runs import Run as Run
from tdab_behave.evidence.history.runs import Sightings, placed
from tdab_behave.evidence.history.steps import Rewrite, Step, steps_of_trial
from tdab_behave.evidence.history.wording import meaning
from tdab_behave.evidence.suite.outcomes import outcomes
from tdab_behave.evidence.suite.results import Results, State
from tdab_behave.evidence.suite.roles import Role, named_as_test, role_of
from tdab_behave.evidence.suite.runs import AgentRun, agent_runs
from tdab_behave.workspace.store import Files, applied


def history_of(evidence: Evidence) -> "History":
    evidence.whole.has_history = True
    return evidence.derived(History)


class History:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.recorded = evidence.dossier.timeline is None
        if self.recorded:
            from tdab_behave.evidence.recorded.steps import steps_of_recording

            self.steps = steps_of_recording(evidence)
        else:
            self.steps = steps_of_trial(evidence)
        self._all_steps, self.end = self.steps, len(self.steps)
        self.known: dict[int, Results] = {}
        """The true results of the snapshots that some check has asked about."""
        self._fates: dict[int, dict[Test, Fate]] = {}
        self._roles: dict[str, Role] = {}
        self._own: dict[tuple[Role, ...], list[int]] = {}
        self._meanings: dict[tuple[str, str], int] = {}

    def until(self, evidence: Evidence) -> "History":
        """The start of a recording, as far as this evidence goes, without retracing it.

        Ask it only for changes, runs and fates: which tests are new, and what became of them, is told of the whole.
        """
        _ = self.sightings, self._runs_by_snapshot
        last, start = evidence.transcript.events[-1].index, copy(self)

        def index(each: Step | AgentRun) -> int:
            return each.call.index if each.call else last + 1

        start.evidence, start.end, start._fates = evidence, bisect_right(self.steps, last, key=index), {}
        start.steps = self.steps[: start.end]
        start.runs = self.runs[: bisect_right(self.runs, last, key=lambda run: index(run.made))]
        return start

    # What changed

    def role(self, path: str) -> Role:
        if path not in self._roles:
            self._roles[path] = role_of(path, self.evidence.kata.spec)
        return self._roles[path]

    def changed(self, step: int, *roles: Role) -> list[str]:
        return [change.path for change in self.steps[step].changes if self.role(change.path) in roles]

    def own(self, *roles: Role) -> list[int]:
        """The steps in which the agent changed a file of one of these roles."""
        if roles not in self._own:
            steps = enumerate(self._all_steps)
            self._own[roles] = [
                n for n, step in steps if step.by_agent and any(self.role(each.path) in roles for each in step.changes)
            ]
        return self._own[roles][: bisect_left(self._own[roles], self.end)]

    @cached_property
    def rewrites(self) -> dict[str, list[tuple[int, Rewrite]]]:
        """The changes to each file, with their steps."""
        found: dict[str, list[tuple[int, Rewrite]]] = {}
        for number, step in enumerate(self.steps):
            for change in step.changes:
                found.setdefault(change.path, []).append((number, change))
        return found

    def text(self, path: str, at: int) -> str:
        """A file that some step changed, as it was in a snapshot."""
        changes = self.rewrites[path]
        made = bisect_left(changes, at, key=lambda each: each[0])
        return changes[made - 1][1].after if made else changes[0][1].before

    def meaning(self, path: str, at: int) -> int:
        """A hash of its code, whatever the layout; 0 if it has none."""
        if (key := (path, self.text(path, at))) not in self._meanings:
            self._meanings[key] = hash(code) if (code := meaning(*key)) else 0
        return self._meanings[key]

    def rename_around(self, step: int) -> range:
        return whole_rename(self.steps, step, self._runs_by_snapshot)

    def files(self, at: int) -> Files:
        if at and (files := self.steps[at - 1].files) is not None:
            return files
        store = self.evidence.scratch.store
        return Files(store.get_tree(self.evidence.timeline.start), store)

    def require_all_seen(self, until: int | None = None) -> None:
        """Call this before concluding that something did not happen, in the whole history or up to a snapshot."""
        if until is None:
            self.evidence.transcript.require_complete(only_work=True)
        for step in self.steps[:until]:
            if step.doubt:
                raise Unknown(step.doubt)

    # Which tests existed

    @cached_property
    def lineage(self) -> Lineage:
        """The tests of each snapshot, in the files that changed."""
        if self.recorded or not self._has_unread_tests():
            return self.traced(self.written)
        results = [self.results(at) for at in range(self.end + 1)]
        changes = [[each for each in step.changes if self.role(each.path) is Role.TEST] for step in self.steps]
        return self.traced(inventory.with_reported(self.written, self._untouched, results, changes))

    @cached_property
    def written(self) -> list[Inventory]:
        return list(inventory.written(self.steps, lambda path: self.role(path) is Role.TEST, self._naming))

    def traced(self, inventories: list[Inventory]) -> Lineage:
        renamed = renamed_so_far(self.steps, lambda path: self.role(path) is Role.SOURCE)
        writing = set(self.own(Role.TEST))
        return Lineage(inventories, [step in writing for step in range(self.end)], renamed)

    @property
    def new_tests(self) -> list[Test]:
        """In the order in which the agent added them."""
        if isinstance(self._new_tests, str):
            raise Unknown(self._new_tests)
        return self._new_tests

    @cached_property
    def _new_tests(self) -> list[Test] | str:
        """Or why they are not known, which is as slow to find."""
        for step in self.own(Role.TEST):
            for change in (change for change in self.steps[step].changes if self.role(change.path) is Role.TEST):
                try:
                    _ = change.before, change.after
                except Unknown as unknown:
                    return str(unknown)
                if self.recorded and named_as_test(change.path) and not is_readable(change.path):
                    return f"the tests in {change.path} are in a language that cannot be read"
        return [test for test in self.lineage.tests if test.added is not None]

    def roll(self, at: int) -> Roll:
        """Every test of a snapshot."""
        return self._untouched | self.lineage.roll(at)

    def has(self, test: Test, at: int) -> bool:
        return self.lineage.has(test, at) or self._untouched.get(test.declared) is test

    @cached_property
    def _naming(self) -> Naming:
        return Naming() if self.recorded else inventory.naming_in(self.files(0), self.files(self.end))

    @cached_property
    def _untouched(self) -> Roll:
        if self.recorded:
            finder = Finder(inventory.tests_in(*self.written))
            cases = (case for run in self.runs for case in run.made.results.cases if not finder.behind(case))
            return {declared: Test(declared) for declared in map(inventory.as_reported, cases)}
        files, touched = self.files(0), {change.path for step in self.steps for change in step.changes}
        paths = (path for path in files if is_readable(path) and path not in touched and self.role(path) is Role.TEST)
        return {each: Test(each) for path in paths for each in declared_in(path, files[path], self._naming)}

    def _has_unread_tests(self) -> bool:
        changed = {path for step in range(self.end) for path in self.changed(step, Role.TEST)}
        read = inventory.tests_in(*self.written)
        if not (changed and self.evidence.kata.spec.test):
            return not read and not all(map(is_readable, changed))
        if not read or any(map(named_as_test, changed - {declared.path for declared in read})):
            return True
        finder = Finder([*self._untouched, *read])
        return any(inventory.undeclared(run.made.results, finder) for run in self.runs)

    # What the tests did

    @cached_property
    def runs(self) -> list[Run]:
        return placed(agent_runs(self.evidence), self.steps, self.changed, self.recorded)

    @cached_property
    def _runs_by_snapshot(self) -> dict[int, list[Run]]:
        found: dict[int, list[Run]] = {}
        for run in self.runs:
            found.setdefault(run.at, []).append(run)
        return found

    def runs_at(self, at: int) -> list[Run]:
        return [run for run in self._runs_by_snapshot.get(at, ()) if run.number < len(self.runs)]

    @cached_property
    def sightings(self) -> Sightings:
        return Sightings(self.runs, self.lineage, self._untouched)

    def seen(self, run: Run) -> dict[Test, Fate]:
        """What the agent's own run gave, for the tests that it is known to have taken in."""
        return self.sightings.all_in(run)

    def results(self, at: int) -> Results:
        if at not in self.known:
            self.known[at] = outcomes(self.evidence, self.files(at))
        return self.known[at]

    def fates(self, at: int) -> dict[Test, Fate]:
        """What the tests really did on a snapshot. A recording tells only of those that the agent ran on it."""
        if at not in self._fates:
            if self.recorded:
                self._fates[at] = {test: fate for run in self._telling(at) for test, fate in self.seen(run).items()}
            else:
                self._fates[at] = fates_in(self.results(at), self.roll(at))
        return self._fates[at]

    def fate(self, test: Test, at: int) -> Fate:
        if not self.has(test, at):
            return Fate()
        if not self.recorded:
            return self.fates(at).get(test, Fate())
        for run in reversed(self._telling(at)):
            if fate := self.sightings.of(test, run):
                return fate
        raise Unknown(f"the recording does not show how {test} came out {self.when(at)}")

    def failing(self, at: int) -> list[Test]:
        named = (self.sightings.named_by(run) for run in self._telling(at)) if self.recorded else [self.fates(at)]
        failed = dict.fromkeys(test for fates in named for test, fate in fates.items() if fate.failed)
        return [test for test in failed if self.fate(test, at).failed]

    def require_finished(self, at: int) -> None:
        """Call this before concluding that no test of a snapshot failed."""
        if not self.recorded and (why := self.results(at).unfinished):
            raise Unknown(f"{self.when(at)}, {why}")

    def require_in_sight(self, at: int, state: State) -> None:
        """Call this before concluding that no test was in this state: the agent may run tests in a way of its own."""
        if self.recorded or not (run := next((run for run in reversed(self.runs) if run.at <= at), None)):
            return
        for test in (test for test, fate in self.seen(run).items() if fate.state is state and fate.loaded):
            if not ((true := self.fate(test, run.at)).state and true.loaded):
                raise Unknown(f"the agent ran {test}, which the kata's test command does not load {self.when(run.at)}")

    def all_passed(self, at: int) -> bool:
        return all(run.made.green for run in self._telling(at)) if self.recorded else self.results(at).green

    def mix(self, tests_at: int, rest_at: int) -> Results:
        """What the tests and their set-up of one snapshot do to the other files of another."""
        tests, rest = self.files(tests_at), self.files(rest_at)
        taken = {path: tests.tree.get(path) for path in {*tests, *rest} if self.role(path) in (Role.TEST, Role.SET_UP)}
        return outcomes(self.evidence, Files(applied(rest.tree, taken), rest.store))

    def fates_of_mix(self, tests_at: int, rest_at: int) -> dict[Test, Fate]:
        return fates_in(self.mix(tests_at, rest_at), self.roll(tests_at))

    def _telling(self, at: int) -> list[Run]:
        if runs := [run for run in self.runs_at(at) if run.made.red or run.made.green]:
            return runs
        raise Unknown(f"the recording does not show what the tests did {self.when(at)}")

    # How evidence names a place

    def where(self, step: int) -> str:
        call = self.steps[step].call
        return f"action {call.number}" if call else "a change outside the agent's actions"

    def when(self, at: int) -> str:
        return f"after {self.where(at - 1)}" if at else "at the start"
