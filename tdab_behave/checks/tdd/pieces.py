"""Which came first, where the tests cannot be listed: a recording shows only pieces, or no runner names them."""

from collections.abc import Callable

from tdab_behave.checks.tdd.findings import calls
from tdab_behave.evidence.history.history import History
from tdab_behave.evidence.recorded.texts import RecordedChange
from tdab_behave.evidence.suite.roles import Role
from tdab_behave.scoring.verdicts import Verdict, met, unmet


def first_by_pieces(history: History, code_changed: Callable[[History, int], list[str]]) -> Verdict | None:
    """None unless the first change to a test or to source settles it, with nothing unseen before."""
    for number, step in enumerate(history.steps):
        tests, source = history.changed(number, Role.TEST), code_changed(history, number)
        if step.doubt or (tests and source):
            return None
        if source:
            wrote = f"wrote {source[0]} at {history.where(number)}, before any test"
            return unmet(wrote, at=calls(history, number))
        if tests:
            alone = sum(other.call is step.call for other in history.steps) == 1
            gains, overall = _gains(history, [number]), _gains(history, history.own(Role.TEST))
            # A test that is lost elsewhere may only have been moved.
            if not (alone and gains and overall):
                return None
            wrote = f"added a test to {tests[0]} at {history.where(number)}, and no source before it"
            return met(wrote, at=calls(history, number))
    return None


def _gains(history: History, steps: list[int]) -> bool:
    changes = (change for step in steps for change in history.steps[step].changes)
    counts = [
        change.tests_gained
        for change in changes
        if isinstance(change, RecordedChange) and history.role(change.path) is Role.TEST
    ]
    return None not in counts and sum(filter(None, counts)) > 0
