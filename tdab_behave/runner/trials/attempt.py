"""A trial's own process: it becomes the director, runs the scenario, and writes the trial to the run folder."""

import signal
from dataclasses import replace
from typing import Any

from behave.runner import Context
from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import AgentRecord, TrialRecord
from tdab_behave.runner.planning.description import container_of
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.runner.trials.trial import Trial
from tdab_behave.scoring.verdicts import TrialVerdict
from tdab_behave.stage.cues import Brief
from tdab_behave.stage.director import Director
from tdab_behave.transcripts.events import Usage, total
from tdab_behave.workspace.store import digest_of
from tdab_behave.workspace.workspace import Workspace

TIDYING_SECONDS = 30
"""How long the Finally steps of an interrupted trial may take."""


class TrialContext(Context):  # type: ignore[misc]
    """behave's context, with `workspace` and `evidence` unless a team has put its own under those names."""

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            trial = self._runner.trial if name in ("workspace", "evidence") else None
            if trial is None or trial.director is None:
                raise
        return trial.director.evidence() if name == "evidence" else trial.director.workspace()

    def attach(self, mime_type: str, data: bytes) -> None:
        if (trial := self._runner.trial) and trial.director:
            # A trial's process has no formatters, so this waits for the replay.
            trial.attach(mime_type, trial.director.stage.production.redactor.content(bytes(data)))
        else:
            super().attach(mime_type, data)


class Attempt:
    def __init__(self, runner: Any, order: Order, workspace: Workspace, folder: RunFolder, seed: int) -> None:
        self._runner, self._order, self._workspace, self._folder = runner, order, workspace, folder
        self._seed = int(digest_of(f"{seed} {order.plan.record.id} {order.number}".encode())[:8], 16)
        self._trial: Trial | None = None
        self._stopped = False

    def on_stop(self, number: int, frame: Any) -> None:
        if not self._stopped:
            self._stopped = True
            signal.alarm(TIDYING_SECONDS)
            if self._trial:
                self._trial.interrupted = True
                if self._trial.interruptible:
                    raise KeyboardInterrupt

    def run(self) -> Ending:
        try:
            return self._run()
        except (OSError, Refusal) as error:
            return broken(self._order, f"the trial could not be set up or written down: {error}")

    def _run(self) -> Ending:
        order, plan = self._order, self._order.plan
        stored = order.stored[0].stored_dossier(order.stored[1], plan.production.scratch) if order.stored else None
        director = Director(plan.production, self._workspace, self._brief(), stored)
        self._enter()
        self._trial = trial = Trial(self._runner, plan.scenario, director)
        trial.interrupted = self._stopped
        try:
            director.open(plan.idle_roles)
            trial.run()
        except KeyboardInterrupt:
            trial.interrupted = True
        finally:
            self._trial = None
            director.close()
        ending = trial.ending(order.number)
        dossier = director.stage.read_dossier()
        self._describe(ending, director, dossier)
        return self._written(ending, director, dossier)

    def _brief(self) -> Brief:
        order = self._order
        brief = replace(order.plan.brief, seed=self._seed, recording=order.recording, relay=[])
        if brief.agent and order.allowance is not None:
            brief.agent = replace(brief.agent, profile=structs.replace(brief.agent.profile, max_cost=order.allowance))
        return brief

    def _enter(self) -> None:
        """Put behave where it would be on reaching the scenario. It may still be at an earlier one."""
        runner, scenario = self._runner, self._order.plan.scenario
        context, container = runner.context, container_of(scenario)
        runner.formatters = []
        runner.abort = lambda reason=None: None  # Whether the run goes on is not for one trial to say.
        if container is not (getattr(context, "rule", None) or context.feature):
            del context._stack[:-1]
            context._push(layer="feature")
            runner.feature = context.feature = scenario.feature
            if container is not scenario.feature:
                context.rule = container
        context._set_root_attribute("active_outline", scenario._row)

    def _describe(self, ending: Ending, director: Director, dossier: Dossier | None) -> None:
        order, plan, trial = self._order, self._order.plan, ending.trial
        trial.steps, trial.seconds, trial.seed = director.brief.relay, director.log.now, self._seed
        trial.fingerprint, trial.agent = plan.fingerprint, plan.record.agent
        by_a_person = director.brief.agent and director.brief.agent.type.patient
        trial.confinement = "bubblewrap" if self._workspace.confinement and not by_a_person else "none"
        spent = [each.usage for each in director.stagehands]
        spent += [each.judgement.usage for each in trial.criteria if each.judgement]
        if dossier:
            transcript = dossier.transcript
            trial.reply, trial.recording = transcript.reply, dossier.recording
            if order.stored:
                trial.agent, trial.seed, trial.confinement = (
                    getattr(order.stored[1], key) for key in ("agent", "seed", "confinement")
                )
            elif dossier.recording:
                trial.agent = AgentRecord(transcript.agent, transcript.model, transcript.version)
            elif director.brief.agent and director.brief.turns:
                known = trial.agent
                if known is None or known.profile != director.brief.agent.name:
                    known = plan.production.ready(director.brief.agent)
                model = known.model if known.rehearsal else transcript.model or known.model
                trial.agent = structs.replace(known, model=model, version=transcript.version or known.version)
                # What a turn that was cut short has cost may never have been reported.
                unreported = plan.hosted and transcript.incomplete and not transcript.usage.cost and trial.abandoned
                spent.append(structs.replace(transcript.usage, cost=None) if unreported else transcript.usage)
        elif director.brief.turns and plan.hosted:
            spent.append(Usage())
        trial.usage = total(spent)
        trial.part_cost = sum(each.cost or 0.0 for each in spent) if trial.usage.cost is None else 0.0
        used_up = dossier and order.allowance is not None and (dossier.transcript.usage.cost or 0) >= order.allowance
        if used_up and director.brief.overran:
            ending.out_of_funds = True
            trial.verdict, trial.fault, trial.abandoned = TrialVerdict.ERROR, True, "interrupted"
            trial.reason = "its part of the run's budget ran out"

    def _written(self, ending: Ending, director: Director, dossier: Dossier | None) -> Ending:
        plan, folder = self._order.plan, self._folder
        scratch, redactor = plan.production.scratch, plan.production.redactor
        parts = {"baton.log": redactor.text("".join(director.log.lines)).encode()}
        if dossier:
            dossier.relay, dossier.redacted = dossier.relay if self._order.stored else director.brief.relay, True
            dossier.stagehands = director.stagehands or dossier.stagehands
            parts["evidence.json"] = redactor.json(dossier)
            folder.keep_evidence(dossier, scratch, redactor)
        if (beats := director.stage.wings / "beats.json").exists():
            parts["beats.json"] = beats.read_bytes()
        folder.keep(
            (each.judgement.prompt for each in ending.trial.criteria if each.judgement), scratch.store, redactor
        )
        folder.write_trial(plan.record.id, ending.trial, parts, redactor, self._workspace.room.name)
        return ending


def broken(order: Order, reason: str, transient: bool = False) -> Ending:
    """The ending of a trial whose own process could give none."""
    plan = order.plan
    trial = TrialRecord(
        number=order.number,
        verdict=TrialVerdict.ERROR,
        reason=reason,
        fault=True,
        agent=plan.record.agent,
        usage=Usage(cost=None if plan.hosted else 0.0),
        fingerprint=plan.fingerprint,
    )
    return Ending(trial, transient=transient)
