"""Notes of what code does as it runs, as JSON lines in the file that RUNLOG_NOTES names."""

from __future__ import annotations

import atexit
import json
import os
import sys
import threading
from contextlib import suppress
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

_IS_FUNCTION = 0x2  # CO_NEWLOCALS
_LITERALS = (type(None), bool, int, float, str, bytes, list, tuple, dict, set)
_FOR_TRACING = ("RUNLOG_ROOT", "RUNLOG_LINES", "RUNLOG_NOTES")
_PLACE = os.environ.get("RUNLOG_NOTES", os.devnull)
_values: dict[int, set[str]] = {}


def _note(**fields: object) -> None:
    file = os.open(_PLACE, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    os.write(file, json.dumps(fields).encode() + b"\n")
    os.close(file)


def value(key: int, result: T) -> T:
    """Note the first two values that an expression takes."""
    seen = _values.setdefault(key, set())
    if len(seen) < 2 and (text := repr(result) if type(result) in _LITERALS else "?") not in seen:
        seen.add(text)
        _note(key=key, value=text)
    return result


def trace_lines() -> None:
    """Note each of the project's lines as it first runs, since a child process may be killed.

    One that ran inside a function is negative.
    """
    root, places = os.environ["RUNLOG_ROOT"], {name: os.environ[name] for name in _FOR_TRACING}
    # Taken now, as the tests may replace them.
    file, write = os.open(_PLACE, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644), os.write
    tracers: dict[tuple[str, int], Any] = {}

    def tracer(path: str, sign: int) -> Any:
        if path[:1] == "<" or not os.path.realpath(path).startswith(root + "/") or "site-packages" in path:
            return None
        name, hit = json.dumps(os.path.relpath(os.path.realpath(path), root)), set()

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line" and frame.f_lineno not in hit:
                hit.add(frame.f_lineno)
                with suppress(OSError):
                    write(file, f'{{"file": {name}, "line": {sign * frame.f_lineno}}}\n'.encode())
            return on_line

        return on_line

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        key = frame.f_code.co_filename, -1 if frame.f_code.co_flags & _IS_FUNCTION else 1
        if key not in tracers:
            tracers[key] = tracer(*key)
        return tracers[key]

    def follow_children(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "subprocess.Popen" and isinstance(arguments[3], dict):
            arguments[3].update(places)

    def finish() -> None:
        _note(displaced=sys.gettrace() is not on_call)
        sys.settrace(None)

    atexit.register(finish)
    sys.addaudithook(follow_children)
    threading.settrace(on_call)
    sys.settrace(on_call)
