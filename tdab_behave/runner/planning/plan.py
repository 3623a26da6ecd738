"""The plan: each scenario's steps, kata, scripts and profiles are looked over before the first trial."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
from behave.model import Scenario, Step

from tdab_behave.checks.registry import find
from tdab_behave.errors import Fault, Refusal, located
from tdab_behave.records.results import AgentRecord, ScenarioRecord, TrialRecord
from tdab_behave.runner.gherkin.step_finder import FINALLY, CueMatch, StepFinder
from tdab_behave.runner.gherkin.tags import Terms, terms_of
from tdab_behave.runner.planning.dependencies import note_dependencies
from tdab_behave.runner.planning.description import described, fingerprint_of
from tdab_behave.runner.planning.inputs import inputs_of, narrowed
from tdab_behave.scoring.verdicts import ScenarioVerdict
from tdab_behave.stage.critic import Decide
from tdab_behave.stage.cues import Brief, Cue, Role, Survey
from tdab_behave.stage.givens import ChooseAgent
from tdab_behave.stage.production import Casting, Production
from tdab_behave.stage.whens import Attempt, Review, Turn
from tdab_behave.workspace.store import Files, digest_of

_PATIENT_SECONDS = 24 * 3600


@dataclass
class Plan:
    """One scenario, ready for its trials."""

    scenario: Scenario
    production: Production
    record: ScenarioRecord
    brief: Brief
    """As it stands before the first step."""
    castings: dict[str, Casting] = field(default_factory=dict)
    """By role: those that the scenario uses."""
    recordings: list[Path] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)
    plain: bool = False
    """It has nothing to do with agents, and runs once, in behave's own process."""
    fingerprint: str = ""
    """The digest of the record's, without its inputs."""
    depends: dict[str, dict[str, str]] = field(default_factory=dict)
    """Until it is sent to a cluster: its fingerprint's files, of which the record may name only the folders."""

    @property
    def idle_roles(self) -> set[Role]:
        """The stagehands that no step needs. A team's own step may call on either."""
        steps = list(self.scenario.all_steps)
        needy = [step for step in steps if (cue := cue_of(step)) is None or cue.role is Role.STAGEHAND]
        busy = {Role.FINALLY if step.step_type == FINALLY else Role.STAGEHAND for step in needy}
        return {Role.STAGEHAND, Role.FINALLY} - busy

    @property
    def hosted(self) -> bool:
        return any(casting.hosted for casting in self.castings.values())

    def objection_to(self, trial: TrialRecord) -> str | None:
        """A stored trial may have run with pins off, and had its answers from another model."""
        judges = [("judge", each.judgement.model) for each in trial.criteria if each.judgement]
        try:
            for role, model in (("agent", trial.agent and trial.agent.model), *judges):
                if role in self.castings:
                    self.castings[role].require_model(model or None)
        except Fault as fault:
            return str(fault)
        return None

    def forget_logs(self) -> None:
        """Once its trials have ended: a file that has changed meanwhile is no input, but the program's own log."""
        before = self.record.fingerprint
        unchanged = inputs_of(self.castings.values(), self.production.project).items() & before.scenario.items()
        self.record.fingerprint = narrowed(before, (key for key, _ in unchanged))

    @property
    def skipped(self) -> bool:
        return self.record.verdict is ScenarioVerdict.SKIPPED


