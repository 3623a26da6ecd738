"""In a large pytest suite, running only the test files that changed, which settles most questions."""

from tdab_behave.evidence.history.fates import Fate, fates_in
from tdab_behave.evidence.history.history import History
from tdab_behave.evidence.history.lineage import Test
from tdab_behave.evidence.suite.outcomes import Plan, execute
from tdab_behave.evidence.suite.roles import named_as_test

LARGE_SUITE_FILES = 20


def glance(history: History, at: int) -> dict[Test, Fate] | None:
    """The fates of the tests in the files that changed. None where the whole suite is to be run."""
    if history.recorded or at in history.known or "unittest" in (history.evidence.kata.spec.test or ""):
        return None
    files, roll = history.files(at), history.lineage.roll(at)
    paths = tuple(sorted({declared.path for declared in roll}))
    if not all(path.endswith(".py") for path in paths) or sum(map(named_as_test, files)) <= LARGE_SUITE_FILES:
        return None
    if not paths:
        return {}
    results = execute(history.evidence, files, Plan(only=paths)).known()
    return None if results.unfinished else fates_in(results, roll)


def passes(history: History, test: Test, at: int) -> bool:
    """For a test in a file that changed."""
    if (fates := glance(history, at)) is not None:
        return fates.get(test, Fate()).passed
    if not (fate := history.fate(test, at)).state and history.has(test, at):
        history.require_finished(at)
    return fate.passed
