"""`-D shard=2/8`: the share of a suite that one of several jobs runs."""

import re
from dataclasses import dataclass

import msgspec
from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.records.results import Member, RunRecord
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.runner.programmes.programme import Programme, is_replaced
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.workspace.store import digest_of

MOST_SHARDS = 1000


@dataclass(frozen=True, order=True)
class Shard:
    number: int
    of: int

    @classmethod
    def read(cls, text: str) -> "Shard":
        if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*(?:/|of)\s*([0-9]{1,9})\s*", text)):
            raise Refusal(f'shard: "{text}" names no shard. For the second of eight, write 2/8.')
        shard = cls(int(match[1]), int(match[2]))
        if not 1 <= shard.of <= MOST_SHARDS:
            raise Refusal(f"shard: a suite can be split into 1 to {MOST_SHARDS} shards, and not {shard.of}.")
        if not 1 <= shard.number <= shard.of:
            raise Refusal(f"shard: there is no shard {shard}. They run from 1/{shard.of} to {shard.of}/{shard.of}.")
        return shard

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def takes(self, scenario: str) -> bool:
        """By the scenario's id alone, so that adding or removing one moves no other."""
        return int(digest_of(scenario.encode()), 16) % self.of == self.number - 1


class Split:
    """Every shard plans the whole suite and records it, so that a merge can tell that they all had the same one."""

    def __init__(self, shard: str | None, programme: Programme) -> None:
        """Stored trials are never split again."""
        self._shard = Shard.read(shard) if shard and not programme.replayed else None
        if self._shard and programme.kind != "run":
            raise Refusal(f"shard: tdab {programme.kind} weighs its scenarios together. Use -D cluster to spread it.")
        self._plans: list[Plan] = []

    def share(self, series: Series | None) -> Series | None:
        """The series, unless it is another shard's."""
        if series is None or self._shard is None:
            return series
        self._plans.append(plan := series.plans[0])
        return series if self._shard.takes(plan.record.id) else None

    def note(self, record: RunRecord) -> None:
        """A resumed shard plans only its own scenarios, so what the record says of the others stays."""
        record.shard = str(self._shard) if self._shard else None
        for plan in self._plans:
            if is_replaced(plan.scenario):
                record.suite.pop(plan.record.id, None)
            else:
                record.suite[plan.record.id] = _member(plan)
        if self._shard:
            paid = sum(member.paid for member in record.suite.values())
            own = sum(member.paid for id, member in record.suite.items() if self._shard.takes(id))
            record.share = own / paid if paid else 1 / self._shard.of


def _member(plan: Plan) -> Member:
    parts = {**structs.asdict(plan.record.fingerprint), "trials": plan.record.gate}
    digests = {name: digest_of(msgspec.json.encode(part, order="sorted"))[:12] for name, part in parts.items() if part}
    gate, free = plan.record.gate, all(casting.free for casting in plan.castings.values())
    trials = min(gate.trials, gate.passes_needed) if gate.reliable else gate.trials
    return Member(plan.record.name, plan.skipped, digests, paid=0 if free else trials)
