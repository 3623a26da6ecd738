"""A cue: what a step asks of a subagent. It is surveyed before the run, and performed when its role has the baton."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct

from tdab_behave.agents.agent import Extras
from tdab_behave.errors import Fault, Overrun
from tdab_behave.evidence.dossier import Performance
from tdab_behave.records.results import CriterionRecord
from tdab_behave.scoring.verdicts import Outcome
from tdab_behave.stage.production import Casting, Production
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.kata import Kata
from tdab_behave.workspace.store import Files, Kind


class Role(StrEnum):
    STAGEHAND = "stagehand"
    ACTOR = "actor"
    CRITIC = "critic"
    FINALLY = "finally"
    """A second, fresh stagehand."""


@dataclass
class Brief:
    """What the steps so far have settled. The director keeps it, and it travels in the baton with each cue."""

    agent: Casting | None
    timeout: float
    words: tuple[str, ...] = ()
    """The scenario's name and criteria, which the agent must never see."""
    kata: Kata = field(default_factory=Kata)
    origin: str | None = None
    guidance: frozenset[str] = frozenset()
    extras: Extras = field(default_factory=Extras)
    script: Path | None = None
    """The script that a step named. Without one, each task has its own."""
    commanded: bool = False
    """A Given has changed the workspace in a way that planning cannot foresee."""
    turns: int = 0
    takes: int = 0
    """Goes up whenever the evidence changes."""
    overran: bool = False
    seed: int = 0
    recording: Path | None = None
    relay: list[Performance] = field(default_factory=list)
    upcoming: tuple[str, ...] = ()
    """The judged criteria that will be decided on the present evidence, so that all can be asked at once."""


@dataclass
class Survey:
    """What planning learns of a scenario, step by step."""

    production: Production
    files: Files
    """The workspace as it will be, as far as that can be known."""
    skipped: bool = False
    """The scenario needs a real model and this is a rehearsal: it must be well formed, but needs no script."""
    replayed: bool = False
    """Stored trials stand in for the agent."""
    certain: bool = True
    """No command or team's step has run, so `files` and the kata are all there is."""
    delegates: bool = False
    """A team's own step has run, which may act as the agent or call our steps."""
    offered: Files | None = None
    """The files that the agent finds at its first turn, unless a command may have changed them."""
    castings: dict[str, Casting] = field(default_factory=dict)
    depends: dict[str, dict[str, str]] = field(default_factory=lambda: {"guidance": {}, "kata": {}, "scenario": {}})
    recordings: list[Path] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)
    playing: Path | None = None
    says_left: int = 0
    _followed: set[Path] = field(default_factory=set)

    def cast(self, role: str) -> Casting:
        return self.castings.setdefault(role, self.production.casting(role))

    def name_of(self, place: Path) -> str:
        project = self.production.project
        return str(place.relative_to(project) if place.is_relative_to(project) else place)

    def depend(self, group: str, place: Path, files: Files | None = None) -> None:
        """Note that trials depend on this file of the project's, or on these files within it."""
        scratch, name = self.production.scratch, self.name_of(place)
        if files is None and place.is_file():
            self.depends[group][name] = scratch.capture_file(place).digest
        else:
            files = scratch.capture(place) if files is None else files
            self.depends[group] |= {f"{name}/{path}".removeprefix("./"): files.tree[path].digest for path in files}
            for link in (place / path for path, entry in files.tree.items() if entry.kind is Kind.LINK):
                # What a link leads to can change while the link stays as it is.
                if link.exists() and (target := link.resolve()) not in self._followed:
                    self._followed.add(target)
                    if target.is_relative_to(scratch.project) and not place.is_relative_to(target):
                        self.depend(group, target)


@dataclass
class Reply:
    """What comes back with the baton."""

    problem: Fault | Overrun | None = None
    criteria: list[CriterionRecord] = field(default_factory=list)
    outcome: Outcome = Outcome.MET
    threshold: float | None = None
    transcript: Transcript | None = None
    """Of the stagehand's model."""


class Cue(Struct, frozen=True):
    role: ClassVar[Role] = Role.STAGEHAND

    def settle(self, brief: Brief, production: Production) -> None:
        """Note in the brief what this step decides. Called while planning, and again in each trial."""

    def survey(self, brief: Brief, survey: Survey) -> None:
        """While planning, after `settle`: refuse what could not be performed."""

    def perform(self, brief: Brief, performer: Any) -> Reply | None:
        """In the subagent's process."""
        return None
