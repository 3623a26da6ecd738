"""results.json: the record of a run. Every later release must open what these structures write."""

from sys import intern
from typing import Literal

from msgspec import Struct

from tdab_behave.evidence.dossier import Performance
from tdab_behave.records.findings import Findings
from tdab_behave.scoring.gates import Gate
from tdab_behave.scoring.verdicts import Judgement, Outcome, Result, ScenarioVerdict, TrialVerdict
from tdab_behave.transcripts.events import Usage

FORMAT = 1


class AgentRecord(Struct, frozen=True):
    type: str
    model: str | None = None
    version: str | None = None
    profile: str | None = None
    effort: str | None = None
    rehearsal: bool = False
    hosted: bool = False


class CriterionRecord(Struct, frozen=True, kw_only=True):
    text: str
    weight: float | Literal["required"]
    decided_by: Literal["code", "judge"]
    verdict: Outcome
    evidence: tuple[str, ...]
    at: tuple[int, ...] = ()
    """The indexes of the transcript's events that the verdict rests on."""
    step: int = 0
    """Which of the scenario's steps states it, from 0."""
    judgement: Judgement | None = None


class TrialRecord(Struct, kw_only=True):
    number: int
    """Its place in launch order, from 1. A retry keeps the number."""
    verdict: TrialVerdict
    reason: str = ""
    """Why it failed or is an error, where no criterion says so."""
    fault: bool = False
    """Its CLI, service or set-up broke. Unless it `crashed`, it stays out of the pass rate."""
    score: float = 1.0
    reply: str = ""
    agent: AgentRecord | None = None
    steps: list[Performance] = []
    criteria: list[CriterionRecord] = []
    usage: Usage = Usage(cost=0.0)
    """Over all roles."""
    part_cost: float = 0.0
    """Where the cost of the whole is unknown: that of the roles that reported one."""
    seconds: float = 0.0
    seed: int = 0
    confinement: str = "none"
    fingerprint: str = ""
    """The digest of the scenario's `fingerprint` when this trial ran."""
    recording: str | None = None
    worker: str | None = None
    """On a cluster, the address of the worker that ran it."""
    folder: str | None = None
    """Where in the run folder its evidence lies."""
    abandoned: Literal["interrupted", "retried", "surplus"] | None = None

    def share_with(self, other: "TrialRecord") -> None:
        """Hold once what is the same in both. The runner keeps every trial, and a large process is slow to fork."""
        for name in ("agent", "usage", "fingerprint", "confinement", "reply"):
            if getattr(self, name) == getattr(other, name):
                setattr(self, name, getattr(other, name))
        self.criteria = [next(filter(each.__eq__, other.criteria), each) for each in self.criteria]
        for step in self.steps:
            step.text, step.role, step.keyword, step.status = map(
                intern, (step.text, step.role, step.keyword, step.status)
            )

    @property
    def known_cost(self) -> float:
        return self.usage.cost or self.part_cost

    @property
    def crashed(self) -> bool:
        """A program of the team's own broke down. Nothing tells that its service was to blame, and not its own work."""
        broke = any(step.role == "actor" and step.status == "broke" for step in self.steps)
        return self.fault and broke and self.agent is not None and self.agent.type in ("command", "terminal")

    @property
    def result(self) -> Result:
        if self.verdict is TrialVerdict.ERROR:
            return Result.FAULT if self.fault and not self.crashed else Result.DOUBT
        return Result.PASS if self.verdict is TrialVerdict.PASSED else Result.FAIL


class StepText(Struct, frozen=True, omit_defaults=True):
    """A step as the feature gives it."""

    keyword: str
    text: str
    doc: str | None = None
    table: tuple[tuple[str, ...], ...] = ()
    """With its heading row first."""
    kind: str = ""
    """given, when, then or finally, whatever the keyword."""


class Fingerprint(Struct, frozen=True, omit_defaults=True):
    """All that a scenario's trials depend on. A file is given by its digest in the store."""

    agent: dict[str, str] = {}
    judge: dict[str, str] = {}
    stagehand: dict[str, str] = {}
    guidance: dict[str, str] = {}
    """By path in the project."""
    kata: dict[str, str] = {}
    scenario: dict[str, str] = {}
    """Its steps, its scorecard files, the team's own code and this framework's version."""


class ScenarioRecord(Struct, kw_only=True):
    id: str
    """The same from run to run, and safe as a file name."""
    feature: str
    name: str
    verdict: ScenarioVerdict
    reason: str = ""
    file: str = ""
    line: int = 0
    rule: str | None = None
    description: str = ""
    tags: tuple[str, ...] = ()
    steps: tuple[StepText, ...] = ()
    arm: str | None = None
    """In an experiment, a scenario is listed once for each arm."""
    gate: Gate = Gate()
    agent: AgentRecord | None = None
    rehearsal: bool = False
    fingerprint: Fingerprint = Fingerprint()
    drift: tuple[str, ...] | None = None
    """If it passed in an earlier run and fails now: what differs. Empty if nothing does."""
    late: bool = False
    """It is a row of an outline whose Examples a hook changed, so it is known only once behave reaches it."""
    carried_from: str | None = None
    """The run whose trials these are, if it was not run again."""
    trials: list[TrialRecord] = []
    abandoned: list[TrialRecord] = []


class FeatureRecord(Struct, frozen=True, kw_only=True):
    name: str
    file: str
    description: str = ""
    tags: tuple[str, ...] = ()
    rules: dict[str, str] = {}
    """Each Rule's description, by its name."""


class Member(Struct, frozen=True):
    """A scenario of a suite that is split into shards."""

    name: str
    skipped: bool
    digests: dict[str, str]
    """Of each part of its fingerprint, and of its gate."""
    paid: int = 0
    """How many trials that may cost money it needs, by which the run's caps are shared out."""


class RunRecord(Struct, kw_only=True):
    format: int = FORMAT
    id: str
    kind: str = "run"
    """The command that made it: run, rescore, audit, compare, and so on."""
    framework: str = ""
    """The version of tdab-behave."""
    started: str = ""
    """ISO 8601, in UTC."""
    seconds: float = 0.0
    finished: bool = False
    stopped: str | None = None
    """Why it ended early: an interruption, a cap, or one fault in every trial."""
    arguments: tuple[str, ...] = ()
    """behave's arguments, with which it can be resumed."""
    started_in: str = "."
    """The working folder, by its path in the project."""
    seed: int = 0
    command: tuple[str, ...] = ()
    """For an experiment, the words after `tdab` that are not behave's."""
    troubled: bool = False
    """A hook outside any trial has failed, though no scenario has."""
    shard: str | None = None
    share: float = 1.0
    """Of a shard: how much of `budget` and of `max_trials` is its own."""
    suite: dict[str, Member] = {}
    """Of a shard: every selected scenario by id, the other shards' too."""
    features: list[FeatureRecord] = []
    scenarios: list[ScenarioRecord] = []
    findings: Findings | None = None
    """Of an experiment, once it has ended."""