@dataclass
class Planner:
    production: Production
    steps: StepFinder
    defined: Mapping[str, Any]
    """The settings that `-D` gave."""
    own_code: dict[str, str]
    """The digests of the team's Python files."""
    dry: bool = False
    """No program or login is looked for."""
    replayed: bool = False
    """Stored trials stand in for the agent."""
    _ids: dict[int, str] = field(default_factory=dict)
    _known: list[Scenario] = field(default_factory=list)
    """Kept alive, or a row that behave makes anew could take on the `id` of one that it has dropped."""
    _seen: Counter[str] = field(default_factory=Counter)

    def id_of(self, scenario: Scenario) -> str:
        """The same from run to run, provided that all of a feature's scenarios are asked for in order."""
        if id(scenario) not in self._ids:
            key = f"{os.path.relpath(scenario.filename, self.production.project)}\n{scenario.name}"
            self._seen[key] += 1
            self._known.append(scenario)
            slug = "-".join(re.findall("[a-z0-9]+", scenario.name.lower()))[:40].strip("-") or "scenario"
            self._ids[id(scenario)] = f"{slug}-{digest_of(f'{key}{self._seen[key]}'.encode())[:8]}"
        return self._ids[id(scenario)]

    def plan(self, scenario: Scenario, production: Production | None = None) -> Plan:
        """With a `production` of its own, the plan is for other settings or guidance than the run's."""
        production = production or self.production
        terms = terms_of(scenario, production.settings, self.defined)
        cues = self._cues(scenario, terms)
        record = described(scenario, self.id_of(scenario), production.project)
        timeout = terms.timeout or production.settings.timeout
        plan = Plan(scenario, production, record, Brief(None, timeout, _words(scenario, cues)))
        plan.plain = not (any(cues) or terms.tagged or _uses(scenario, "execute_steps", "workspace", "evidence"))
        survey = Survey(production, Files({}, production.scratch.store), replayed=self.replayed)
        if not plan.plain:
            self._survey(plan, terms, cues, survey)
        with located(scenario.location):
            ready = {role: self._ready(production, casting) for role, casting in plan.castings.items()}
            if survey.offered is not None and not (self.dry or production.inspector):
                agent = survey.castings["agent"]
                agent.type.try_guidance(agent.profile, survey.offered, production.scratch)
        record.agent, plan.depends = ready.get("agent"), survey.depends if production.inspector else {}
        record.fingerprint = fingerprint_of(
            record, survey.depends, self.own_code, plan.castings, ready, plan.brief.timeout
        )
        plan.fingerprint = digest_of(msgspec.json.encode(record.fingerprint, order="sorted"))
        record.fingerprint.scenario.update(inputs_of(plan.castings.values(), production.project))
        return plan

    def cues(self, scenario: Scenario) -> list[Cue]:
        """Those of its built-in steps, none of which is looked over."""
        return list(filter(None, self._cues(scenario, terms_of(scenario, self.production.settings, self.defined))))

    def _ready(self, production: Production, casting: Casting) -> AgentRecord:
        return casting.record(None) if self.dry else production.ready(casting)

    def _cues(self, scenario: Scenario, terms: Terms) -> list[Cue | None]:
        """Each step's cue; None for a team's own. The step keeps its match, for behave to find."""
        steps: list[Step] = list(scenario.all_steps)
        unplanned = [(step, self.steps.own(step)) for step in steps if not hasattr(step, "planned")]
        for step, own in unplanned:
            with located(step.location):
                if own and not all(match for _, match in unplanned) and self.steps.is_built_in(step):
                    raise Refusal(f'"{step.name}" is both a built-in step and yours, at {own.location}. Reword yours.')
                step.planned = own or self.steps.built_in(step, prose=terms.prose)
                if step.planned is None:
                    step.planned = self.steps.in_prose(step) if terms.prose else self.steps.refuse_undefined(step)
                if isinstance(cue := cue_of(step), ChooseAgent):
                    self.production.settings.profile(cue.name)
        last = next((position for position, step in enumerate(steps) if step.step_type == FINALLY), len(steps))
        for step in steps[last:]:
            if step.step_type in ("given", "when"):
                raise Refusal(f"{step.location}: only Then and Finally steps may follow a Finally.")
        return [cue_of(step) for step in steps]

    def _survey(self, plan: Plan, terms: Terms, cues: list[Cue | None], survey: Survey) -> None:
        scenario, production, record = plan.scenario, plan.production, plan.record
        with located(scenario.location):
            _require_then(scenario, cues)
            plan.brief.agent = agent = _agent(production, cues)
            acts = any(isinstance(cue, Turn) for cue in cues)
            lead = agent if acts or not production.settings.judge else production.casting("judge")
            survey.skipped = terms.live and not self.replayed and (lead is None or lead.rehearses)
            if agent and acts and agent.type.patient and terms.timeout is None:
                plan.brief.timeout = _PATIENT_SECONDS
        brief = replace(plan.brief, relay=[])
        for step, cue in zip(scenario.all_steps, cues, strict=True):
            with located(step.location):
                if cue:
                    cue.settle(brief, production)
                    cue.survey(brief, survey)
                elif step.step_type != "then":
                    survey.certain, survey.delegates = False, True
        if _uses(scenario, "execute_steps") and not (survey.skipped or self.replayed):
            survey.castings |= {"agent": agent} if agent else {}
            for role in ("judge", "stagehand"):
                if getattr(production.settings, role):
                    survey.cast(role)
        scripted = [casting for casting in survey.castings.values() if casting.rehearses]
        skipped = survey.skipped or (terms.live and bool(scripted))
        if production.settings.live and not self.replayed and (skipped or scripted):
            _require_own_agent(scenario, cues, scripted)
        record.gate, record.rehearsal = terms.gate, bool(scripted) and not skipped
        if survey.recordings:
            record.gate = msgspec.structs.replace(terms.gate, trials=len(survey.recordings))
        if skipped:
            record.verdict, record.reason = ScenarioVerdict.SKIPPED, "It is tagged @live, and this is a rehearsal."
        else:
            plan.castings, plan.recordings, plan.passed_over = survey.castings, survey.recordings, survey.passed_over
            note_dependencies(list(zip(scenario.all_steps, cues, strict=True)), brief, survey, self.own_code)


