"""The agent's own test runs: what a probe logged, or failing that, what the runner printed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from tdab_behave.errors import Unknown
from tdab_behave.evidence.changes import Change, changes_between
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.recorded.runs import may_hide_a_run
from tdab_behave.evidence.suite import invocations
from tdab_behave.evidence.suite.languages import Language, languages_of
from tdab_behave.evidence.suite.logs import RunLog, parse_log
from tdab_behave.evidence.suite.outcomes import outcomes
from tdab_behave.evidence.suite.printed import Printed, read_output
from tdab_behave.evidence.suite.results import Results
from tdab_behave.evidence.suite.roles import Role, role_of
from tdab_behave.evidence.timeline import Cause
from tdab_behave.transcripts.events import Call, Tool
from tdab_behave.transcripts.transcript import Signal
from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.store import Files

_MAY_RUN_PROGRAMS = (Tool.SHELL, Tool.SUBAGENT, Tool.MCP, Tool.OTHER)
_NOT_FOUND = (126, 127)


@dataclass(frozen=True)
class AgentRun:
    call: Call | None
    """None for an agent that reports no calls."""
    moment: int | None
    """Its place in the timeline's moments; None in a recording."""
    files: Files | None
    """The files that it tested, if that is known."""
    results: Results
    """The tests that it is known to have taken in."""
    red: bool = False
    green: bool = False
    """Neither this nor `red` holds where the outcome is not known."""
    doubt: str | None = None
    """Why it may have taken in more than `results` lists."""
    certain: bool = True
    """False if it may have been no test run at all."""
    named_files: frozenset[str] = frozenset()
    """The test files that it is known to have taken in, which output may name without naming their tests."""


def agent_runs(evidence: Evidence) -> list[AgentRun]:
    """In order. A run that a hook started is not the agent's, and one that took in no test is no run."""
    runs: list[AgentRun] = evidence.derived(_agent_runs)
    return runs


def _agent_runs(evidence: Evidence) -> list[AgentRun]:
    if evidence.dossier.timeline is None:
        found = (
            _unseen(call, None, None) if call.command is None else _unlogged(evidence, call, None, None)
            for call in evidence.transcript.calls
        )
        return [run for run in found if run]
    if Signal.CALLS not in evidence.transcript.signals and not _has_probe(evidence):
        raise Unknown(f"this {evidence.transcript.agent} agent gives no tool calls, and the kata's runner has no probe")
    return list(_on_the_timeline(evidence))


def _unseen(call: Call, moment: int | None, files: Files | None) -> AgentRun | None:
    if call.exit_code in _NOT_FOUND or not may_hide_a_run(call):
        return None
    doubt = f"{_place(call)} ran `{(call.command or call.name)[:60]}`, which may have run tests unseen"
    return AgentRun(call, moment, files, Results(), doubt=doubt, certain=False)


def _has_probe(evidence: Evidence) -> bool:
    return not evidence.kata.spec.junit and Language.OTHER not in languages_of(evidence.kata)


def _on_the_timeline(evidence: Evidence) -> Iterator[AgentRun]:
    gives_calls = Signal.CALLS in evidence.transcript.signals
    calls = {call.id: call for call in evidence.transcript.calls} if gives_calls else {}
    under_way: dict[str, Files] = {}
    logged: set[str] = set()
    for index, (moment, before, files) in enumerate(evidence.snapshots()):
        if moment.cause is Cause.BEFORE and moment.call:
            under_way[moment.call] = files
        elif moment.witnessed:
            log = parse_log(evidence.scratch.store.get(moment.witnessed), evidence.kata.spec)
            starters = [calls[each] for each in under_way if each in calls and calls[each].tool in _MAY_RUN_PROGRAMS]
            call = max(reversed(starters), key=_likelihood, default=None)
            if log.by_hook or (gives_calls and call is None):
                continue
            logged.add(call.id if call else "")
            if run := _logged(call, index, files, log.results, log.chosen) or _on_a_copy(call, index, files, log):
                yield run
        elif moment.cause in (Cause.AFTER, Cause.END):
            for ended in [moment.call] if moment.call and moment.cause is Cause.AFTER else list(under_way):
                changes = changes_between(under_way.pop(ended, before), files)
                steady = all(role_of(change.path, evidence.kata.spec) is Role.OTHER for change in changes)
                if ended not in calls or ended in logged:
                    continue
                tested = files if steady else None
                run = _reported(evidence, calls[ended], index, tested, changes)
                if run := run or _unlogged(evidence, calls[ended], index, tested):
                    yield run


