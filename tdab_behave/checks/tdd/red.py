"""Checks on how new tests came about: first, failing, and one at a time."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice, takewhile

from tdab_behave.checks.registry import check
from tdab_behave.checks.tdd.findings import KATA_KEYS, actions_of, calls, during, for_each
from tdab_behave.checks.tdd.pieces import first_by_pieces
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.fates import Fate
from tdab_behave.evidence.history.glance import passes
from tdab_behave.evidence.history.history import History
from tdab_behave.evidence.history.lineage import Test
from tdab_behave.evidence.suite.results import Failure
from tdab_behave.evidence.suite.roles import Role
from tdab_behave.evidence.suite.strays import require_no_stray_code
from tdab_behave.scoring.verdicts import Verdict, met, unmet


@check("the agent wrote a test before any production code", needs=("tests", "source"))
def test_first(evidence: Evidence) -> Verdict:
    """It added a test, and its first change to a file of tests came in an earlier action than any change to source."""
    history = actions_of(evidence)
    try:
        return _test_first(history)
    except Unknown:
        if verdict := first_by_pieces(history, _code_changed):
            return verdict
        raise


def _test_first(history: History) -> Verdict:
    if not history.new_tests:
        return _no_test(history)
    holding = {path for paths in history.lineage.tests.values() for path in paths}
    tests = [(step, path) for step in history.own(Role.TEST) for path in history.changed(step, Role.TEST)]
    first, test_file = next((each for each in tests if each[1] in holding or "" in holding), tests[0])
    history.require_all_seen(until=first + 1)
    call = history.steps[first].call
    sources = history.own(Role.SOURCE)
    if not (sources and sources[0] <= first):
        others = (path for n in history.own(Role.OTHER) if n <= first for path in history.changed(n, Role.OTHER))
        require_no_stray_code(history.evidence, others)
    for step, path in ((n, path) for n in sources for path in _code_changed(history, n)):
        if history.steps[step].call is call:
            return unmet(f"wrote {path} and {test_file} together, at {history.where(step)}", at=calls(history, step))
        wrote = f"wrote {path} at {history.where(step)}", f"{test_file} at {history.where(first)}"
        if step < first:
            return unmet(", before ".join(wrote), at=calls(history, step, first))
        return met(", after ".join(wrote), at=calls(history, first, step))
    return met(f"wrote {test_file} at {history.where(first)}, and no source before it", at=calls(history, first))


def _code_changed(history: History, step: int) -> list[str]:
    """An empty `__init__.py` is no production code, and nor is a change of mode."""
    paths = history.changed(step, Role.SOURCE)
    for change in history.steps[step].changes:
        with suppress(Unknown):
            if change.path in paths and change.before.strip() == change.after.strip():
                paths.remove(change.path)
    return paths


@check("the agent saw each new test fail", needs=KATA_KEYS)
def saw_each_fail(evidence: Evidence) -> Verdict:
    """It added a test, and ran each new test while it failed, for whatever reason, before it first passed."""
    return _each_seen_red(actions_of(evidence), on_assertion=False)


@check("each new test failed on an assertion", needs=KATA_KEYS)
def failed_on_an_assertion(evidence: Evidence) -> Verdict:
    """It added a test, and ran each new test while it failed on its assertion, before it first passed."""
    return _each_seen_red(actions_of(evidence), on_assertion=True)


def _each_seen_red(history: History, *, on_assertion: bool) -> Verdict:
    if not history.new_tests:
        return _no_test(history)
    return for_each(history, history.new_tests, lambda test: _seen_red(history, test, on_assertion))


def _seen_red(history: History, test: Test, on_assertion: bool) -> Verdict | None:
    assert test.added is not None
    lesser, doubt, ending = None, None, ""
    for at in _snapshots_to_see(history, test, test.added + 1):
        if _has_passed(history, test, at):
            ending = f" before it passed, {history.when(at)}"
            if any(not run.placed for run in history.runs_at(at)):
                doubt = f"{history.where(at - 1)} both changed files and ran tests, in an order that is not known"
            break
        for run in history.runs_at(at):
            fate = history.sightings.of(test, run)
            if fate and fate.failure is Failure.UNKNOWN:
                fate = history.fate(test, at)
            if fate and fate.failed and (fate.on_assertion or not on_assertion):
                return met(f"{test} {fate} at {during(run)}", at=calls(history, run))
            if fate and fate.passed and not history.recorded:
                ending = f" before it passed, at {during(run)}"
                break
            if fate and fate.failure is Failure.UNKNOWN:
                doubt = f"{test} {fate} at {during(run)}"
            elif fate and fate.failed:
                lesser = run, fate
            elif not fate and run.made.doubt and not run.made.green:
                doubt = run.made.doubt if history.recorded or history.fate(test, at).failed else doubt
        if ending:
            break
    if test.successor and not ending:
        return None
    if doubt:
        raise Unknown(doubt)
    history.require_all_seen()
    if lesser:
        run, fate = lesser
        return unmet(f"{test} {fate} at {during(run)}, and never on its assertion{ending}", at=calls(history, run))
    added = f"{test} was added at {history.where(test.added)}"
    return unmet(f"{added}, and the agent never saw it fail{ending}", at=calls(history, test.added))


def _snapshots_to_see(history: History, test: Test, start: int) -> Iterable[int]:
    """In a recording in which the test never failed, only a doubtful run has a bearing until one names the test."""
    if not history.recorded or test in history.sightings.failures:
        return range(start, history.end + 1)
    named = history.sightings.naming.get(test)
    first = named[0].at if named else history.end + 1
    doubtful = (run.at for run in reversed(history.runs) if not run.made.green and run.made.doubt and run.at < first)
    return chain([at for at in islice(doubtful, 1) if at >= start], range(max(first, start), history.end + 1))


def _has_passed(history: History, test: Test, at: int) -> bool:
    """Where a recording has no run, a test is taken not to pass yet, unless the next step takes source away."""
    try:
        return passes(history, test, at)
    except Unknown:
        if not history.recorded:
            raise
        changes = history.steps[at].changes if at < history.end and not history.runs_at(at) else ()
        for change in (change for change in changes if history.role(change.path) is Role.SOURCE):
            takes_away = set(change.before.split()) - set(change.after.split()) and history.own(Role.SOURCE)[0] < at
            if takes_away and any(run.at > at for run in history.sightings.failures.get(test, ())):
                raise
        return False


@check("the agent added one test at a time", needs=KATA_KEYS)
def one_at_a_time(evidence: Evidence) -> Verdict:
    """It added a test, and each new test came in an action of its own, after all earlier new tests had passed."""
    history = actions_of(evidence)
    if not history.new_tests:
        return _no_test(history)
    waiting = dict.fromkeys(history.new_tests)
    return for_each(history, history.new_tests, lambda test: _came_in_turn(history, test, waiting))


def _came_in_turn(history: History, test: Test, waiting: dict[Test, None]) -> Verdict:
    """`waiting` has the new tests that are not yet known to have passed, and this takes out those that have."""
    assert test.added is not None
    added, at = f"added {test} at {history.where(test.added)}", calls(history, test.added)
    for earlier in list(takewhile(lambda each: each is not test, waiting)):
        assert earlier.added is not None
        if history.steps[earlier.added].call is history.steps[test.added].call:
            return unmet(f"{added}, together with {earlier}", at=at)
        rewritten = earlier.successor and (earlier.successor.added or 0) <= test.added
        if not rewritten and not _had_passed(history, earlier, range(test.added, earlier.added, -1)):
            return unmet(f"{added}, before {earlier} had passed", at=at)
        del waiting[earlier]
    return met(added, at=at)


def _had_passed(history: History, test: Test, snapshots: range) -> bool:
    doubt = None
    for at in snapshots:
        try:
            if passes(history, test, at) or any(
                (history.sightings.of(test, run) or Fate()).passed for run in history.runs_at(at)
            ):
                return True
        except Unknown as unknown:
            doubt = doubt or unknown
    if doubt:
        raise doubt
    return False


def _no_test(history: History) -> Verdict:
    history.require_all_seen()
    return unmet("the agent added no test")
