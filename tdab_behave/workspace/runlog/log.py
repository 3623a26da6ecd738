"""The log of one run."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from traceback import walk_tb
from types import TracebackType
from typing import Any

_PATIENCE_SECONDS = 30
_LONGEST_ERROR = 500
_FIXTURES = ("setUp", "asyncSetUp", "tearDown", "asyncTearDown")


class Log:
    def __init__(self, folder: str) -> None:
        self.plan: dict[str, Any] | None = json.loads(os.environ.get("RUNLOG_PLAN", "null"))
        self.root = os.environ["RUNLOG_ROOT"]
        self._folder, self._name = folder, os.urandom(8).hex()
        self._file = os.open(f"{folder}/{self._name}.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        self.write("start", variables=[name for name in os.environ if name.endswith("_PROJECT_DIR")])
        self._ring("start")

    @classmethod
    def begin(cls) -> Log | None:
        """None where runs are not logged. That includes a run that another one starts."""
        if "RUNLOG_DIR" in os.environ:
            with suppress(OSError, KeyError):
                return cls(os.environ.pop("RUNLOG_DIR"))
        return None

    def write(self, event: str, **fields: object) -> None:
        with suppress(OSError):
            os.write(self._file, json.dumps({"event": event, **fields}).encode() + b"\n")

    def end(self, complete: bool) -> None:
        self.write("end", complete=complete)
        os.close(self._file)
        self._ring("end")
        os.environ["RUNLOG_DIR"] = self._folder

    def relative(self, path: object) -> str:
        return os.path.relpath(str(path), self.root)

    def files_in(self, traceback: TracebackType | None) -> Iterator[str]:
        """The project's own files that an exception passed through, outermost first."""
        while traceback:
            path = traceback.tb_frame.f_code.co_filename
            if not path.startswith("<") and "site-packages" not in path and not self.relative(path).startswith(".."):
                yield self.relative(path)
            traceback = traceback.tb_next

    def described(self, error: BaseException) -> dict[str, str]:
        kind = "AssertionError" if isinstance(error, AssertionError) else type(error).__name__
        text = kind
        with suppress(Exception):
            text = f"{kind}: {error}".replace(f"{self.root}/", "")[:_LONGEST_ERROR]
        found = {"error": text, "raised_in": ["", *self.files_in(error.__traceback__)][-1]}
        in_fixture = any(frame.f_code.co_name.startswith(_FIXTURES) for frame, _ in walk_tb(error.__traceback__))
        return {**found, "stage": "setup"} if in_fixture else found

    def _ring(self, event: str) -> None:
        """Tell whoever listens at the FIFO, and wait until they remove the ticket."""
        ticket = f"{self._folder}/{self._name}.{event}"
        with suppress(OSError):
            bell = os.open(f"{self._folder}/bell", os.O_WRONLY | os.O_NONBLOCK)
            os.close(os.open(ticket, os.O_WRONLY | os.O_CREAT, 0o644))
            os.write(bell, f"{self._name}.{event}\n".encode())
            os.close(bell)
            for _ in range(_PATIENCE_SECONDS * 1000):
                if not os.path.exists(ticket):
                    break
                time.sleep(0.001)
