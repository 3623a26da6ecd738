"""The scripted model: a dialect reads each request, a chooser picks the move, and the dialect words the answer."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from tdab_behave.agents.scripted_model.loopback import NOT_FOUND, Loopback, Request, Response

DUMMY_KEY = "local-key"
"""What a CLI is given as its key. The scripted model takes any."""


@dataclass(frozen=True)
class Use:
    """A call of a tool, by the CLI's own name for it."""

    name: str
    input: dict[str, Any]
    id: str = field(default_factory=lambda: f"call_{os.urandom(12).hex()}")


Move = str | Use
"""Words, which end the turn, or a call."""


@dataclass(frozen=True)
class Query:
    """A request for the model's next move."""

    request: Request
    tools: frozenset[str]
    """The tools on offer. A CLI's requests for its own chores, such as a title, have none."""


class Dialect(Protocol):
    """One API. A module with these two functions will do."""

    def read(self, request: Request) -> Query | Response | None:
        """The query; or the answer, to a request that asks for no move; or None, for an unknown path."""

    def write(self, query: Query, move: Move) -> Response: ...


class ScriptedModel(Loopback):
    """Serves at `url` until it is closed. `choose` is called for one query at a time."""

    def __init__(self, dialect: Dialect, choose: Callable[[Query], Move | Response]) -> None:
        self.requests: list[Request] = []
        """For tests alone. No check may read them, since a live run has none."""
        self._dialect = dialect
        self._choose = choose
        self._lock = threading.Lock()
        super().__init__(self._answer)

    def _answer(self, request: Request) -> Response:
        self.requests.append(request)
        if not isinstance(query := self._dialect.read(request), Query):
            return query or NOT_FOUND
        with self._lock:
            move = self._choose(query)
        return move if isinstance(move, Response) else self._dialect.write(query, move)
