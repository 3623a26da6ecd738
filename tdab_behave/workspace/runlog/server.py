"""Imports pytest once, and forks a run for each request: a line of JSON in, an exit code or `null` out."""

import atexit
import gc
import json
import os
import resource
import select
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module, invalidate_caches
from typing import Any, NoReturn

_LOADED_LATE = ("unittest.mock", "_pytest._argcomplete", "faulthandler", "pdb", "encodings.unicode_escape", "ctypes")


def serve() -> None:
    for name in ("pytest", *import_module("_pytest.config").default_plugins, *_LOADED_LATE):
        with suppress(ImportError):
            import_module(name if name in _LOADED_LATE or name == "pytest" or "." in name else f"_pytest.{name}")
    gc.freeze()
    for line in sys.stdin:
        request = json.loads(line)
        ended, alive = os.pipe()
        if (child := os.fork()) == 0:
            _run(request)
        os.close(alive)
        print(json.dumps(_wait(child, ended, request["seconds"])), flush=True)
        os.close(ended)


def _wait(child: int, ended: int, seconds: float) -> int | None:
    """The pipe closes as the child ends, unless a fork of its own holds it open: hence the polling as well."""
    pid = status = 0
    for _ in range(int(seconds * 20) + 1):
        closed = select.select([ended], [], [], 0.05)[0]
        if closed:
            _end_group(child)
        pid, status = os.waitpid(child, 0 if closed else os.WNOHANG)
        if pid:
            break
    _end_group(child)
    if not pid:
        os.waitpid(child, 0)
    return os.waitstatus_to_exitcode(status) if pid else None


def _end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _run(request: dict[str, Any]) -> NoReturn:
    code = 1
    try:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(request["output"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644), 1)
        os.dup2(1, 2)
        os.chdir(request["folder"])
        invalidate_caches()  # A folder on PYTHONPATH may have been missing, or held other files, at the start.
        os.environ.update(request["env"])
        if request["cpu_seconds"]:
            resource.setrlimit(resource.RLIMIT_CPU, (request["cpu_seconds"], request["cpu_seconds"]))
        if "RUNLOG_LINES" in os.environ:
            import_module(f"{__package__}.notes").trace_lines()
        sys.path[:0] = [request["folder"]] if request["as_module"] else []
        sys.argv = ["pytest", *request["arguments"]]
        code = int(sys.modules["pytest"].main())
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(BaseException):
            atexit._run_exitfuncs()
            sys.stdout.flush()
        os._exit(code)


if __name__ == "__main__":
    serve()
