"""Seeing that a run's temporary folders are removed, however the run ends."""

import os
import signal
from contextlib import suppress

from tdab_behave.processes.forks import STOP_SIGNALS
from tdab_behave.workspace.scratch import Scratch

_MAKE_PYTHON, _REMOVE = b"p", b"r"


class Janitor:
    """A process that removes the folders when it is told to or, if this one is killed, once all of its forks have gone.

    If `trials` are to come, it makes the neutral Python while they are being planned.
    """

    def __init__(self, scratch: Scratch, *, trials: bool = False) -> None:
        self._scratch, self._trials = scratch, trials

    def __enter__(self) -> Scratch:
        watched, self._bell = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                self._serve(watched)
            finally:
                os._exit(0)
        os.close(watched)
        try:
            self._scratch.create()  # Only now, or a kill in between would leave the folders behind.
            self._ring(_MAKE_PYTHON * self._trials)
        except BaseException:
            self.__exit__()
            raise
        return self._scratch

    def begin(self) -> None:
        """Nothing needs the folders any more, so they can go while this process does other work."""
        self._ring(_REMOVE)

    def __exit__(self, *problem: object) -> None:
        self.begin()
        with suppress(ChildProcessError):
            os.waitpid(self._pid, 0)
        self._scratch.remove()  # The janitor may have been killed.
        os.close(self._bell)

    def _ring(self, order: bytes) -> None:
        with suppress(BrokenPipeError):
            os.write(self._bell, order)

    def _serve(self, watched: int) -> None:
        os.setsid()
        os.close(self._bell)
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        while os.read(watched, 1) == _MAKE_PYTHON:
            with suppress(Exception):  # The first trial that needs it will try again, and say what is wrong.
                self._scratch.provide_python()
        self._scratch.remove()
