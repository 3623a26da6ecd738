"""A worker's own process for one run: it loads the project as behave would, and forks a process for each trial."""

import os
import pickle
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from behave.configuration import Configuration

from tdab_behave.errors import Fault, Refusal
from tdab_behave.processes.forks import keep_from_forks
from tdab_behave.records.drift import differences
from tdab_behave.records.redaction import Redactor
from tdab_behave.records.results import Fingerprint
from tdab_behave.runner.cluster.errands import Consign, Inspect, Load, Place
from tdab_behave.runner.cluster.line import CLOSED, line_to_parent
from tdab_behave.runner.cluster.messages import Answer, Blobs, Briefing, Dismissal, Opening, Stop, Ticket
from tdab_behave.runner.cluster.outbox import Outbox
from tdab_behave.runner.cluster.packing import mirrored, unpacked
from tdab_behave.runner.cluster.scopes import Scopes
from tdab_behave.runner.planning.plan import Plan, Planner
from tdab_behave.runner.runner import Runner
from tdab_behave.runner.trials.attempt import broken
from tdab_behave.runner.trials.forked import Forks
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.stage.production import Production
from tdab_behave.workspace.janitor import Janitor
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import Scanner, remove
from tdab_behave.workspace.store import Tree

_TICK_SECONDS = 0.02


class _Loader(Runner):
    """The coordinator has found the project's folders already."""

    def __init__(self, load: Load, project: Path) -> None:
        config = Configuration([], load_config=False)
        vars(config).update(load.configuration, base_dir=str(load.base), reporters=[])
        config.setup_model()
        super().__init__(config)
        self.base_dir = str(load.base)
        sys.path[:0] = map(str, (load.base, *load.modules))
        self._load(project)

    def setup_paths(self) -> None:
        pass


