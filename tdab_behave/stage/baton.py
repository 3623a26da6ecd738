"""The baton: a file that holds a cue or its reply, and is named after whoever holds it.

It moves by atomic rename, and a doorbell, one end of a socket pair, wakes its new holder.
"""

import os
import pickle
import struct
import time
from pathlib import Path
from typing import Any

DIRECTOR = "director"
_RING = struct.Struct("d")


class Baton:
    def __init__(self, folder: Path, holder: str) -> None:
        """The baton, as one party handles it."""
        self._folder, self._holder = folder, holder

    def pass_to(self, holder: str, content: object, doorbell: int) -> None:
        mine = f"{self._folder}/baton.{self._holder}"
        # Not truncated, which makes ext4 write a file to disk as it is closed. Pickle reads no further than it wrote.
        with open(os.open(mine, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            pickle.dump(content, file)
        os.rename(mine, f"{self._folder}/baton.{holder}")
        ring(doorbell)

    def read(self) -> Any:
        with open(f"{self._folder}/baton.{self._holder}", "rb") as file:
            return pickle.load(file)

    def take_from(self, holder: str) -> None:
        """Take it back from a holder that is dead."""
        for file in self._folder.glob(f"baton.{holder}"):
            file.rename(self._folder / f"baton.{self._holder}")


def ring(doorbell: int, more_seconds: float = 0.0) -> None:
    """Say that the baton has come or, with `more_seconds`, that its holder needs that much longer."""
    os.write(doorbell, _RING.pack(more_seconds))


def answer(doorbell: int) -> float | None:
    """Wait for a ring, and give its `more_seconds`; None if the other party has gone."""
    try:
        data = os.read(doorbell, _RING.size)
    except ConnectionResetError:
        return None
    return float(_RING.unpack(data)[0]) if data else None


class BatonLog:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self.lines: list[str] = []

    @property
    def now(self) -> float:
        """Seconds since the trial began."""
        return round(time.monotonic() - self._began, 6)

    def note(self, giver: str, taker: str, about: str) -> float:
        now = self.now
        self.lines.append(f"{now:10.4f}  {giver} -> {taker}  {about}\n")
        return now
