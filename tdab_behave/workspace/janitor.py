"""Seeing that a run's temporary folders are removed, however the run ends."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tdab_behave.processes.forks import STOP_SIGNALS
from tdab_behave.workspace.scratch import Scratch


@contextmanager
def tidied(scratch: Scratch) -> Iterator[Scratch]:
    """Remove the folders at the end. If this process is killed, a janitor does so once all of its forks have gone.

    Having nothing else to do, the janitor makes the neutral Python while the run is being planned.
    """
    watched, held = os.pipe()
    if not (janitor := os.fork()):
        try:
            os.setsid()
            os.close(held)
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            with suppress(Exception):  # The first trial that needs it will try again, and say what is wrong.
                scratch.provide_python()
            os.read(watched, 1)
            scratch.remove()
        finally:
            os._exit(0)
    os.close(watched)
    try:
        yield scratch
    finally:
        scratch.remove()
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(janitor, signal.SIGKILL)
            os.waitpid(janitor, 0)
        scratch.remove()  # What the janitor was still making.
        os.close(held)
