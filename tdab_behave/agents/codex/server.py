"""Talking to `codex app-server`, which speaks JSON-RPC on its standard input and output."""

import json
import os
from collections.abc import Callable, Generator
from pathlib import Path

from tdab_behave.agents.headless.base import Json
from tdab_behave.errors import Fault

Requests = Generator[tuple[str, Json], Json, None]
"""Yields each request's method and parameters, and is sent its result."""


class AppServer:
    """The server reads a FIFO, since what we have to say depends on what it answers."""

    def __init__(self, folder: Path, requests: Requests, answer: Callable[[str, Json], Json | None]) -> None:
        self._fifo = folder / os.urandom(4).hex()
        os.mkfifo(self._fifo, 0o600)
        self._input = os.fdopen(os.open(self._fifo, os.O_RDWR), "wb")
        self._requests, self._answer = requests, answer
        self._ask(*next(requests))

    def launcher(self) -> tuple[str, ...]:
        """What to put in front of the server's command line."""
        return ("sh", "-c", 'exec "$@" <"$0"', str(self._fifo))

    def hear(self, message: Json) -> None:
        """Take a message that has an id: the result of our request, or a request of the server's."""
        # The server has it open now, and its agent must not be able to write to it.
        self._fifo.unlink(missing_ok=True)
        if "method" in message:
            result = self._answer(message["method"], message.get("params") or {})
            unknown = {"error": {"code": -32601, "message": "Not supported."}}
            self._send({"id": message["id"], **(unknown if result is None else {"result": result})})
        elif "error" in message:
            raise Fault(f"codex refused {message['id']}: {message['error'].get('message')}")
        else:
            try:
                self._ask(*self._requests.send(message["result"]))
            except StopIteration:
                return

    def close(self) -> None:
        """The server saves its session and exits."""
        self._fifo.unlink(missing_ok=True)
        self._input.close()

    def _ask(self, method: str, parameters: Json) -> None:
        self._send({"id": method, "method": method, "params": parameters})

    def _send(self, message: Json) -> None:
        if not self._input.closed:
            self._input.write(json.dumps(message).encode() + b"\n")
            self._input.flush()
