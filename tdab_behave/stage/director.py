"""The director: code that launches a trial's subagents together, and passes each cue to the one whose role it is."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from tdab_behave.errors import Fault, Overrun, Refusal, Unknown
from tdab_behave.evidence.dossier import Dossier, Performance
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.timeline import Cause
from tdab_behave.processes.forks import end_descendants
from tdab_behave.stage.actor import Actor
from tdab_behave.stage.baton import DIRECTOR, BatonLog
from tdab_behave.stage.critic import Critic
from tdab_behave.stage.cues import Brief, Cue, Reply, Role
from tdab_behave.stage.performer import Performer, Stage
from tdab_behave.stage.production import Production
from tdab_behave.stage.stagehand import Stagehand
from tdab_behave.stage.subagent import Subagent
from tdab_behave.stage.whens import Glance
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.setup import SETUP_SECONDS
from tdab_behave.workspace.snapshots import remove
from tdab_behave.workspace.workspace import Workspace

_CAST: dict[Role, Callable[[Stage], Performer]] = {
    Role.STAGEHAND: Stagehand,
    Role.ACTOR: Actor,
    Role.CRITIC: Critic,
    Role.FINALLY: Stagehand,
}
# A subagent keeps its own time limits. These are for one that has stopped keeping them.
_GRACE_SECONDS = 60
_CRITIC_SECONDS = 3600


class Director:
    def __init__(self, production: Production, workspace: Workspace, brief: Brief, stored: Dossier | None) -> None:
        """With a `stored` dossier, no agent is started: it stands in for what Given and When would do."""
        self.brief = brief
        self.log = BatonLog()
        self.stage = Stage(production, workspace, wings_of(production, workspace))
        self.problems: list[Fault | Overrun] = []
        self.stagehands: list[Transcript] = []
        self._stored = stored
        self._unseen: Cause | None = Cause.SETUP
        """Whose the changes are, if files may have changed since the last snapshot."""
        self._tidying = False
        self._laid_out: tuple[int, int] | None = None
        self._cast: dict[Role, Subagent] = {}

    def open(self, idle: Collection[Role]) -> None:
        """Launch the subagents together, but for those of the `idle` roles, for which the scenario has no step."""
        self.stage.wings.mkdir()
        self.stage.workspace.create()
        for role in _CAST:
            if role not in idle:
                self._launch(role)

    def close(self) -> None:
        """End every process of the trial."""
        for subagent in self._cast.values():
            subagent.dismiss()
        for subagent in self._cast.values():
            subagent.end()
        end_descendants()

    def perform(self, cue: Cue, keyword: str, text: str, *, tidying: bool) -> Reply:
        role = Role.FINALLY if tidying and cue.role is Role.STAGEHAND else cue.role
        try:
            if role in (Role.CRITIC, Role.FINALLY):
                self.catch_up(tidying=role is Role.FINALLY)
            cue.settle(self.brief, self.stage.production)
            reply = (
                self._replayed(role)
                if self._stored and role is not Role.CRITIC
                else self._pass(role, cue, keyword, text)
            )
        except Refusal as refusal:
            reply = Reply(Fault(str(refusal)))
        except Fault as fault:
            reply = Reply(fault)
        if role is Role.ACTOR:
            self._unseen, self.brief.takes = None, self.brief.takes + 1
        elif role is Role.STAGEHAND:
            self._unseen = self._unseen or Cause.SETUP
        self.stagehands += [reply.transcript] if reply.transcript else []
        if reply.problem:
            self.problems.append(reply.problem)
            self.brief.overran |= isinstance(reply.problem, Overrun)
        return reply

    def note_own_step(self, keyword: str, text: str, started: float, changes: Cause | None) -> None:
        """A team's step has run here, between batons, and may have changed files."""
        self.brief.relay.append(Performance(text, DIRECTOR, os.getpid(), 0.0, started, self.log.now, keyword))
        self._unseen = changes or self._unseen

    def catch_up(self, tidying: bool = False) -> None:
        """Bring the evidence up to date. From the first Finally on, it stays as it is."""
        frozen, self._tidying = self._tidying, self._tidying or tidying
        if self._unseen and not (frozen or self.brief.recording or self.problems or self._cast[Role.ACTOR].gone):
            cause, self._unseen = self._unseen, None
            self.brief.takes += 1
            reply = self._replayed(Role.ACTOR) if self._stored else self._pass(Role.ACTOR, Glance(cause), "", "")
            if isinstance(reply.problem, Fault):
                self.problems.append(reply.problem)
                # Finally runs whatever has broken. The trial hears of the fault from `problems`.
                if not tidying:
                    raise reply.problem

    def evidence(self) -> Evidence:
        """For a team's own steps."""
        self.catch_up()
        if (dossier := self.stage.read_dossier()) is None:
            raise Unknown("there is no evidence: the agent has not run")
        dossier.relay = dossier.relay if self._stored else self.brief.relay
        return Evidence(dossier, self.brief.kata, self.stage.production.scratch)

    def workspace(self) -> Path:
        """For a team's own steps. With a stored dossier, its files are laid out as they then were."""
        if self._stored and self._stored.timeline and self._laid_out != (self.brief.turns, self.brief.takes):
            self._laid_out = (self.brief.turns, self.brief.takes)
            evidence = Evidence(self._stored.until(self.brief.turns), self.brief.kata, self.stage.production.scratch)
            evidence.bench.furnish(self.stage.workspace.path, evidence.files)
        return self.stage.workspace.path

    def _launch(self, role: Role) -> None:
        self._cast[role] = Subagent(role, _CAST[role], self.stage, self.log.now)

    def _pass(self, role: Role, cue: Cue, keyword: str, text: str) -> Reply:
        if role not in self._cast or (role is Role.FINALLY and self._cast[role].gone):
            self._launch(role)
        if (subagent := self._cast[role]).gone:
            raise Fault(f"the {role} subagent has gone")
        limits = {Role.CRITIC: _CRITIC_SECONDS, Role.STAGEHAND: SETUP_SECONDS if self.brief.kata.spec.setup else 0}
        name = Role.STAGEHAND if role is Role.FINALLY else role
        party = f"{name}[{subagent.pid}]"
        started = self.log.note(DIRECTOR, party, f"{keyword} {text}" if text else "take a snapshot")
        reply = Reply(Fault("interrupted"))
        try:
            reply = subagent.perform(cue, self.brief, self.brief.timeout + limits.get(role, 0) + _GRACE_SECONDS)
        finally:
            status = "broke" if reply.problem else str(reply.outcome) if role is Role.CRITIC else "done"
            ended = self.log.note(party, DIRECTOR, status)
            if text:
                step = Performance(text, name.value, subagent.pid, subagent.launched, started, ended, keyword, status)
                self.brief.relay.append(step)
        return reply

    def _replayed(self, role: Role) -> Reply:
        assert self._stored
        if role is Role.ACTOR:
            self.stage.write_dossier(self._stored.until(self.brief.turns))
        return Reply()


def wings_of(production: Production, workspace: Workspace) -> Path:
    return production.scratch.private / workspace.room.name


def strike(production: Production, workspace: Workspace) -> None:
    """Remove what a trial had on disk."""
    workspace.remove()
    remove(wings_of(production, workspace))
