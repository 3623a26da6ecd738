"""The witness of the agent's own test runs.

The probes that the neutral Python carries write a log for each run into a folder, and ring a FIFO there as the run
starts and ends. A run waits for the answer, so the snapshot is of the very files that it tests. Files and a FIFO work
in sandboxes that forbid sockets.
"""

import os
import re
import threading
from contextlib import suppress
from pathlib import Path

from tdab_behave.evidence.camera import Camera
from tdab_behave.evidence.timeline import Cause, Moment
from tdab_behave.workspace.python import probe_environment
from tdab_behave.workspace.workspace import Workspace

MAX_LOG_BYTES = 50_000_000
_RING = re.compile(rb"([0-9a-f]{16})\.(start|end)")


def read_log(path: Path) -> bytes:
    """What a probe wrote. The folder is the agent's to change, so a link is not followed and a FIFO not waited for."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return file.read(MAX_LOG_BYTES) or b""
    except OSError:
        return b""


class Witness:
    """Takes a snapshot as each test run starts, and attaches the run's log to it."""

    def __init__(self, camera: Camera, workspace: Workspace) -> None:
        self._camera = camera
        self._folder = workspace.tmp / ".runlog"
        self._folder.mkdir(exist_ok=True)
        self.workspace = workspace.with_env(
            probe_environment(workspace.env, workspace.room, workspace.path, self._folder)
        )
        """The workspace to give the agent."""
        self._open: dict[str, Moment] = {}
        (self._folder / "bell").unlink(missing_ok=True)
        os.mkfifo(self._folder / "bell")
        self._bell = os.open(self._folder / "bell", os.O_RDWR)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def close(self) -> None:
        if self._listener.is_alive():
            os.write(self._bell, b"\nclose\n")
            self._listener.join()

    def _listen(self) -> None:
        with open(self._bell, "rb") as bell:
            while (line := bell.readline(100)) != b"close\n":
                if ring := _RING.match(line):
                    self._answer(ring[1].decode(), ring[2].decode())

    def _answer(self, run: str, event: str) -> None:
        if event == "start":
            self._open[run] = self._camera.snap(Cause.TEST_RUN)
        if moment := self._open.get(run):
            moment.witnessed = self._camera.store.put(read_log(self._folder / f"{run}.log"))
        with suppress(OSError):
            if event == "end":
                (self._folder / f"{run}.log").unlink()
            (self._folder / f"{run}.{event}").unlink()
