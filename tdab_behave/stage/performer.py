"""What the subagents of one trial have in common."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tdab_behave.agents.agent import Agent, Engagement, Extras
from tdab_behave.agents.script import Playhead
from tdab_behave.errors import located
from tdab_behave.evidence.camera import Camera
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.processes.deadline import Deadline
from tdab_behave.stage.cues import Brief, Survey
from tdab_behave.stage.production import Casting, Production
from tdab_behave.workspace.snapshots import Scanner, StatCache
from tdab_behave.workspace.store import Files, write_atomically
from tdab_behave.workspace.workspace import Workspace

# Below this many files, reading them again is quicker than handing on their stamps.
_WORTH_CACHING = 200
# Made before any fork, or each process would study the types anew.
_DOSSIERS = msgspec.msgpack.Decoder(Dossier)


@dataclass(frozen=True)
class Stage:
    """One trial's places. Subagents share nothing but the files in them."""

    production: Production
    workspace: Workspace
    wings: Path
    """A private folder, for the baton and the evidence."""

    def read_dossier(self) -> Dossier | None:
        file = self.wings / "dossier"
        return _DOSSIERS.decode(file.read_bytes()) if file.exists() else None

    def write_dossier(self, dossier: Dossier) -> None:
        write_atomically(self.wings / "dossier", msgspec.msgpack.encode(dossier))

    def scanner(self, brief: Brief, litter: tuple[str, ...] = ()) -> Scanner:
        file = self.wings / "stamps"
        known = msgspec.msgpack.decode(file.read_bytes(), type=StatCache) if file.exists() else None
        return Scanner(self.workspace.path, self.production.scratch.store, (*brief.kata.spec.ignore, *litter), known)

    def hand_on(self, scanner: Scanner) -> None:
        if len(scanner.known) > _WORTH_CACHING:
            write_atomically(self.wings / "stamps", msgspec.msgpack.encode(scanner.known))


class Performer:
    """The state of one subagent, in its own process."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.production = stage.production
        self.scratch = stage.production.scratch
        self.deadline = Deadline(0)
        """For the cue in hand."""

    def engage(
        self, casting: Casting, brief: Brief, workspace: Workspace, camera: Camera, playhead: Playhead, extras: Extras
    ) -> Agent:
        """`workspace` comes from `furnished`."""
        allowed = allowed_commands(brief)
        return casting.type(Engagement(casting.profile, workspace, camera, self.scratch, playhead, allowed, extras))

    def furnished(self, workspace: Workspace, casting: Casting, brief: Brief) -> Workspace:
        """With the neutral Python, and with what the kata and the profile add."""
        self.scratch.provide_python()
        writable = [self.production.project / Path(path).expanduser() for path in casting.profile.writable]
        env = casting.profile.environment()
        named = [Path(value) for value in env.values() if os.path.isabs(value) and os.path.isfile(value)]
        return workspace.for_kata(brief.kata.spec).with_env(env).opened(self.scratch.openable(named), writable)

    def close(self) -> None:
        pass


def allowed_commands(brief: Brief) -> tuple[str, ...]:
    return tuple(filter(None, (brief.kata.spec.test, *brief.kata.spec.allow)))


def require_guidance(agent: Casting, brief: Brief, files: Files) -> None:
    with located(f'the guidance would not reach the agent "{agent.name}"'):
        agent.type.check_guidance(agent.profile, files, brief.guidance, brief.extras)


def require_restraint(casting: Casting, brief: Brief, survey: Survey) -> None:
    """Where nothing confines a hosted model, only the list of its commands holds it."""
    if casting.hosted and survey.production.scratch.confinement is None:
        with located(f'the {casting.role} "{casting.name}"'):
            casting.type.check_unconfined(survey.files, allowed_commands(brief))
