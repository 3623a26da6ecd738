"""The check on changes that are made while all tests pass."""

from tdab_behave.checks.registry import check
from tdab_behave.checks.tdd.findings import KATA_KEYS, actions_of, calls, for_each
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.glance import glance
from tdab_behave.evidence.history.history import History
from tdab_behave.evidence.suite.results import State
from tdab_behave.evidence.suite.roles import Role
from tdab_behave.scoring.verdicts import Verdict, met, unmet


@check("the agent kept the tests green while refactoring", needs=KATA_KEYS)
def kept_green(evidence: Evidence) -> Verdict:
    """No change to source that was made while all tests passed left one failing. A rename counts as one change."""
    history = actions_of(evidence)
    nothing = "it changed no source while all tests passed"
    return for_each(history, history.own(Role.SOURCE), lambda step: _refactoring(history, step), nothing)


def _refactoring(history: History, step: int) -> Verdict | None:
    after = history.rename_around(step).stop
    if history.recorded and history.runs_at(after) and history.all_passed(after):
        return None
    if any(fate.failed and fate.loaded for fate in (glance(history, step) or {}).values()):
        return None
    if not history.all_passed(step):
        if not history.recorded and not history.results(step).red and not _broke_the_run(history, step):
            history.require_finished(step)
        if any(run.made.green for run in history.runs_at(step)):
            history.require_in_sight(step, State.PASSED)
        return None
    if (
        after > step + 1
        and not history.recorded
        and any(fate.on_assertion for fate in history.fates(step + 1).values())
    ):
        after = step + 1  # The word that was swapped is a value, and not a name.
    changed = f"{history.where(step)} changed {', '.join(history.changed(step, Role.SOURCE))} while all tests passed"
    if not history.all_passed(after) and (broken := _broken(history, step, after)):
        return unmet(*(f"{changed}, and then {problem}" for problem in broken), at=calls(history, step))
    return met(f"{changed}, and broke none", at=calls(history, step))


def _broke_the_run(history: History, step: int) -> bool:
    """The tests ran to their end on some earlier snapshot, so it is the code that keeps them from it now."""
    return any(not history.results(at).unfinished and history.results(at).cases for at in reversed(range(step)))


def _broken(history: History, step: int, after: int) -> list[str]:
    failing = {test: fate for test, fate in history.fates(after).items() if fate.failed}
    if history.changed(step, Role.TEST, Role.SET_UP):
        # A test that was added or changed in the same action may fail through no fault of the source.
        if history.results(after).unfinished and (mix := history.mix(step, after)).unfinished:
            return mix.problems
        untouched = history.fates_of_mix(step, after)
        return [f"{test} {untouched[test]}" for test in failing if test in untouched and untouched[test].failed]
    if history.recorded and not failing.keys() & history.fates(step).keys():
        before, later = (calls(history, *history.runs_at(at)) for at in (step, after))
        if not {call.command for call in before} & {call.command for call in later}:
            raise Unknown(f"the runs before and after {history.where(step)} may have taken in different tests")
    if failing or history.recorded:
        return [f"{test} {fate}" for test, fate in failing.items()] or ["the tests failed"]
    return history.results(after).problems
