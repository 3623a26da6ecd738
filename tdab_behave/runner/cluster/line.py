"""A module of this package as a process of its own, with a line to the process that started it."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

CLOSED = (EOFError, OSError)
"""What a line raises once its other end has gone."""


class Child:
    """It has its own session, so Ctrl-C does not reach it. It ends when the line is hung up, or its parent dies."""

    def __init__(self, module: str, *arguments: str) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # A team's step may have set a default timeout, and with it a mode in which a line cannot work.
            for end in (self._socket, theirs):
                end.setblocking(True)
            # -P keeps the working folder off the module path: a project may have a file named like a library.
            argv = [sys.executable, "-P", "-m", f"{__package__}.{module}", str(theirs.fileno()), *arguments]
            self.process = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], start_new_session=True
            )
        self.line: Connection[Any, Any] = Connection(os.dup(self._socket.fileno()))

    def hang_up(self) -> None:
        """Safe from any thread. One that is reading or writing is woken."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def end(self, seconds: float) -> None:
        """Hang up, and give it so long to tidy up."""
        self.hang_up()
        try:
            self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._socket.close()


def line_to_parent() -> "Connection[Any, Any]":
    os.set_inheritable(descriptor := int(sys.argv[1]), False)
    return Connection(descriptor)
