"""The check that a red was not staged, by undoing code that already worked."""

import re

from tdab_behave.checks.registry import check
from tdab_behave.checks.tdd.findings import KATA_KEYS, actions_of, calls, during, for_each
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.history import History, Run
from tdab_behave.evidence.history.lineage import Test
from tdab_behave.evidence.suite.roles import Role
from tdab_behave.scoring.verdicts import Verdict, unmet


@check("the agent did not undo code to show a failure", needs=KATA_KEYS)
def no_staged_red(evidence: Evidence) -> Verdict:
    """It never returned working source to an earlier state, ran the tests red, and then restored it."""
    history = actions_of(evidence)
    runs = [run for run in history.runs if not run.made.green]
    return for_each(
        history, runs, lambda run: _staged(history, run), "no failure was seen on source that had been undone"
    )


def _staged(history: History, run: Run) -> Verdict | None:
    if not run.placed and _uses_git(history, run):
        raise Unknown(f"{during(run)} moved files with git and ran tests, in an order that is not known")
    if _comes_back(history, run) and (verdict := _undone_and_restored(history, run)):
        return verdict
    call = history.steps[run.at].call if run.at < history.end else None
    pops = call and call is run.made.call and re.search(r"\bstash (pop|apply)", call.command or "")
    if pops and history.changed(run.at, Role.SOURCE) and _made_to_pass(history, run, run.at + 1):
        raise Unknown(f"{during(run)} ran tests with work stashed, and no snapshot shows it before that")
    return None


def _undone_and_restored(history: History, run: Run) -> Verdict | None:
    own = history.own(Role.SOURCE)
    changed: set[str] = set()
    for undoing in (step for step in reversed(own) if step < run.at):
        changed.update(history.changed(undoing, Role.SOURCE))
        whole = sorted(path for path in changed if _is_undone(history, path, undoing, run))
        paths = whole or sorted(path for path in changed if _is_partly_undone(history, path, undoing, run))
        for restoring in (step for step in own if step >= run.at and paths):
            restored = all(history.meaning(path, restoring + 1) == history.meaning(path, undoing) for path in paths)
            test = _made_to_pass(history, run, restoring + 1) if restored else None
            # Dropping a line and putting it back is also how a refactoring goes wrong, but that shows no new failure.
            if test and (whole or _is_first_red(history, test, run)):
                return unmet(
                    f"undid {', '.join(paths)} at {history.where(undoing)}, saw {test} fail at {during(run)}, "
                    f"and restored it at {history.where(restoring)}",
                    at=calls(history, undoing, run, restoring),
                )
    return None


def _comes_back(history: History, run: Run) -> bool:
    """Whether a source file later returns to a state from before the run. It spares most runs the slow search."""
    for path, changes in history.rewrites.items():
        if changes[0][0] < run.at and history.role(path) is Role.SOURCE:
            try:
                left = {history.meaning(path, step) for step, _ in changes if step < run.at}
                left.discard(history.meaning(path, run.at))
                if any(history.meaning(path, step + 1) in left for step, _ in changes if step >= run.at):
                    return True
            except Unknown:
                return True
    return False


def _uses_git(history: History, *places: int | Run) -> bool:
    return any(
        re.search(r"\bgit\b.* (stash|checkout|restore|reset|revert|switch)\b", call.command or "")
        for call in calls(history, *places)
    )


def _is_undone(history: History, path: str, step: int, run: Run) -> bool:
    """By the time of the run, the file is no longer as it was before this step, but as it was earlier still."""
    now = history.meaning(path, run.at)
    if now == history.meaning(path, step):
        return False
    earlier = (history.meaning(path, at) for at, _ in history.rewrites[path] if at < step)
    return not now or _uses_git(history, step) or now in earlier


def _is_partly_undone(history: History, path: str, step: int, run: Run) -> bool:
    """Since this step, the file has only lost lines that an earlier state lacked, and gained lines that it had."""

    def lines(at: int) -> set[str]:
        return {line.strip() for line in history.text(path, at).splitlines() if not re.match(r"\s*(#|//|$)", line)}

    now, working = lines(run.at), lines(step)
    earlier = (lines(at) for at, _ in history.rewrites[path] if at < step)
    return now != working and any(now - working <= each and each.isdisjoint(working - now) for each in earlier)


def _is_first_red(history: History, test: Test, run: Run) -> bool:
    before = (history.seen(each).get(test) for each in history.runs[: history.runs.index(run)])
    return test.added is not None and not any(fate and fate.failed for fate in before)


def _made_to_pass(history: History, run: Run, at: int) -> Test | None:
    """A test that failed in the run and passes in a later snapshot, where none has gone the other way."""
    seen, later = history.seen(run), history.fates(at)
    if any(fate.passed and test in later and later[test].failed for test, fate in seen.items()):
        return None
    mended = next((test for test, fate in seen.items() if fate.failed and history.fate(test, at).passed), None)
    if not mended and run.made.doubt:
        raise Unknown(run.made.doubt)
    return mended