def cue_of(step: Step) -> Cue | None:
    return step.planned.cue if isinstance(step.planned, CueMatch) else None


def mentions(step: Step, *names: str) -> bool:
    """Whether it is a team's own step, whose code names one of these attributes of the context."""
    code = None if cue_of(step) else getattr(step.planned.func, "__code__", None)
    return bool(code and set(names) & set(code.co_names))


def judged_in(cue: Cue | None) -> list[str]:
    return [line.text for line in cue.scorecard.lines if find(line.text).judged] if isinstance(cue, Decide) else []


def _words(scenario: Scenario, cues: list[Cue | None]) -> tuple[str, ...]:
    criteria = (cue.written or line.text for cue in cues if isinstance(cue, Decide) for line in cue.scorecard.lines)
    return (scenario.name, *criteria)


def _uses(scenario: Scenario, *names: str) -> bool:
    return any(mentions(step, *names) for step in scenario.all_steps)


def _require_then(scenario: Scenario, cues: list[Cue | None]) -> None:
    steps = zip(scenario.all_steps, cues, strict=True)
    decides = [isinstance(cue, Decide) or (cue is None and step.step_type == "then") for step, cue in steps]
    first = next((position for position, cue in enumerate(cues) if isinstance(cue, Turn | Review)), None)
    if (first is not None or all(cues)) and not any(decides[first or 0 :]):
        raise Refusal(
            f'the scenario "{scenario.name}" has no Then{" after its When" * any(decides)}, so it could not fail.'
        )


def _agent(production: Production, cues: list[Cue | None]) -> Casting | None:
    names = list(dict.fromkeys(cue.name for cue in cues if isinstance(cue, ChooseAgent)))
    if len(names) > 1:
        raise Refusal(f'a scenario has one agent, but this one names "{names[0]}" and "{names[1]}".')
    if not names and not production.settings.agent:
        return None
    agent = production.casting("agent", *names)
    attempts = [isinstance(cue, Attempt) for cue in cues if isinstance(cue, Turn)]
    if any(attempts) and not all(attempts) and not agent.rehearses:
        raise Refusal(
            "an attempt is always a rehearsal, so it cannot share a scenario with a live turn. Split the two."
        )
    return agent.scripted() if any(attempts) and agent.type.can_attempt else agent


def _require_own_agent(scenario: Scenario, cues: list[Cue | None], scripted: list[Casting]) -> None:
    if not any(isinstance(cue, ChooseAgent | Attempt) for cue in cues):
        role = scripted[0].role if scripted else "agent"
        fate = f'rehearsed by the {role} "{scripted[0].name}"' if scripted else "skipped, as it is tagged @live"
        raise Refusal(
            f'{scenario.location}: live is true, but "{scenario.name}" would be {fate}. '
            f"Choose a real model with -D {role}=PROFILE, or state -D live=false."
        )
