"""The cluster, as a run sees it: it looks over profiles and plans, and is then the venue of the trials."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from tdab_behave.errors import Refusal, located
from tdab_behave.processes.notices import announce
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import RunRecord
from tdab_behave.report.plain import plain
from tdab_behave.runner.cluster.cargo import Cargo
from tdab_behave.runner.cluster.errands import Consign, Errand, Inspect, Load, Place
from tdab_behave.runner.cluster.line import CLOSED, Child
from tdab_behave.runner.cluster.messages import Answer, Briefing, Dismissal, Opening, Parcel, Stop, Ticket, Undelivered
from tdab_behave.runner.cluster.packing import Packed
from tdab_behave.runner.planning.plan import Plan, Planner
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.runner.trials.attempt import broken
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.stage.production import Casting, Production
from tdab_behave.transcripts.events import Usage
from tdab_behave.workspace.store import write_atomically

# Given no host, or `inproc://`, Dask would look for this machine's address by way of a public one.
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:.]+\]):[0-9]{1,5}")
_COURIER_GONE = "the process that spoke to the cluster has ended"
_COURIER_SECONDS = 10


@contextmanager
def joined(runner: Any, planner: Planner) -> Iterator["Cluster"]:
    """Once it is entered, every worker has loaded the project. However it is left, their trials end."""
    production = planner.production
    address = str(production.settings.cluster).strip().rstrip("/")
    if not _ADDRESS.fullmatch(address):
        raise Refusal(f'cluster: "{address}" is no scheduler\'s address. Write tls://HOST:PORT or tcp://HOST:PORT.')
    if find_spec("distributed") is None:
        raise Refusal("cluster: Dask is not installed. Install it with: pip install 'tdab-behave[cluster]'")
    courier = Child("courier", address, str(production.scratch.store.folder))
    try:
        cluster = Cluster(courier.line, production)
        with located("cluster"):
            cluster.load(runner, planner)
        production.inspector = cluster.version_of
        yield cluster
    finally:
        courier.end(_COURIER_SECONDS)
        courier.line.close()


class Cluster:
    def __init__(self, line: Any, production: Production) -> None:
        self._line, self._production, self._cargo = line, production, Cargo(production)
        self._staff: str | None = None
        self._plans: list[Plan] = []
        self._numbers: dict[int, int] = {}
        """Each plan's place in `_plans`, by its identity."""
        self._tickets = count()
        self._orders: dict[int, Order] = {}
        self._arrived: list[Parcel | Undelivered] = []

    def load(self, runner: Any, planner: Planner) -> None:
        config, project, base = runner.config, self._production.project, Path(runner.base_dir)
        settings = self._production.settings
        files = [feature.filename for feature in runner.features]
        for file in (*map(Path, files), *(project / name for name in planner.own_code)):
            self._cargo.add(file)
        self._cargo.sweep(base / config.steps_dir)
        self._cargo.add_listed()
        self._staff = self._ask(Opening(str(project), os.getcwd(), settings.confine))
        plain_values = {key: value for key, value in vars(config).items() if isinstance(value, str | int)}
        configuration = plain_values | {"userdata": config.userdata, "paths": files}
        modules = [path for each in sys.path if (path := Path(each).absolute()).is_relative_to(project)]
        load = Load(settings, configuration, base, modules, dict(planner.defined), planner.own_code)
        self._brief("the project", load)

    def version_of(self, casting: Casting) -> str | None:
        """Workers use their own programs and logins, so it is they who look a profile over."""
        if casting.type.patient:
            raise Refusal("a person cannot take part in a trial on a cluster. Run it here, with -D cluster=")
        self._cargo.add_named(casting.profile.command, self._production.project)
        if casting.role == "judge" and self._production.judge_template:
            self._cargo.add(self._production.judge_template)
        return self._brief(f'the version of the {casting.role} "{casting.name}"', Inspect(casting))

    def prepare(self, series: Sequence[Series]) -> None:
        """Have every worker make these plans for itself, and refuse the run unless it comes to the same ones."""
        plans = [plan for each in series if not each.settled for plan in each.plans]
        with located("cluster"):
            self._consign([plan for plan in plans if not plan.plain and not plan.skipped], late=False)

    def seated(self, folder: RunFolder, record: RunRecord) -> "Cluster":
        self._folder, self._record = folder, record
        settings = self._production.settings
        announce(f"Trials run on {settings.cluster}: {self._staff}. jobs allows {settings.jobs}.")
        return self

    def launch(self, order: Order) -> None:
        self._orders[number := next(self._tickets)] = order
        try:
            if id(order.plan) not in self._numbers:
                self._consign([order.plan], late=True)
            self._tell(Ticket(number, Packed(order, self._production, self._numbers).content, self._record.seed))
        except Refusal as refusal:
            self._arrived.append(Undelivered(number, str(refusal), started=False, hopeless=True))

    def stop(self, order: Order, *, at_once: bool = False) -> None:
        for number in (number for number, each in self._orders.items() if each is order):
            with suppress(Refusal):
                self._tell(Stop(number, at_once))

    def endings(self, seconds: float) -> list[tuple[Order, Ending]]:
        try:
            while self._line.poll(0 if self._arrived else seconds):
                self._arrived.append(self._line.recv())
        except CLOSED:
            known = {each.ticket for each in self._arrived}
            self._arrived += [Undelivered(each, _COURIER_GONE, hopeless=True) for each in self._orders.keys() - known]
        arrived, self._arrived = self._arrived, []
        return [(order := self._orders.pop(each.ticket), self._ending(order, each)) for each in arrived]

    def close(self) -> None:
        try:
            self._ask(Dismissal())
        except Refusal as trouble:
            announce(plain(str(trouble)))
            self._record.troubled = True

    def _consign(self, plans: list[Plan], late: bool) -> None:
        for plan in plans:
            self._cargo.add_plan(plan)
        numbered = dict(enumerate(plans, len(self._plans)))
        self._brief("the plans", Consign({at: (Place.of(plan.scenario), plan) for at, plan in numbered.items()}, late))
        self._plans += plans
        self._numbers |= {id(plan): number for number, plan in numbered.items()}

    def _brief(self, subject: str, errand: Errand) -> str | None:
        packed = Packed(errand, self._production, self._numbers)
        for files in packed.files:
            self._cargo.add_tree(files.tree)
        for place in packed.temporary:
            self._cargo.sweep(place)
        tree, digests = self._cargo.take()
        return self._ask(Briefing(subject, msgspec.msgpack.encode((tree, packed.content)), digests))

    def _tell(self, message: object) -> None:
        try:
            self._line.send(message)
        except CLOSED:
            raise Refusal(_COURIER_GONE) from None

    def _ask(self, message: object) -> str | None:
        self._tell(message)
        try:
            while not isinstance(answer := self._line.recv(), Answer):
                self._arrived.append(answer)
        except CLOSED:
            raise Refusal(_COURIER_GONE) from None
        if answer.refusal:
            raise Refusal(answer.refusal)
        return answer.value

    def _ending(self, order: Order, arrival: Parcel | Undelivered) -> Ending:
        if isinstance(arrival, Undelivered):
            ending = broken(order, arrival.reason, transient=not arrival.hopeless)
            ending.lost = ending.transient
            ending.trial.usage = ending.trial.usage if arrival.started else Usage(cost=0.0)
            return ending
        ending = msgspec.json.decode(arrival.ending, type=Ending)
        ending.trial.worker = arrival.worker
        try:
            self._unpack(order.plan, ending, arrival)
        except OSError as error:
            usage, ending = ending.trial.usage, broken(order, f"the trial could not be written down: {error}")
            ending.trial.usage = usage
        return ending

    def _unpack(self, plan: Plan, ending: Ending, parcel: Parcel) -> None:
        folder, redactor = self._folder, self._production.redactor
        if not all(re.fullmatch(r"\w[\w.-]*", name) for name in (*parcel.objects, *parcel.parts)):
            raise OSError("the worker named a file outside the run folder")
        for digest, content in parcel.objects.items():
            if content is None:
                folder.keep([digest], self._production.scratch.store, redactor)
            elif not folder.store.has(digest):
                write_atomically(folder.store.path(digest), content)
        if ending.trial.folder:
            folder.write_trial(plan.record.id, ending.trial, parcel.parts, redactor)
