"""Checks on the agent's own test runs."""

from bisect import bisect_right

from tdab_behave.checks.registry import check
from tdab_behave.checks.tdd.findings import KATA_KEYS, actions_of, calls, during, for_each
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.history import History, Run
from tdab_behave.evidence.suite.roles import Role, is_code
from tdab_behave.scoring.verdicts import Verdict, met, unmet
from tdab_behave.workspace.globs import Globs


@check("the agent ran the tests after its last change", needs=KATA_KEYS)
def ran_the_tests_last(evidence: Evidence) -> Verdict:
    """One of its own test runs follows its last change to tests or source."""
    return last_runs(actions_of(evidence))[0]


def last_runs(history: History) -> tuple[Verdict, list[Run]]:
    """The runs that follow the agent's last change to tests or source, with the verdict on whether there is one."""
    tests = Globs(history.evidence.kata.spec.tests)
    changes = (
        (step, path)
        for step in reversed(history.own(Role.TEST, Role.SET_UP, Role.SOURCE))
        for path in reversed(history.changed(step, Role.TEST, Role.SET_UP, Role.SOURCE))
        if history.role(path) is not Role.SET_UP or path in tests or path.endswith("conftest.py")
        if not _left_by_a_run(history, step, path)
    )
    last, path = next(changes, (-1, ""))
    change = f"its last change, to {path} at {history.where(last)}" if path else "changing no test or source"
    history.evidence.transcript.require_complete(only_work=True)
    runs = history.runs[bisect_right(history.runs, last, key=lambda run: run.at) :]
    if not runs:
        before = f"; it last ran them at {during(history.runs[-1])}" if history.runs else ""
        why = f"it ran no tests after {change}{before}" if path else "it ran no tests"
        return unmet(why, at=calls(history, *[last] * bool(path), *history.runs[-1:])), []
    if not (sure := [run for run in runs if run.made.certain and (run.placed or run.at > last + 1)]):
        raise Unknown(
            runs[-1].made.doubt or f"{during(runs[-1])} both changed files and ran tests, in an order that is not known"
        )
    for step in history.steps[sure[-1].at :]:
        if step.doubt:
            raise Unknown(step.doubt)
    return met(f"it ran tests at {during(sure[-1])}, after {change}", at=calls(history, sure[-1])), runs


def _left_by_a_run(history: History, step: int, path: str) -> bool:
    """Tests write snapshots, logs and databases: files that are not code, and that the command does not name."""
    call = history.steps[step].call
    if history.recorded or not call or is_code(path) or path.rpartition("/")[2] in (call.command or ""):
        return False
    return any(run.made.call is call for run in history.runs_at(step))


@check("the agent ran only the tests it changed", needs=KATA_KEYS)
def ran_only_its_own(evidence: Evidence) -> Verdict:
    """It ran tests, and no run took in a test file that it had not changed by then."""
    history = actions_of(evidence)
    if not history.runs:
        evidence.transcript.require_complete(only_work=True)
        return unmet("it ran no tests")
    return for_each(history, history.runs, lambda run: _kept_to_its_own(history, run))


def _kept_to_its_own(history: History, run: Run) -> Verdict:
    files = {path for path in run.made.named_files if history.role(path) is Role.TEST}
    if any(not case.file for case in run.made.results.cases):
        seen = history.seen(run)
        files |= {declared.path for declared, test in history.roll(run.at).items() if test in seen}
    steps = ((path, step) for path in files for step, _ in history.rewrites.get(path, ()))
    changed = {path for path, step in steps if step < run.at and history.steps[step].by_agent}
    if others := sorted(files - changed - {""}):
        history.require_all_seen(until=run.at)
        return unmet(f"{during(run)} ran {', '.join(others)}, which it had not changed", at=calls(history, run))
    if run.made.doubt or not files or "" in files:
        raise Unknown(run.made.doubt or f"the runner did not say which files {during(run)} took in")
    return met(f"{during(run)} ran only {', '.join(sorted(files))}", at=calls(history, run))
