"""Processes that review one recording after another. A relay of five processes each would take several times longer."""

import gc
import os
import select
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from tdab_behave.processes import forks
from tdab_behave.processes.deadline import Deadline
from tdab_behave.reading.text import shown
from tdab_behave.runner.audit.review import Claim, Review
from tdab_behave.runner.trials.attempt import broken
from tdab_behave.runner.trials.orders import Ending, Order


def _leave(number: int, frame: Any) -> None:
    raise SystemExit


class _Reviewer:
    """It is sent a trial's number, and answers with a line of JSON."""

    def __init__(self, answer: Callable[[int], bytes]) -> None:
        ours, theirs = (end.detach() for end in socket.socketpair())
        self.line = forks.keep_from_forks(ours)
        self.heard = bytearray()
        self.deadline = Deadline(0)

        def serve() -> None:
            with suppress(ConnectionError), socket.socket(fileno=forks.keep_from_forks(theirs)) as line:
                for number in line.makefile("rb"):
                    line.sendall(answer(int(number)) + b"\n")

        # A collection in the child would write to every object's page, and so copy all of them.
        gc.freeze()
        try:
            self.process = forks.Fork(serve, _leave)
        finally:
            os.close(theirs)

    def end(self) -> str:
        forks.close(self.line)
        return self.process.wait()


class Reviewers:
    """A `Venue` for the trials of one plan."""

    def __init__(self, review: Callable[[Order], Review]) -> None:
        self.claims: dict[int, list[Claim]] = {}
        """By the trial's number."""
        self._review = review
        self._idle: list[_Reviewer] = []
        self._busy: dict[_Reviewer, Order] = {}

    def launch(self, order: Order) -> None:
        plan = order.plan

        def answer(number: int) -> bytes:
            return plan.production.redactor.json(self._review(Order(plan, number, plan.recordings[number - 1])))

        reviewer = self._idle.pop() if self._idle else _Reviewer(answer)
        # A judge keeps the same limit itself, and may be asked twice.
        reviewer.deadline = Deadline(plan.brief.timeout * (3 if plan.castings else 1))
        self._busy[reviewer] = order
        with suppress(ConnectionError):  # If it has died, `endings` says so.
            os.write(reviewer.line, b"%d\n" % order.number)

    def stop(self, order: Order, *, at_once: bool = False) -> None:
        for reviewer, held in self._busy.items():
            if held is order:
                reviewer.process.signal(signal.SIGKILL if at_once else signal.SIGTERM)

    def endings(self, seconds: float) -> list[tuple[Order, Ending]]:
        poll = select.poll()
        for reviewer in self._busy:
            poll.register(reviewer.line, select.POLLIN)
        ready = dict(poll.poll(seconds * 1000))
        ended = []
        for reviewer, order in list(self._busy.items()):
            if ending := self._hear(reviewer, order) if reviewer.line in ready else self._if_late(reviewer, order):
                assert order.recording
                ending.trial.recording = ending.trial.recording or shown(order.recording)
                ended.append((self._busy.pop(reviewer), ending))
        return ended

    def close(self) -> None:
        for reviewer in self._busy:
            reviewer.process.signal(signal.SIGKILL)
        for reviewer in (*self._idle, *self._busy):
            reviewer.end()
        self._idle, self._busy = [], {}

    def _hear(self, reviewer: _Reviewer, order: Order) -> Ending | None:
        chunk = b""
        with suppress(ConnectionError):
            chunk = os.read(reviewer.line, 1 << 16)
        if not chunk:
            return broken(order, f"the process that reviewed it {reviewer.end()}", transient=True)
        reviewer.heard += chunk
        if not chunk.endswith(b"\n"):
            return None
        review = msgspec.json.decode(reviewer.heard, type=Review)
        reviewer.heard.clear()
        self._idle.append(reviewer)
        self.claims[order.number] = review.claims
        return review.ending

    def _if_late(self, reviewer: _Reviewer, order: Order) -> Ending | None:
        if reviewer.deadline.remaining:
            return None
        reviewer.process.signal(signal.SIGKILL)
        reviewer.end()
        return broken(order, f"it was not graded within {reviewer.deadline.seconds:g} s. Raise that with -D timeout=N")
