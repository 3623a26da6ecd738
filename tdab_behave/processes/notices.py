"""Telling the user something from any of a run's processes."""

import os
from contextlib import suppress


def announce(text: str) -> None:
    """Write to standard error, past behave's capture of output. A terminal that has gone away is no error."""
    with suppress(OSError):
        os.write(2, f"{text}\n".encode(errors="replace"))
