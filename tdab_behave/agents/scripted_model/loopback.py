"""An HTTP server on 127.0.0.1, in threads of the process that opens it."""

import json
import os
import socket
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler
from typing import Any


@dataclass(frozen=True)
class Request:
    path: str
    """What follows the server's `url`, without the query."""
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes

    @cached_property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Response:
    body: bytes = b""
    status: int = 200
    content_type: str = "application/json"
    headers: tuple[tuple[str, str], ...] = ()


NOT_FOUND = Response(b"{}", 404)


def as_json(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value).encode(), status)


def as_events(events: Iterable[dict[str, Any]]) -> Response:
    """Server-sent events, each named by its `type` if it has one."""
    named = (
        (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n" for each in events
    )
    return Response("".join(named).encode(), content_type="text/event-stream")


class Loopback:
    """Hands each POST under `url` to `answer`. The path is random, so that no other trial's agent can find it."""

    def __init__(self, answer: Callable[[Request], Response]) -> None:
        self.answer = answer
        self.crash: Exception | None = None
        """The first exception that `answer` raised, for the owner to raise in its own thread."""
        self.prefix = "/" + os.urandom(8).hex()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}{self.prefix}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        # socketserver polls for its end, which would cost every trial up to half a second.
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept(), daemon=True).start()

    def _serve(self, connection: socket.socket, address: Any) -> None:
        with connection, suppress(OSError):
            _Handler(connection, address, self)  # type: ignore[arg-type]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Loopback  # type: ignore[assignment]

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not self.path.startswith(self.server.prefix):
            return self._send(NOT_FOUND)
        path = self.path.removeprefix(self.server.prefix).partition("?")[0]
        try:
            response = self.server.answer(Request(path, {k.lower(): v for k, v in self.headers.items()}, body))
        except Exception as error:
            self.server.crash = self.server.crash or error
            response = as_json({"error": {"message": "The request could not be served."}}, 400)
        return self._send(response)

    def do_GET(self) -> None:
        self._send(NOT_FOUND)

    def do_HEAD(self) -> None:
        self._send(Response())

    def _send(self, response: Response) -> None:
        self.send_response_only(response.status)
        for name, value in (("content-type", response.content_type), *response.headers):
            self.send_header(name, value)
        self.send_header("content-length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal belongs to the run's report."""
