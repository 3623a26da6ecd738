"""Reading the logs that the probes write."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec

from tdab_behave.evidence.suite.results import CaseResult, Failure, LoadError, Results, State, failure_in
from tdab_behave.evidence.suite.roles import Role, role_of
from tdab_behave.workspace.kata import KataSpec

STOPPED = "the test run stopped before its end"
_SET_FOR_HOOKS_ONLY = {"CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"}


class _Line(msgspec.Struct):
    event: str
    variables: frozenset[str] = frozenset()
    complete: bool = False
    file: str = ""
    name: str = ""
    case: str = ""
    line: int | None = None
    state: State = State.SKIPPED
    stage: str = "call"
    error: str | None = None
    raised_in: str = ""

    @property
    def message(self) -> str:
        return (self.error or "").strip().partition("\n")[0].replace("AssertionError: assert ", "assert ")


@dataclass(frozen=True)
class RunLog:
    results: Results
    by_hook: bool
    chosen: frozenset[str]
    """The files whose tests it set out to run, though it may have stopped at a failure before them."""
    elsewhere: frozenset[str]
    """The test files outside the workspace that it took in."""


def parse_log(content: bytes, spec: KataSpec) -> RunLog:
    """Tests outside the workspace are left out, and so is a line that was cut off."""
    lines = []
    for text in content.splitlines():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            lines.append(msgspec.json.decode(text, type=_Line))
    elsewhere = frozenset(line.file for line in lines if line.file.startswith("../"))
    inside = [line for line in lines if line.file not in elsewhere]
    cases = [_case(line, spec) for line in inside if line.event == "case"]
    loads = [line for line in inside if line.event == "load"]
    errors = [LoadError("" if line.file == "." else line.file, _failure(line, spec), line.message) for line in loads]
    results = Results(tuple(cases), tuple(errors), None if any(line.complete for line in lines) else STOPPED)
    chosen = frozenset(line.file for line in inside if line.event == "chosen")
    return RunLog(results, any(line.variables & _SET_FOR_HOOKS_ONLY for line in lines), chosen, elsewhere)


def _case(line: _Line, spec: KataSpec) -> CaseResult:
    failure = _failure(line, spec) if line.state is State.FAILED else None
    return CaseResult(line.file, line.name, line.state, line.case, failure, line.message, line.line)


def _failure(line: _Line, spec: KataSpec) -> Failure:
    """An `assert` in production code, in a fixture or at import is not the test's assertion."""
    failure = failure_in(line.error or "")
    in_source = bool(line.raised_in) and role_of(line.raised_in, spec) is Role.SOURCE
    elsewhere = in_source or line.stage != "call" or line.event == "load"
    return Failure.OTHER if failure is Failure.ASSERTION and elsewhere else failure
