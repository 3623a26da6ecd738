"""Trials on this machine: a fork for each."""

import gc
import linecache
import os
import select
import signal
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

import behave.model
import msgspec

from tdab_behave.processes import forks
from tdab_behave.records.folder import RunFolder
from tdab_behave.runner.trials.attempt import Attempt, broken
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.stage.director import strike
from tdab_behave.workspace.workspace import Workspace


class Venue(Protocol):
    """Where trials run."""

    def launch(self, order: Order) -> None: ...

    def stop(self, order: Order, *, at_once: bool = False) -> None:
        """Interrupt it. Its ending still comes, after its Finally steps unless `at_once`."""

    def endings(self, seconds: float) -> list[tuple[Order, Ending]]:
        """Wait up to so long for trials to end."""

    def close(self) -> None: ...


@dataclass
class _Running:
    order: Order
    process: forks.Fork
    workspace: Workspace
    answer: bytearray = field(default_factory=bytearray)


class Forks:
    def __init__(self, runner: Any, folder: RunFolder, seed: int) -> None:
        self._runner, self._folder, self._seed = runner, folder, seed
        # behave's context reads the source of whoever sets an attribute, which each trial would do anew.
        linecache.getlines(behave.model.__file__)
        self._running: dict[int, _Running] = {}
        self._pipes = select.poll()
        self._unborn: list[tuple[Order, Ending]] = []

    def launch(self, order: Order) -> None:
        production = order.plan.production
        workspace = Workspace.allot(production.scratch)
        attempt = Attempt(self._runner, order, workspace, self._folder, self._seed)

        def direct() -> None:
            forks.keep_from_forks(writer)
            try:
                answer = production.redactor.json(attempt.run())
            finally:
                strike(production, workspace)
            with suppress(BrokenPipeError), open(writer, "wb") as pipe:
                pipe.write(answer)

        # A collection in the child would write to every object's page, and so copy all of them.
        gc.freeze()
        reader, writer = os.pipe()
        forks.keep_from_forks(reader)
        try:
            self._running[reader] = _Running(order, forks.Fork(direct, attempt.on_stop), workspace)
            self._pipes.register(reader, select.POLLIN)
        except OSError as error:
            forks.close(reader)
            self._unborn.append(
                (order, broken(order, f"no process could be started: {error.strerror}", transient=True))
            )
        finally:
            os.close(writer)

    def stop(self, order: Order, *, at_once: bool = False) -> None:
        for running in self._running.values():
            if running.order is order:
                running.process.signal(signal.SIGKILL if at_once else signal.SIGTERM)

    def endings(self, seconds: float) -> list[tuple[Order, Ending]]:
        ended, self._unborn = self._unborn, []
        ready = self._pipes.poll(0 if ended else seconds * 1000)
        for reader, _ in ready:
            if chunk := os.read(reader, 1 << 20):
                self._running[reader].answer += chunk
            else:
                ended.append(self._collect(reader))
        for running in () if ready else self._running.values():
            if running.process.is_stopped:
                running.process.signal(signal.SIGCONT)
        return ended

    def close(self) -> None:
        for running in self._running.values():
            running.process.signal(signal.SIGTERM)
        while self._running:
            self.endings(1)

    def _collect(self, reader: int) -> tuple[Order, Ending]:
        running = self._running.pop(reader)
        self._pipes.unregister(reader)
        forks.close(reader)
        end = running.process.wait()
        try:
            return running.order, msgspec.json.decode(running.answer, type=Ending)
        except msgspec.DecodeError:
            order, workspace = running.order, running.workspace
            strike(order.plan.production, workspace)
            # It may have died between writing its trial down and saying so.
            written = self._folder.finished_trials(order.plan.record.id, workspace.room.name)
            kept = next((Ending(trial) for trial in written if not trial.fault), None)
            return order, kept or broken(order, f"the director {end}", transient=True)
