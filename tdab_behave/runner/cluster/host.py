"""What runs inside a Dask worker. A process with threads must not fork, so a deputy does the run's work.

Each function is called through Dask. A session is one run on one worker. None means that its deputy has gone.
"""

import asyncio
import os
import shutil
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from tdab_behave.runner.cluster.line import CLOSED, Child

WITHDRAWN = b""
"""In place of the reply to a ticket that was stopped before it came."""

_TIDYING_SECONDS = 90
_WORKER_ENDING = ("closing", "closed", "failed")

_sessions: dict[str, "_Session"] = {}


class _Session:
    def __init__(self, name: str, worker: Any, lease: float) -> None:
        self.heard = time.monotonic()
        self._name, self._worker, self._lease = name, worker, lease
        self._folder = tempfile.mkdtemp()
        self._deputy = Child("deputy", self._folder, *_key_files(worker.security))
        self._lock = threading.Lock()
        self._awaited: dict[str, Future[bytes | None]] = {}
        self._keys: set[str] = set()
        self._withdrawn: set[str] = set()
        self._open = True

    def ask(self, key: str, message: bytes) -> bytes | None:
        """A key is good once, so a task that Dask computes again starts no second trial."""
        reply: Future[bytes | None] = Future()
        with self._lock:
            if key in self._withdrawn:
                return WITHDRAWN
            if not self._open or key in self._keys:
                return None
            self._keys.add(key)
            self._awaited[key] = reply
            with suppress(*CLOSED):
                self._deputy.line.send((key, message))
        return reply.result()

    def interrupt(self, key: str, message: bytes) -> bool:
        """Answers whether the trial had been started. If not, it never will be."""
        with self._lock:
            if started := key in self._keys:
                with suppress(*CLOSED):
                    self._deputy.line.send((key, message))
            else:
                self._withdrawn.add(key)
        return started

    def listen(self) -> None:
        """Until the deputy ends, the worker closes, or the coordinator has been silent for too long."""
        line = self._deputy.line
        with suppress(*CLOSED):
            while time.monotonic() < self.heard + self._lease and self._worker.status.name not in _WORKER_ENDING:
                if line.poll(0.5):
                    key, reply = line.recv()
                    self._awaited.pop(key).set_result(reply)
        del _sessions[self._name]
        self._deputy.hang_up()
        with self._lock:
            self._open = False
            line.close()
        for reply in self._awaited.values():
            reply.set_result(None)
        self._deputy.end(_TIDYING_SECONDS)
        shutil.rmtree(self._folder, ignore_errors=True)


def _key_files(security: Any) -> list[str]:
    """With one of these, an agent could have the cluster run anything, unconfined. Dask also takes a key as text."""
    roles = (security.get_tls_config_for_role(role) for role in ("client", "scheduler", "worker"))
    keys = (role["key"] or role["cert"] for role in roles)
    return [os.path.realpath(key) for key in keys if key and "\n" not in key]


def engage(session: str, lease: float, dask_worker: Any) -> None:
    _sessions[session] = made = _Session(session, dask_worker, lease)
    threading.Thread(target=made.listen, daemon=True).start()


def renew(session: str) -> bool:
    if found := _sessions.get(session):
        found.heard = time.monotonic()
    return found is not None


def attend(session: str, key: str, message: bytes) -> bytes | None:
    """As a task, it takes up one of the worker's threads for as long as its trial runs."""
    return found.ask(key, message) if (found := _sessions.get(session)) else None


async def ask(session: str, key: str, message: bytes) -> bytes | None:
    return await asyncio.to_thread(attend, session, key, message)


async def interrupt(session: str, key: str, message: bytes) -> bool:
    found = _sessions.get(session)
    return found is None or await asyncio.to_thread(found.interrupt, key, message)
