"""Notes of what code does as it runs, as JSON lines in the file that RUNLOG_NOTES names."""

from __future__ import annotations

import atexit
import json
import os
import sys
import threading
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

_IS_FUNCTION = 0x2  # CO_NEWLOCALS
_LITERALS = (type(None), bool, int, float, str, bytes, list, tuple, dict, set)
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
    """Note, at exit, the project's lines that ran. One that ran inside a function is negative."""
    root = os.environ["RUNLOG_ROOT"]
    lines: dict[str, set[int] | None] = {}

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        path = frame.f_code.co_filename
        if path not in lines:
            inside = path[:1] != "<" and os.path.realpath(path).startswith(root + "/") and "site-packages" not in path
            lines[path] = set() if inside else None
        if (hit := lines[path]) is None:
            return None
        sign = -1 if frame.f_code.co_flags & _IS_FUNCTION else 1

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                hit.add(sign * frame.f_lineno)
            return on_line

        return on_line

    def finish() -> None:
        displaced = sys.gettrace() is not on_call
        sys.settrace(None)
        hits = [(os.path.relpath(os.path.realpath(path), root), sorted(hit)) for path, hit in lines.items() if hit]
        _note(lines=hits, displaced=displaced)

    atexit.register(finish)
    threading.settrace(on_call)
    sys.settrace(on_call)
