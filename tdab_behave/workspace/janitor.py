"""Seeing that a run's temporary folders are removed, however the run ends."""

import os
import signal
from contextlib import suppress

from tdab_behave.processes.forks import STOP_SIGNALS
from tdab_behave.workspace.scratch import Scratch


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
        return self._scratch

    def begin(self) -> None:
        """Nothing needs the folders any more, so they can go while this process does other work."""
        with suppress(BrokenPipeError):
            os.write(self._bell, b".")

    def __exit__(self, *problem: object) -> None:
        self.begin()
        with suppress(ChildProcessError):
            os.waitpid(self._pid, 0)
        self._scratch.remove()  # The janitor may have been killed.
        os.close(self._bell)

    def _serve(self, watched: int) -> None:
        os.setsid()
        os.close(self._bell)
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        if self._trials:
            with suppress(Exception):  # The first trial that needs it will try again, and say what is wrong.
                self._scratch.provide_python()
        os.read(watched, 1)
        self._scratch.remove()
