"""A time limit that can be moved."""

import time
from collections.abc import Callable


class Deadline:
    def __init__(self, seconds: float, on_extend: Callable[[float], None] | None = None) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds
        self._on_extend = on_extend

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def extend(self, seconds: float) -> None:
        """Give back time that was not the agent's, such as a wait for a rate-limited service."""
        self._end += seconds
        if self._on_extend:
            self._on_extend(seconds)