def _likelihood(call: Call) -> tuple[bool, bool]:
    """Of several actions under way at once, which is the one that started a run."""
    return invocations.starts_tests(call.command or ""), call.command is not None


def _logged(
    call: Call | None, moment: int, files: Files, results: Results, chosen: frozenset[str] = frozenset()
) -> AgentRun | None:
    named = frozenset(results.files)
    run = AgentRun(call, moment, files, results, results.red, results.green, named_files=named | chosen)
    if not results.unfinished:
        return run if named or results.cases or results.red else None
    printed = read_output(call.result) if call else None
    if printed and printed.empty and not results.red:
        return None
    return replace(run, doubt=f"{_place(call)}: {results.unfinished}", certain=bool(named))


def _on_a_copy(call: Call | None, moment: int, files: Files, log: RunLog) -> AgentRun | None:
    if not any(other.endswith(f"/{path}") for other in log.elsewhere for path in files):
        return None
    doubt = f"{_place(call)} ran tests on a copy of the workspace, which may have held other code"
    return AgentRun(call, moment, None, Results(), doubt=doubt, certain=False)


def _reported(evidence: Evidence, call: Call, moment: int, files: Files | None, made: list[Change]) -> AgentRun | None:
    """The run that the JUnit reports tell of, if a command wrote some without naming them."""
    spec, line = evidence.kata.spec, call.command or ""
    written = [each for each in made if spec.junit and each.path in Globs([spec.junit]) and each.verb != "deleted"]
    if not written or not invocations.could_run_tests(line) or any(each.path in line for each in written):
        return None
    from tdab_behave.evidence.suite.junit import read_junit

    results = read_junit({each.path: each.new.content(each.path) for each in written}, written[0].new, spec)
    run = AgentRun(call, moment, files, results, results.red, results.green, named_files=frozenset(results.files))
    return run if results.cases or results.red else None


def _unlogged(evidence: Evidence, call: Call, moment: int | None, files: Files | None) -> AgentRun | None:
    line = call.command
    if line is None or call.refused or not invocations.could_run_tests(line, files):
        return None
    as_the_kata = invocations.surely_runs(line, evidence.kata.spec.test or "")
    printed = None if invocations.may_quote_results(line) else read_output(call.result)
    if printed is None and (call.exit_code in _NOT_FOUND or not (as_the_kata or invocations.starts_tests(line))):
        return _unseen(call, moment, files) if moment is None or not _has_probe(evidence) else None
    if printed and printed.empty:
        return None
    unread = AgentRun(call, moment, files, Results(), certain=False)
    if moment is not None and _has_probe(evidence) and not (printed and invocations.names_a_runner(line)):
        # A real run would have been logged, unless it was cut off from its environment or left to the background.
        if not printed and call.exit_code is not None and invocations.would_be_logged(line, files or {}):
            return None
        return replace(unread, doubt=f"{_place(call)} looks like a test run, but no runner reported one")
    if files is not None and (whole := _whole_suite(evidence, files, printed, as_the_kata)):
        return _logged(call, moment or 0, files, whole)
    if printed is None:
        return replace(unread, doubt=f"{_place(call)} looks like a test run, but its output shows no results")
    doubt = None if printed.whole else f"the output of {_place(call)} does not name every test that ran"
    named = printed.files | printed.results.files
    red, green = printed.red, printed.green
    if printed.counts is None and not (red or green) and invocations.ends_with_a_runner(line):
        red, green = call.exit_code == 1, call.exit_code == 0
    return AgentRun(call, moment, files, printed.results, red, green, doubt, named_files=named)


def _whole_suite(evidence: Evidence, files: Files, printed: Printed | None, as_the_kata: bool) -> Results | None:
    """The true outcomes, if the run took in all tests: it was the kata's own command, or has the same totals."""
    if as_the_kata or (printed and printed.counts):
        with suppress(Unknown):
            results = outcomes(evidence, files)
            if as_the_kata or (printed and printed.counts == Counter(case.state for case in results.cases)):
                return results
    return None


def _place(call: Call | None) -> str:
    return f"action {call.number}" if call else "a run of the agent's"
