"""Progress while trials run: one line that is redrawn on a terminal, and a plain line now and then elsewhere."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from tdab_behave.processes.notices import announce
from tdab_behave.records.results import ScenarioRecord, TrialRecord
from tdab_behave.report.plain import plain
from tdab_behave.scoring.verdicts import Result

_REDRAW_SECONDS = 0.1
_LINE_SECONDS = 2.0
_HEARTBEAT_SECONDS = 30.0


def _word_for(trial: TrialRecord) -> str:
    return "undecided" if trial.recording and trial.result is Result.DOUBT else trial.verdict


class Progress:
    def __init__(self) -> None:
        self._redraws = os.isatty(2) and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")
        self._began = self._last = time.monotonic()
        self._drawn = False

    def update(
        self, arms: Sequence[ScenarioRecord], running: int, done: int, of: int, ended: TrialRecord | None
    ) -> None:
        """`arms` are the records of the scenario that is being waited for."""
        now = time.monotonic()
        pause = _REDRAW_SECONDS if self._redraws else _LINE_SECONDS if ended else _HEARTBEAT_SECONDS
        if now - self._last < pause or any(arm.agent and arm.agent.type == "human" for arm in arms):
            return
        self._last = now
        counts = Counter(_word_for(trial) for arm in arms for trial in arm.trials)
        facts = ", ".join([*(f"{count} {verdict}" for verdict, count in counts.items()), f"{running} running"])
        line = plain(f"[{min(done + 1, of)}/{of}, {now - self._began:.0f} s] {facts}: {arms[0].name}")
        if self._redraws:
            self._draw(line[: shutil.get_terminal_size().columns - 1])
        else:
            announce(line)

    def clear(self) -> None:
        if self._drawn:
            self._draw("")

    def _draw(self, line: str) -> None:
        self._drawn = bool(line)
        with suppress(OSError):
            os.write(2, f"\r\x1b[K{line}".encode(errors="replace"))
