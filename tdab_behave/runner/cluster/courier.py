"""The Dask client. It has a process of its own, which keeps its threads and logging away from the team's code."""

import asyncio
import logging
import os
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from tdab_behave.errors import Refusal
from tdab_behave.processes.notices import announce
from tdab_behave.runner.cluster.connecting import connected, patience, workers_of
from tdab_behave.runner.cluster.line import CLOSED, line_to_parent
from tdab_behave.runner.cluster.messages import Answer, Briefing, Dismissal, Opening, Stop, Ticket, Undelivered
from tdab_behave.runner.cluster.post import Lost, Post
from tdab_behave.workspace.store import Store

_WATCH_SECONDS = 0.5
_LAST_SECONDS = 3.0
"""How long a trial that is told to stop at once is waited for, and the workers after the coordinator has gone."""


class Courier:
    def __init__(self, address: str, store: Store) -> None:
        self._address, self._store = address, store
        self._line, self._outbox = line_to_parent(), ThreadPoolExecutor(1)
        self._client: Any = None
        self._posts: dict[str, Post] = {}
        """Those that have heard every briefing."""
        self._newcomers: dict[str, Post] = {}
        self._turned_away: set[str] = set()
        self._log: list[tuple[Opening | Briefing, Answer]] = []
        self._log_lock = asyncio.Lock()
        self._waiting: dict[int, Ticket] = {}
        self._running: dict[int, tuple[Post, asyncio.Task[None]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._inbox: asyncio.Queue[object] = asyncio.Queue()
        self._deserted = False
        """There has been no worker for too long."""

    async def serve(self) -> None:
        threading.Thread(target=self._listen, args=[asyncio.get_running_loop()], daemon=True).start()
        while (message := await self._inbox.get()) is not None:
            if isinstance(message, Ticket):
                self._waiting[message.number] = message
                self._hand_out()
            elif isinstance(message, Stop):
                self._start(self._stop(message))
            elif isinstance(message, Opening | Briefing | Dismissal):
                self._start(self._answer(message))
        with suppress(TimeoutError):
            await asyncio.wait_for(self._dismiss(), _LAST_SECONDS)

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(*CLOSED):
            while True:
                loop.call_soon_threadsafe(self._inbox.put_nowait, self._line.recv())
        loop.call_soon_threadsafe(self._inbox.put_nowait, None)

    def _send(self, message: object) -> None:
        """The coordinator may be busy with a hook, and the workers' leases must be renewed meanwhile."""
        self._outbox.submit(self._line.send, message)

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        """The coordinator would wait for ever for what a broken task owed it."""
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            traceback.print_exception(error)
            self._inbox.put_nowait(None)

    async def _answer(self, message: Opening | Briefing | Dismissal) -> None:
        try:
            if isinstance(message, Dismissal):
                self._send(await self._dismiss())
            else:
                self._send(await (self._open(message) if isinstance(message, Opening) else self._brief(message)))
        except Refusal as refusal:
            self._send(Answer(refusal=str(refusal)))

    async def _open(self, opening: Opening) -> Answer:
        self._client, workers = await connected(self._address)
        self._posts = {address: self._post(address, threads) for address, threads in workers.items()}
        self._start(self._watch())
        await self._agreed({post: post.engage() for post in self._posts.values()}, "version")
        await self._brief(opening)
        room = sum(post.free for post in self._posts.values())
        return Answer(f"{len(self._posts)} worker{'s' * (len(self._posts) > 1)}, with room for {room} at once")

    def _post(self, address: str, threads: int) -> Post:
        return Post(self._client, address, threads, self._store, patience())

    async def _brief(self, message: Opening | Briefing) -> Answer:
        async with self._log_lock:
            answer = await self._agreed({post: post.ask(message) for post in self._posts.values()}, _subject(message))
            self._log.append((message, answer))
        return answer

    async def _agreed(self, asked: dict[Post, Coroutine[Any, Any, Answer]], subject: str) -> Answer:
        replies = dict(zip(asked, await asyncio.gather(*asked.values(), return_exceptions=True), strict=True))
        answers = {reply: post for post, reply in replies.items() if isinstance(reply, Answer)}
        for answer, post in answers.items():
            if answer.refusal:
                raise Refusal(f"the worker {post.address}: {answer.refusal}")
        if len(answers) > 1:
            found = "; ".join(f"{post.address} has {answer.value}" for answer, post in answers.items())
            raise Refusal(f"the workers differ in {subject}, so their trials could not be counted together: {found}.")
        if not answers:
            reasons = "".join(f" {post.address}: {reply}." for post, reply in replies.items())
            raise Refusal(f"the cluster has lost all of its workers.{reasons}")
        return next(iter(answers))

    async def _watch(self) -> None:
        """Notice workers as they leave and join."""
        last_staffed = time.monotonic()
        while True:
            workers = await workers_of(self._client)
            for address, post in (self._posts | self._newcomers).items():
                if address not in workers:
                    post.lose("it has left the cluster")
                if post.lost.done() and address in self._posts:
                    del self._posts[address]
                    announce(f"The worker {address} was lost: {post.lost.result()}. Its trials are run again.")
            self._turned_away &= workers.keys()
            for address in workers.keys() - {*self._posts, *self._newcomers, *self._turned_away} if self._log else ():
                self._newcomers[address] = self._post(address, workers[address])
                self._start(self._admit(self._newcomers[address]))
            if self._posts or self._newcomers:
                last_staffed = time.monotonic()
            self._deserted = time.monotonic() > last_staffed + patience()
            self._hand_out()
            await asyncio.sleep(_WATCH_SECONDS)

    async def _admit(self, post: Post) -> None:
        """It hears all that the others have heard, and must answer as they did."""
        try:
            if refusal := (await post.engage()).refusal:
                raise Refusal(refusal)
            heard = await self._catch_up(post, 0)
            async with self._log_lock:
                await self._catch_up(post, heard)
                self._posts[post.address] = post
        except (Refusal, Lost) as problem:
            self._turned_away.add(post.address)
            announce(f"The worker {post.address} gets no trials: {problem}")
            post.lose("it was turned away")
        finally:
            del self._newcomers[post.address]

    async def _catch_up(self, post: Post, heard: int) -> int:
        for message, theirs in (missed := self._log[heard:]):
            if (answer := await post.ask(message)) != theirs:
                raise Refusal(answer.refusal or f"{_subject(message)} is {answer.value} there, not {theirs.value}.")
        return heard + len(missed)

    def _hand_out(self) -> None:
        for number in list(self._waiting):
            working = (post for post in self._posts.values() if not post.lost.done())
            if (post := max(working, key=lambda each: each.free, default=None)) and post.free:
                post.free -= 1
                self._running[number] = (post, task := self._start(self._deliver(post, self._waiting.pop(number))))
                task.add_done_callback(lambda _, freed=post: self._free(freed))  # type: ignore[misc]
            elif self._deserted:
                del self._waiting[number]
                self._send(Undelivered(number, "the cluster has no worker left", started=False, hopeless=True))

    def _free(self, post: Post) -> None:
        post.free += 1
        self._hand_out()

    async def _deliver(self, post: Post, ticket: Ticket) -> None:
        try:
            self._send(await post.attend(ticket))
        except Lost as lost:
            self._send(Undelivered(ticket.number, f"the worker {post.address} was lost: {lost}"))
        del self._running[ticket.number]

    async def _stop(self, stop: Stop) -> None:
        if stop.ticket in self._waiting:
            del self._waiting[stop.ticket]
            self._send(Undelivered(stop.ticket, "interrupted", started=False))
        elif stop.ticket in self._running:
            post, delivery = self._running[stop.ticket]
            started = True
            with suppress(Lost, TimeoutError):
                async with asyncio.timeout(_LAST_SECONDS if stop.at_once else None):
                    if started := await post.stop(stop):
                        await asyncio.wait([delivery])
            if (stop.at_once or not started) and stop.ticket in self._running:
                del self._running[stop.ticket]
                delivery.cancel()
                self._send(Undelivered(stop.ticket, "interrupted", started))

    async def _dismiss(self) -> Answer:
        """Gives what went wrong in the hooks that the deputies run last."""
        posts = [*self._posts.values(), *self._newcomers.values()]
        self._log.clear()
        replies = await asyncio.gather(*(post.ask(Dismissal()) for post in posts), return_exceptions=True)
        self._posts.clear()
        troubles = [
            f"the worker {post.address}: {reply.refusal}"
            for post, reply in zip(posts, replies, strict=True)
            if isinstance(reply, Answer) and reply.refusal
        ]
        return Answer(refusal="\n".join(troubles) or None)


def _subject(message: Opening | Briefing) -> str:
    return message.subject if isinstance(message, Briefing) else "their set-up"


async def _main() -> None:
    await Courier(sys.argv[2], Store(Path(sys.argv[3]))).serve()
    os._exit(0)  # To close a client whose scheduler has gone would take as long as its timeout.


if __name__ == "__main__":
    logging.disable()
    warnings.simplefilter("ignore")
    asyncio.run(_main())
