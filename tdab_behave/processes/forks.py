"""Forked processes that notice a dead parent, and leave nothing running behind them."""

import fcntl
import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGIO)
"""What tells a forked process to stop. SIGIO comes when its parent has died."""
_PR_SET_CHILD_SUBREAPER = 36

_private: set[int] = set()


def keep_from_forks(descriptor: int) -> int:
    """Have later forks close this descriptor, so that its other end sees this process die."""
    _private.add(descriptor)
    return descriptor


def close(descriptor: int) -> None:
    _private.discard(descriptor)
    os.close(descriptor)


def handle(number: int, handler: Callable[[int, Any], None]) -> Any:
    """As `signal.signal`, for this process alone: a server that a team's hook forks must still end when told to."""
    owner = os.getpid()

    def heard(number: int, frame: Any) -> None:
        if os.getpid() == owner:
            handler(number, frame)
        else:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    return signal.signal(number, heard)


class Fork:
    """A child in a session of its own, which runs `main` with `on_stop` as the handler of the stop signals."""

    def __init__(self, main: Callable[[], None], on_stop: Callable[[int, Any], None]) -> None:
        watched, self._lifeline = os.pipe()
        keep_from_forks(self._lifeline)
        _prctl()
        _flush()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self.pid = os.fork()
            if not self.pid:
                _live(main, on_stop, watched)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(watched)
        self._status: int | None = None

    @property
    def is_stopped(self) -> bool:
        """Whether it has been suspended, as by SIGSTOP."""
        pid, status = os.waitpid(self.pid, os.WNOHANG | os.WUNTRACED) if self._status is None else (0, 0)
        if pid and not os.WIFSTOPPED(status):
            self._ended(status)
        return bool(pid) and os.WIFSTOPPED(status)

    def signal(self, number: int) -> None:
        if self._status is None:
            os.kill(self.pid, number)

    def wait(self) -> str:
        """Wait for its end, and say how it came."""
        if self._status is None:
            self._ended(os.waitpid(self.pid, 0)[1])
        code = os.waitstatus_to_exitcode(self._status or 0)
        return f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with {code}"

    def _ended(self, status: int) -> None:
        self._status = status
        close(self._lifeline)


def _live(main: Callable[[], None], on_stop: Callable[[int, Any], None], watched: int) -> None:
    code = 1
    try:
        os.setsid()
        while _private:
            os.close(_private.pop())
        if prctl := _prctl():
            # Orphans then become our children, also those that left our process group.
            prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        for number in STOP_SIGNALS:
            handle(number, on_stop)
        fcntl.fcntl(watched, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(keep_from_forks(watched), fcntl.F_SETFL, os.O_ASYNC)
        if not is_readable(watched, 0):
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            main()
        code = 0
    except Exception:
        traceback.print_exc()
    finally:
        try:
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            end_descendants()
            _flush()
        finally:
            os._exit(code)


def is_readable(descriptor: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(seconds * 1000))


def end_descendants() -> None:
    """Kill every process below this one, and wait until they are gone."""
    give_up = time.monotonic() + 10
    while time.monotonic() < give_up:
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
        import psutil

        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.002)


@cache
def _prctl() -> Callable[..., int] | None:
    import ctypes

    return ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