class Deputy:
    def __init__(self, line: Any, root: Path, scratch: Scratch) -> None:
        self._line, self._root, self._scratch = line, root, scratch
        self._redactor, self._outbox = Redactor(), Outbox(scratch)
        self._scopes: Scopes | None = None
        self._forks: Forks | None = None
        self._plans: dict[int, Plan] = {}
        self._places: dict[int, Place] = {}
        """By the plan's identity."""
        self._running: dict[Order, tuple[str, Ticket]] = {}

    def serve(self) -> tuple[str, Answer]:
        """Until it is dismissed; then it gives the reply that it owes. Raises if the line is hung up."""
        try:
            while True:
                for order, ending in self._forks.endings(_TICK_SECONDS) if self._forks and self._running else ():
                    self._report(order, ending)
                while self._line.poll(0 if self._running else None):
                    key, content = self._line.recv()
                    if isinstance(message := pickle.loads(content), Dismissal):
                        return key, Answer(refusal=self._told("\n".join(self._close())) or None)
                    self._handle(key, message)
        finally:
            self._close()

    def _close(self) -> list[str]:
        if self._forks:
            self._forks.close()
        return self._scopes.close() if self._scopes else []

    def _handle(self, key: str, message: Ticket | Stop | Blobs | Briefing) -> None:
        if isinstance(message, Ticket):
            self._launch(key, message)
        elif isinstance(message, Stop):
            for order, (_, ticket) in self._running.items():
                if self._forks and ticket.number == message.ticket:
                    self._forks.stop(order, at_once=message.at_once)
        else:
            try:
                answer = Answer(self._store(message) if isinstance(message, Blobs) else self._hear(message))
            except (Refusal, Fault, OSError) as problem:
                answer = Answer(refusal=self._told(problem))
            _reply(self._line, key, answer)

    def _told(self, problem: object) -> str:
        """As the coordinator's user would know the paths, and with this worker's secrets masked."""
        return self._redactor.text(str(problem)).replace(str(self._root), "")

    def _store(self, blobs: Blobs) -> str | None:
        self._outbox.received.update(map(self._scratch.store.put, blobs.contents.values()))
        return None

    def _unpacked(self, content: bytes) -> Any:
        return unpacked(content, self._root, self._scratch, self._redactor, self._plans)

    def _hear(self, briefing: Briefing) -> str | None:
        files, content = msgspec.msgpack.decode(briefing.errand, type=tuple[Tree, bytes])
        Scanner(self._root, self._scratch.store).lay(files)
        match self._unpacked(content):
            case Load() as load:
                self._runner = _Loader(load, self._scratch.project)
                self._scratch.keep_secret(*(Path(each.filename).absolute() for each in self._runner.features))
                production = Production(load.settings, self._scratch, self._redactor)
                self._planner = Planner(production, self._runner.step_registry, load.defined, load.own_code)
                self._scopes = Scopes(self._runner)
            case Inspect(casting):
                try:
                    return self._planner.production.ready(casting).version
                except Refusal as refusal:
                    raise Refusal(str(refusal).removeprefix(f"{casting.place}: ")) from None
            case Consign(plans, late):
                for number, (place, plan) in plans.items():
                    self._plans[number], self._places[id(plan)] = plan, place
                    plan.production.move_to(self._planner.production)
                    if not late:
                        self._confirm(plan)
        return None

    def _confirm(self, plan: Plan) -> None:
        """Plan the scenario here. The same fingerprint shows that all that its trials depend on has arrived."""
        scenario = self._places[id(plan)].scenario(self._runner.features)
        here = msgspec.json.encode(self._planner.plan(scenario, plan.production).record.fingerprint)
        # A file outside the project is named by its whole path.
        own = msgspec.json.decode(here.replace(msgspec.json.encode(str(self._root))[:-1], b'"'), type=Fingerprint)
        if changes := differences(plan.record.fingerprint, own):
            raise Refusal(
                f"{scenario.location}: the scenario is not the same here as on the coordinator: {'; '.join(changes)}. "
                "A file reaches a worker only if it is named by its path from the project."
            )
        plan.scenario = scenario

    def _launch(self, key: str, ticket: Ticket) -> None:
        assert self._scopes
        order: Order = self._unpacked(ticket.order)
        self._running[order] = (key, ticket)
        self._forks = self._forks or Forks(self._runner, self._outbox.folder, ticket.seed)
        try:
            self._scopes.enter(self._places[id(order.plan)].containers(self._runner.features))
            if order.plan.scenario is None:
                self._confirm(order.plan)
        except Refusal as refusal:
            ending = broken(order, f"on a worker, {self._told(refusal)}")
            ending.trial.usage = msgspec.structs.replace(ending.trial.usage, cost=0.0)
            self._report(order, ending)
        else:
            self._forks.launch(order)

    def _report(self, order: Order, ending: Ending) -> None:
        key, ticket = self._running.pop(order)
        _reply(self._line, key, self._outbox.parcel(ticket, ending))


def _reply(line: Any, key: str, message: object) -> None:
    line.send((key, pickle.dumps(message)))


def _serve(line: Any, root: Path) -> None:
    key, content = line.recv()
    if not isinstance(opening := pickle.loads(content), Opening):
        _reply(line, key, Answer())
        return
    project, working_folder = (mirrored(path, root) for path in (opening.project, opening.working_folder))
    for folder in (project, working_folder):
        folder.mkdir(parents=True, exist_ok=True)
    os.chdir(working_folder)
    scratch = Scratch(project, confine=opening.confine, secret=[root, *map(Path, sys.argv[3:])])
    with Janitor(scratch, trials=True):
        scratch.hide(Path(opening.project))  # The worker may be on the coordinator's machine, or share its disk.
        deputy = Deputy(line, root, scratch)
        _reply(line, key, Answer())
        # Before the folders are removed, for which the run need not wait.
        _reply(line, *deputy.serve())


def main() -> None:
    line, root = line_to_parent(), Path(sys.argv[2]).resolve()
    keep_from_forks(line.fileno())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        with suppress(*CLOSED):
            _serve(line, root)
    finally:
        remove(root)


if __name__ == "__main__":
    main()
