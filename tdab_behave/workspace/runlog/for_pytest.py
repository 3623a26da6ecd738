"""The pytest plugin. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import gc
import os
from collections.abc import Generator
from types import ModuleType
from typing import Any

from pluggy import HookimplMarker

from .log import Log

_around = HookimplMarker("pytest")(hookwrapper=True)
_INTERNAL_ERROR = 3


def attach(config: ModuleType) -> None:
    vars(config)["default_plugins"] += (__name__,)


@_around
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    if log := Log.begin():
        gc.freeze()  # None of the project's code is loaded yet, and pytest walks all objects for garbage as it ends.
    if "RUNLOG_LINES" in os.environ:
        early_config.known_args_namespace.no_cov = True  # pytest-cov would displace the tracer.
    outcome = yield
    if log is None:
        return
    if outcome.excinfo is None:
        early_config.pluginmanager.register(recorder := _Recorder(log))
        early_config.add_cleanup(lambda: log.end(recorder.complete))
        return
    error = outcome.excinfo[1]
    if in_conftest := type(error).__name__ == "ConftestImportFailure":
        log.write("load", file=log.relative(error.path), **log.described(error.__cause__ or error))
    log.end(complete=in_conftest)


class _Recorder:
    def __init__(self, log: Log) -> None:
        self.complete = True
        self._log = log
        self._root = ""
        self._errors: dict[str, dict[str, str]] = {}
        self._states: dict[str, str] = {}
        self._waiting: set[str] = set()

    def pytest_sessionstart(self, session: Any) -> None:
        config, plan = session.config, self._log.plan
        self._root = str(config.rootdir)
        self.complete = False
        if plan is not None:
            config.option.continue_on_collection_errors = not plan["fail_fast"]
            config.option.maxfail = int(plan["fail_fast"])
            config.option.tbstyle = "native"
            config.args[:] = [os.path.join(self._log.root, path) for path in plan["only"]] or config.args

    def pytest_collection_finish(self, session: Any) -> None:
        self.complete = True
        self._waiting = set() if self._only_listing(session.config) else {item.nodeid for item in session.items}
        for file in sorted({test.partition("::")[0] for test in self._waiting}):
            self._log.write("chosen", file=self._file(file))

    @_around
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        if self._only_listing(collector.config):
            return
        if outcome.excinfo:
            if isinstance(stop := outcome.excinfo[1], SystemExit):
                self._log.write("load", file=self._file(collector.nodeid), **self._log.described(stop))
            return
        report, must_run = outcome.get_result(), self._log.plan and self._log.plan["only"]
        if not (report.failed or (report.skipped and must_run)):
            return
        error = report.call.excinfo.value
        while type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__cause__:
            error = error.__cause__
        self._log.write("load", file=self._file(collector.nodeid), **self._log.described(error))

    @_around
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        if call.excinfo and not outcome.excinfo:
            # An attribute of the report also reaches the controlling process of pytest-xdist.
            outcome.get_result().described = self._log.described(call.excinfo.value)

    def pytest_runtest_logreport(self, report: Any) -> None:
        test = report.nodeid
        if report.failed:
            self._states[test] = "failed"
            error = getattr(report, "described", None) or {"error": report.longreprtext.strip()[-300:]}
            self._errors.setdefault(test, {"stage": report.when, **error})
        elif self._states.get(test) != "failed" and (report.skipped or report.when == "call"):
            self._states[test] = report.outcome

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if nodeid in self._states:
            self._waiting.discard(nodeid)
            name, _, case = nodeid.partition("::")[2].partition("[")
            state, error = self._states.pop(nodeid), self._errors.pop(nodeid, {})
            self._log.write("case", file=self._file(nodeid), name=name, case=case[:-1], state=state, **error)

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        stopped_by_a_failure = session.testsfailed > 0 and self._log.plan is None
        handed_to_workers = session.config.pluginmanager.has_plugin("dsession") and exitstatus in (0, 1, 5)
        ran_all = self.complete and not self._waiting and exitstatus != _INTERNAL_ERROR
        self.complete = stopped_by_a_failure or handed_to_workers or ran_all

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self.complete = self.complete and excinfo.typename == "Interrupted"

    def _file(self, nodeid: str) -> str:
        return self._log.relative(os.path.join(self._root, nodeid.partition("::")[0]))

    @staticmethod
    def _only_listing(config: Any) -> bool:
        return any(getattr(config.option, name, False) for name in ("collectonly", "setuponly", "showfixtures"))
