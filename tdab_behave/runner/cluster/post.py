"""One worker, as the courier sees it."""

import asyncio
import os
import pickle
import pkgutil
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import count
from typing import Any

import tdab_behave
from tdab_behave.runner.cluster import host
from tdab_behave.runner.cluster.messages import Answer, Blobs, Briefing, Parcel, Stop, Ticket, Undelivered
from tdab_behave.workspace.store import Store

_BYTES_A_MESSAGE = 16_000_000
_RENEWAL_SECONDS = 2.0


class Lost(Exception):
    """The worker or its deputy has gone, or no longer answers."""


class Post:
    def __init__(self, client: Any, address: str, threads: int, store: Store, patience: float) -> None:
        self.address, self.free = address, threads
        self.lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        """Gives the reason."""
        self._client, self._store, self._patience = client, store, patience
        self._session = os.urandom(8).hex()
        self._questions = count()
        self._collected = 0
        self._renewing: asyncio.Task[None] | None = None

    def lose(self, reason: str) -> None:
        if not self.lost.done():
            self.lost.set_result(reason)

    async def engage(self) -> Answer:
        """Start its deputy."""
        ours = tdab_behave.__version__
        # A function of ours would be looked up in whatever version the worker has.
        asked = self._client.run(pkgutil.resolve_name, "tdab_behave:__version__", **self._only, on_error="return")
        theirs = (await self._unless_lost(asked, self._patience)).get(self.address)
        if not isinstance(theirs, str | ImportError):
            raise Lost(f"it cannot be reached: {theirs}")
        if theirs != ours:
            has = f"tdab-behave {theirs}" if isinstance(theirs, str) else "no tdab-behave"
            return Answer(refusal=f"it has {has}, and this is {ours}. Install the same version there, and restart it.")
        await self._run(host.engage, 2 * self._patience, seconds=self._patience)
        self._renewing = asyncio.create_task(self._renew())
        return Answer()

    async def ask(self, message: object) -> Answer:
        for blobs in self._batches(message.digests) if isinstance(message, Briefing) else ():
            if (answer := await self.ask(blobs)).refusal:
                return answer
        found: Answer = self._read(
            await self._run(host.ask, f"question {next(self._questions)}", pickle.dumps(message))
        )
        return found

    async def attend(self, ticket: Ticket) -> Parcel | Undelivered:
        """The task is tied to this worker: whether a lost trial is run again, and paid for, is not for Dask to say."""
        message = pickle.dumps(replace(ticket, collected=self._collected))
        key = f"trial-{self._session}{ticket.number:08x}"
        task = self._client.submit(host.attend, self._session, str(ticket.number), message, key=key, **self._only)
        try:
            reply = await self._unless_lost(task)
        finally:
            task.release()
        if reply == host.WITHDRAWN:
            return Undelivered(ticket.number, "interrupted", started=False)
        parcel: Parcel = self._read(reply)
        self._collected = max(self._collected, parcel.collected)
        return replace(parcel, worker=self.address)

    async def stop(self, stop: Stop) -> bool:
        """Answers whether its trial had been started."""
        return bool(await self._run(host.interrupt, str(stop.ticket), pickle.dumps(stop)))

    @property
    def _only(self) -> dict[str, list[str]]:
        return {"workers": [self.address]}

    async def _renew(self) -> None:
        try:
            while await self._run(host.renew, seconds=self._patience):
                await asyncio.sleep(min(_RENEWAL_SECONDS, self._patience / 4))
            self.lose("the process that ran its trials has ended")
        except Lost:
            pass

    async def _run(self, function: Callable[..., Any], *arguments: object, seconds: float | None = None) -> Any:
        asked = self._client.run(function, self._session, *arguments, **self._only)
        return (await self._unless_lost(asked, seconds)).get(self.address)

    async def _unless_lost(self, work: Awaitable[Any], seconds: float | None = None) -> Any:
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self.lost], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                self.lose(f"it has not answered for {self._patience:g} s")
            elif task.cancelled() or isinstance(task.exception(), CancelledError):
                self.lose("the scheduler has gone")
            elif task.exception():
                self.lose(repr(task.exception()))
            else:
                return task.result()
        finally:
            task.cancel()
        raise Lost(self.lost.result())

    def _read(self, reply: bytes | None) -> Any:
        if reply is None:
            self.lose("the process that ran its trials has ended")
            raise Lost(self.lost.result())
        return pickle.loads(reply)

    def _batches(self, digests: tuple[str, ...]) -> Iterator[Blobs]:
        batch: dict[str, bytes] = {}
        size = 0
        for position, digest in enumerate(digests, 1):
            batch[digest] = self._store.get(digest)
            size += len(batch[digest])
            if size >= _BYTES_A_MESSAGE or position == len(digests):
                yield Blobs(batch)
                batch, size = {}, 0
