"""The adapter for unittest, whichever runner drives its suites."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from .log import Log

_STATES = {
    "addSuccess": "passed", "addFailure": "failed", "addError": "failed", "addSubTest": "failed",
    "addUnexpectedSuccess": "failed", "addSkip": "skipped", "addExpectedFailure": "skipped",
}  # fmt: skip


def attach(main: ModuleType) -> None:
    suite = sys.modules["unittest.suite"].TestSuite
    create, run = main.TestProgram.createTests, suite.run
    begun: list[Log | None] = []

    def create_tests(program: Any, *arguments: Any, **options: Any) -> None:
        log = Log.begin()
        try:
            create(program, *arguments, **options)
        except BaseException as error:
            if log:
                # An error that came by no file of the project's is about the arguments: a folder that is missing.
                file = next(log.files_in(error.__traceback__), None) or getattr(error, "filename", None)
                if (failed := isinstance(error, Exception)) and file:
                    log.write("load", file=log.relative(file), **log.described(error))
                log.end(complete=failed)
            raise
        begun.append(log)

    def run_suite(tests: Any, result: Any, debug: bool = False) -> Any:
        log = begun.pop() if begun else Log.begin()
        if log is None:
            return run(tests, result, debug)
        recorder = _Recorder(log, list(_flattened(tests)), result)
        try:
            return run(tests, result, debug)
        finally:
            recorder.end()

    main.TestProgram.createTests, suite.run = create_tests, run_suite


def _flattened(suite: Any) -> Iterator[Any]:
    for each in suite:
        yield from _flattened(each) if hasattr(each, "countTestCases") and hasattr(each, "__iter__") else [each]


def _file_of(test: Any) -> str:
    return getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""


class _Recorder:
    def __init__(self, log: Log, tests: list[Any], result: Any) -> None:
        self._log, self._tests, self._result = log, tests, result
        self._seen: set[int] = set()
        for file in sorted({_file_of(test) for test in tests} - {""}):
            log.write("chosen", file=log.relative(file))
        if log.plan is not None:
            result.failfast = log.plan["fail_fast"]
        for method, state in _STATES.items():
            if hasattr(result, method):
                setattr(result, method, self._listening(getattr(result, method), state))

    def end(self) -> None:
        for method in _STATES:
            vars(self._result).pop(method, None)
        stopped_by_a_failure = self._result.shouldStop and not self._result.wasSuccessful()
        self._log.end(complete=stopped_by_a_failure or all(id(test) in self._seen for test in self._tests))

    def _listening(self, add: Callable[..., Any], state: str) -> Callable[..., Any]:
        def listen(test: Any, *details: Any) -> Any:
            error = details[-1][1] if details and isinstance(details[-1], tuple) else None
            if len(details) < 2 or error:
                case = details[0]._subDescription().strip("[]") if len(details) == 2 else ""
                self._record(getattr(test, "test_case", test), case, state, error if state == "failed" else None)
            return add(test, *details)

        return listen

    def _record(self, test: Any, case: str, state: str, error: BaseException | None) -> None:
        log = self._log
        self._seen.add(id(test))
        if type(test).__name__ == "_FailedTest":
            self._record_load(str(error))
        elif holder := re.fullmatch(r"(?:setUp|tearDown)\w+ \((.+)\)", getattr(test, "description", "")):
            for each in self._tests:
                if each.id().startswith(holder[1] + "."):
                    self._record(each, "", state, error)
        elif file := _file_of(test):
            name = f"{type(test).__qualname__.replace('.', '::')}::{test._testMethodName}"
            details = log.described(error) if error else {}
            log.write("case", file=log.relative(file), name=name, case=case, state=state, **details)

    def _record_load(self, text: str) -> None:
        """The loader keeps only the text of the traceback. One with no file of the project's is a mistyped name."""
        files = [self._log.relative(path) for path in re.findall(r'^  File "([^<"]+)"', text, re.MULTILINE)]
        if own := [file for file in files if not file.startswith("..") and "site-packages" not in file]:
            self._log.write("load", file=own[0], error=text.strip().splitlines()[-1])
