"""Watching a run's processes from outside."""

import time
from contextlib import suppress

import psutil


def eventually(condition, seconds=120):
    """The condition's first true value."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never came about"
        time.sleep(0.01)
    return value


def processes_of(project):
    """Every live process that works in the project or in one of its runs' temporary folders."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd().startswith((str(project.path), str(project.temporary))):
                found.append(process)
    return found


def nothing_is_left(project):
    return eventually(lambda: not processes_of(project) and not any(project.temporary.iterdir()), 45)
