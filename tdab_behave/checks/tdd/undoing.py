"""The check that a red was not staged, by undoing code that already worked."""

import re
import shlex
from bisect import bisect_left
from functools import cache, lru_cache

from tdab_behave.checks.registry import check
from tdab_behave.checks.tdd.findings import KATA_KEYS, actions_of, calls, during, for_each
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.history import History, Run
from tdab_behave.evidence.history.lineage import Test
from tdab_behave.evidence.suite.invocations import starts_tests
from tdab_behave.evidence.suite.roles import Role
from tdab_behave.scoring.verdicts import Verdict, unmet
from tdab_behave.transcripts.shell import effects_of


@check("the agent did not undo code to show a failure", needs=KATA_KEYS)
def no_staged_red(evidence: Evidence) -> Verdict:
    """It never returned working source to an earlier state, ran the tests red, and then restored it."""
    history = actions_of(evidence)
    runs = [run for run in history.runs if not run.made.green]
    suspects = _coming_back(history, [run.at for run in runs])
    nothing = "no failure was seen on source that had been undone"
    return for_each(history, runs, lambda run: _staged(history, run, suspects.get(run.at, set())), nothing)


def _staged(history: History, run: Run, suspects: set[str]) -> Verdict | None:
    if not run.placed and _uses_git(history, run):
        raise Unknown(f"{during(run)} moved files with git and ran tests, in an order that is not known")
    if any(_may_be_undone(history, path, run) for path in suspects) and (verdict := _undone_and_restored(history, run)):
        return verdict
    call = history.steps[run.at].call if run.at < history.end else None
    pops = call and call is run.made.call and re.search(r"\bstash (pop|apply)", call.command or "")
    paths = history.changed(run.at, Role.SOURCE) if pops else []
    if not (call and paths and (test := _made_to_pass(history, run, run.at + 1))):
        return None
    if not (run.placed and _only_stashes_and_tests(call.command or "")):
        raise Unknown(f"{during(run)} ran tests with work stashed, and no snapshot shows it before that")
    return unmet(f"{during(run)} stashed {', '.join(paths)}, saw {test} fail, and restored it", at=[call])


def _only_stashes_and_tests(line: str) -> bool:
    """From a `git stash` on it writes nothing else, so what comes after the run is what was there before."""
    stashing = re.search(r"\bgit stash\b(?! (pop|apply))(?s:.*)", line)
    effects = effects_of(stashing[0] if stashing else "")
    changers = (shlex.join(each.words) for each in effects.unseen_changers)
    idle = all(each.startswith("git stash") or starts_tests(each) for each in changers)
    return bool(stashing) and idle and not effects.writes


def _undone_and_restored(history: History, run: Run) -> Verdict | None:
    own = history.own(Role.SOURCE)
    is_undone = cache(lambda path, step: _is_undone(history, path, step, run))
    is_partly_undone = cache(lambda path, step: _is_partly_undone(history, path, step, run))
    changed: dict[str, int] = {}
    tried = set()
    for undoing in (step for step in reversed(own) if step < run.at):
        changed |= dict.fromkeys(history.changed(undoing, Role.SOURCE), undoing)
        by_git = _uses_git(history, undoing)
        whole = sorted(path for path, step in changed.items() if is_undone(path, undoing if by_git else step))
        paths = whole or sorted(path for path, step in changed.items() if is_partly_undone(path, step))
        if not paths or (attempt := (bool(whole), *((path, changed[path]) for path in paths))) in tried:
            continue
        tried.add(attempt)
        for restoring in (step for step in own if step >= run.at):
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


def _coming_back(history: History, reds: list[int]) -> dict[int, set[str]]:
    """For each of these snapshots, the source files that later return to a state from before it, or may.

    This and `_may_be_undone` spare most runs the slow search.
    """
    found: dict[int, set[str]] = {}
    for path, changes in history.rewrites.items():
        if history.role(path) is not Role.SOURCE:
            continue
        starts = [0, *(step + 1 for step, _ in changes)]
        # Parsing is slow too, and needed only if a run falls between two of its changes.
        read = history.meaning if bisect_left(reds, starts[1]) < bisect_left(reds, starts[-1]) else history.text
        latest: dict[int | str, int] = {}
        spans = []
        try:
            for version, at in enumerate(starts):
                spans.append((starts[latest.get(code := read(path, at), version - 1) + 1], at))
                latest[code] = version
        except Unknown:
            spans = [(starts[1], history.end + 1)]
        for away, back in spans:
            for at in reds[bisect_left(reds, away) : bisect_left(reds, back)]:
                found.setdefault(at, set()).add(path)
    return found


def _may_be_undone(history: History, path: str, run: Run) -> bool:
    steps = [step for step, _ in history.rewrites[path] if step < run.at]
    try:
        return any(test(history, path, step, run) for test in (_is_undone, _is_partly_undone) for step in steps)
    except Unknown:
        return True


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

    def lines(at: int) -> frozenset[str]:
        return _code_lines(history.text(path, at))

    now, working = lines(run.at), lines(step)
    earlier = (lines(at) for at, _ in history.rewrites[path] if at < step)
    return now != working and any(now - working <= each and each.isdisjoint(working - now) for each in earlier)


@lru_cache(maxsize=256)
def _code_lines(text: str) -> frozenset[str]:
    return frozenset(line for line in map(str.strip, text.splitlines()) if line and not line.startswith(("#", "//")))


def _is_first_red(history: History, test: Test, run: Run) -> bool:
    return test.added is not None and history.sightings.failures[test][0] is run


def _made_to_pass(history: History, run: Run, at: int) -> Test | None:
    """A test that failed in the run and passes in a later snapshot, where none has gone the other way."""
    seen, later = history.seen(run), history.fates(at)
    if any(fate.passed and test in later and later[test].failed for test, fate in seen.items()):
        return None
    mended = next((test for test, fate in seen.items() if fate.failed and history.fate(test, at).passed), None)
    if not mended and run.made.doubt:
        raise Unknown(run.made.doubt)
    return mended
