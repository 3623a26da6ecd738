"""What a run of tests found, whichever runner ran them."""

import re
from enum import StrEnum

from msgspec import Struct


class State(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    """Also an expected failure, and a test marked as still to do."""


class Failure(StrEnum):
    ASSERTION = "an assertion"
    IMPORT = "an import error"
    NAME = "a name error"
    SYNTAX = "a syntax error"
    OTHER = "an error"
    UNKNOWN = "a cause that the runner did not give"


_SIGNS = {
    Failure.ASSERTION: r"AssertionError|AssertionFailed|ComparisonFailure|ERR_ASSERTION|^assert\b|\bexpect\("
    r"|^Failed: (?!Timeout|async def)|Assert\.\w+\(?\)? [Ff]ail"
    r"|^Error: (Snapshot .* mismatched|expected (any )?number of assertion|promise re\w+ .* instead of re)",
    Failure.IMPORT: r"ImportError|ModuleNotFoundError|MODULE_NOT_FOUND|Cannot find (module|package)"
    r"|Failed to (load|resolve) (url|import)|(SyntaxError: )?(The requested module|Named export)",
    Failure.NAME: r"NameError|UnboundLocalError|ReferenceError|AttributeError: (module|type object)|undefined: "
    r"|cannot find symbol|(TypeError: .*)?is not a (function|constructor)",
    Failure.SYNTAX: r"SyntaxError|IndentationError|TabError|syntax error|PARSE_ERROR|Parse failure|invalid JS syntax",
    Failure.OTHER: r"\w(Error|Exception)\b|^panic: ",
}


def failure_in(text: str) -> Failure:
    """The kind of failure that an error tells of. The earliest sign counts, as a message may quote any other."""
    found = [(match.start(), kind) for kind, sign in _SIGNS.items() if (match := re.search(sign, text, re.MULTILINE))]
    if not found:
        return Failure.OTHER if text.strip() else Failure.UNKNOWN
    return min(found, key=lambda each: each[0])[1]


class CaseResult(Struct, frozen=True, omit_defaults=True):
    """One case of one test."""

    file: str
    """Relative to the workspace; empty where the runner does not say."""
    name: str
    """Without parameters. Classes and `describe` blocks come first, joined by `::`."""
    state: State
    case: str = ""
    """The parameters. Jest and Vitest put them in the name, so there the cases of one test share a `line`."""
    failure: Failure | None = None
    message: str = ""
    line: int | None = None

    def __str__(self) -> str:
        return "::".join(filter(None, (self.file, self.name))) + (f"[{self.case}]" if self.case else "")


class LoadError(Struct, frozen=True, omit_defaults=True):
    """A file that could not be imported or compiled, so that none of its tests ran."""

    file: str
    """A test file; or a conftest.py, a folder or nothing, where the error stopped more than one."""
    failure: Failure
    message: str = ""

    def stops(self, file: str) -> bool:
        folder = self.file.removesuffix("conftest.py").rstrip("/")
        return not folder or file == folder or file.startswith(f"{folder}/")


class Results(Struct, frozen=True, omit_defaults=True):
    cases: tuple[CaseResult, ...] = ()
    load_errors: tuple[LoadError, ...] = ()
    unfinished: str | None = None
    """Why tests may be missing: the runner hung, crashed or was made to exit."""

    def having(self, state: State) -> list[CaseResult]:
        return [case for case in self.cases if case.state is state]

    @property
    def files(self) -> set[str]:
        """The test files that the run took in, as far as they are named."""
        return ({case.file for case in self.cases} | {error.file for error in self.load_errors}) - {""}

    @property
    def red(self) -> bool:
        return bool(self.load_errors or self.having(State.FAILED))

    @property
    def green(self) -> bool:
        """The run finished, at least one test passed, and nothing failed."""
        return bool(self.having(State.PASSED)) and not self.red and not self.unfinished

    @property
    def problems(self) -> list[str]:
        """Why it is not green, in sentences."""
        lines = [f"{error.file or 'the tests'} did not load: {error.message}" for error in self.load_errors]
        lines += [f"{case} failed: {case.message}".removesuffix(": ") for case in self.having(State.FAILED)]
        lines += [self.unfinished] if self.unfinished else []
        return lines or ([] if self.green else ["every test was skipped" if self.cases else "no test ran"])
