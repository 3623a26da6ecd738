"""Today's Then steps on the trials of a stored run."""

import re
from collections.abc import Sequence
from pathlib import Path

from behave.matchers import Match
from behave.model import Scenario, Step
from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.reading.text import shown
from tdab_behave.records.drift import differences
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import Fingerprint, RunRecord, ScenarioRecord, StepText, TrialRecord
from tdab_behave.report.plain import plain
from tdab_behave.runner.planning.description import described
from tdab_behave.runner.planning.plan import Plan, Planner, cue_of, mentions
from tdab_behave.runner.programmes.programme import Programme
from tdab_behave.runner.scheduling.series import GatedSeries, Series
from tdab_behave.runner.trials.orders import Order
from tdab_behave.scoring.verdicts import ScenarioVerdict
from tdab_behave.settings import Settings
from tdab_behave.stage.cues import Role
from tdab_behave.transcripts.events import Usage

_KINDS = ("given", "when", "then")


class Rescoring(Programme):
    kind = "rescore"
    replayed = True

    def __init__(self, source: RunFolder) -> None:
        self.source, self.stored = source, source.read()
        if any(scenario.arm for scenario in self.stored.scenarios):
            raise Refusal(f"{shown(source.path)} holds the arms of tdab {self.stored.kind}, which cannot be rescored.")
        self._by_id = {scenario.id: scenario for scenario in self.stored.scenarios}
        self._strays: list[ScenarioRecord] = []
        self._declined: list[ScenarioRecord] = []
        self._outdated: dict[str, None] = {}

    def settings(self, defines: dict[str, str]) -> tuple[Path, Settings]:
        project, settings = super().settings(defines)
        return project, structs.replace(settings, out=settings.out if "out" in defines else None)

    def hidden(self) -> list[Path]:
        return [self.source.path.resolve()]

    def preview(self, scenarios: Sequence[Scenario], planner: Planner) -> None:
        features = {id(scenario.feature): scenario.feature for scenario in scenarios}.values()
        present = {planner.id_of(scenario) for feature in features for scenario in feature.walk_scenarios()}
        self._strays = [each for each in self.stored.scenarios if each.id not in present and each.trials]

    def series(self, scenario: Scenario, planner: Planner, stop_early: bool) -> Series | None:
        today = described(scenario, planner.id_of(scenario), planner.production.project)
        if (stored := self._by_id.get(today.id) or self._renamed(today)) is None:
            return None
        plan = planner.plan(scenario)
        if plan.plain or plan.skipped:
            return GatedSeries(plan, stop_early)
        if stored.verdict is ScenarioVerdict.SKIPPED:
            return _skipped(plan, "It was skipped in the stored run.")
        if obstacle := _obstacle(plan, stored):
            self._declined.append(plan.record)
            return _skipped(plan, f"It was not rescored: {obstacle}. Run it again.")
        _pass_over_own_steps(list(scenario.all_steps))
        now, then = plan.record.fingerprint, stored.fingerprint
        self._outdated |= dict.fromkeys(differences(_given(then), _given(now)))
        plan.record.fingerprint = structs.replace(
            now, agent=then.agent, stagehand=then.stagehand, guidance=then.guidance
        )
        return StoredSeries(plan, self.source, stored)

    def check(self, settings: Settings, series: Sequence[Series]) -> None:
        if all(each.skipped for each in series):
            reasons = [f"{each.file}:{each.line}: {each.reason}" for each in self._declined]
            opening = f"{shown(self.source.path)} has no trial that fits a selected scenario."
            raise Refusal(plain("\n".join((opening, *reasons))))

    def summary(self, record: RunRecord, report: Path | None, colour: bool) -> str:
        notes = [f"These are the stored trials of {shown(self.source.path)}. No agent was started."]
        if self._outdated:
            notes += ["They say nothing of what has changed since:", *(f"    {line}" for line in self._outdated)]
        present = {each.id for each in record.scenarios}
        notes += [
            f'"{each.name}" is in that run, but is not among the selected scenarios.'
            for each in self._strays
            if each.id not in present and each.file in {scenario.file for scenario in record.scenarios}
        ]
        return "\n".join((super().summary(record, report, colour), *map(plain, notes)))

    def exit_code(self, record: RunRecord) -> int:
        """A scenario that could not be rescored may be one that fails."""
        return super().exit_code(record) or (3 if self._declined else 0)

    def _renamed(self, today: ScenarioRecord) -> ScenarioRecord | None:
        """A scenario that has been renamed or moved is known by its Given and When steps."""
        alike = [each for each in self._strays if _doings(each.steps) == _doings(today.steps)]
        found = next((each for each in alike if each.name == today.name), alike[0] if alike else None)
        self._strays = [each for each in self._strays if each is not found]
        return found


class StoredSeries(GatedSeries):
    """It can order only the trials that are stored."""

    def __init__(self, plan: Plan, source: RunFolder, stored: ScenarioRecord) -> None:
        record = plan.record
        # Every stored trial counts, and a run that was cut short is still short.
        asked = len(stored.trials) if stored.gate.reliable else stored.gate.trials
        record.gate = structs.replace(record.gate, trials=max(record.gate.trials, asked))
        record.agent, record.rehearsal = stored.agent, record.rehearsal or stored.rehearsal
        super().__init__(plan)
        self._source = source
        surplus = [trial for trial in stored.abandoned if trial.abandoned == "surplus" and not trial.fault]
        self._left = {trial.number: trial for trial in (*surplus, *stored.trials)}
        for trial in list(self._left.values()):
            if trial.reason and not _only_the_judge_broke(trial, stored):
                # No criterion can mend a trial that overran or broke.
                del self._left[trial.number]
                unpaid = Usage(cost=0.0)
                self.count(plan, structs.replace(trial, criteria=[], usage=unpaid, part_cost=0.0, abandoned=None))

    def prepare(self, folder: RunFolder) -> None:
        record, production = self.plan.record, self.plan.production
        kept = filter(self._source.store.has, record.fingerprint.guidance.values())
        folder.keep(kept, self._source.store, production.redactor)
        for trial in record.trials:
            folder.adopt(record.id, trial, self._source, production.scratch)

    def order_for(self, number: int) -> Order:
        return Order(self.plan, number, stored=(self._source, self._left.pop(number)))

    def next_order(self) -> Order | None:
        while not (self.settled or self._waiting) and self._left and (number := self.sequencer.next_trial()):
            self._waiting += [self.order_for(number)] if number in self._left else []
        if not self._waiting and not self.running:
            self.halt("the stored run has no more trials")
        return super().next_order() if self._waiting else None

    def most_trials(self, plan: Plan) -> int:
        return len(plan.record.trials) + len(self._left)


def _skipped(plan: Plan, reason: str) -> Series:
    plan.record.verdict, plan.record.reason = ScenarioVerdict.SKIPPED, reason
    return GatedSeries(plan)


def _given(fingerprint: Fingerprint) -> Fingerprint:
    """What the agent was given. The rest of a kata, such as its hidden tests, is today's to change."""
    kata = {
        path: digest for path, digest in fingerprint.kata.items() if re.search(r"^\(|/(start|tasks|scripts)\b", path)
    }
    return Fingerprint(guidance=fingerprint.guidance, kata=kata)


def _doings(steps: Sequence[StepText]) -> list[StepText]:
    return [structs.replace(step, keyword="") for step in steps if step.kind in ("given", "when")]


def _obstacle(plan: Plan, stored: ScenarioRecord) -> str | None:
    """Why the stored trials cannot stand in for this scenario's."""
    if _doings(plan.record.steps) != _doings(stored.steps):
        return "its Given or When steps differ from those that the stored trials followed"
    steps: list[Step] = list(plan.scenario.all_steps)
    own = {kind: [step for step in steps if step.step_type == kind and _acts_itself(step)] for kind in _KINDS}
    # Such as a Then that asks a stand-in server, which a Given started, whether the agent called it.
    looks_elsewhere = any(not mentions(step, "evidence", "workspace") for step in own["then"])
    if (own["when"] and own["then"]) or (own["given"] and looks_elsewhere):
        return "a Then of your own may rest on what a Given or When of your own saw, and that is not stored"
    # The evidence can be cut after a turn, and nowhere else.
    shape = "".join(map(_letter, steps))
    if re.search("t[^w]*g[^w]*t|w.*gt+g*w", shape):
        return "a Then stands next to a step that changed files between the agent's turns, a moment that is not stored"
    return None


def _letter(step: Step) -> str:
    if step.step_type == "when" and not _acts_itself(step):
        return "w"
    return {"given": "g", "when": "g", "then": "t"}.get(step.step_type, "")


def _acts_itself(step: Step) -> bool:
    """Whether it is a team's own step that does not call ours."""
    return not cue_of(step) and not mentions(step, "execute_steps")


def _pass_over_own_steps(steps: list[Step]) -> None:
    """What they did is in the evidence. A Given runs again only if other code of the team's may read its context."""
    needed = any(not cue_of(step) and (step.step_type == "then" or not _acts_itself(step)) for step in steps)
    for step in filter(_acts_itself, steps):
        if step.step_type == "when" or not needed:
            step.planned = Match(lambda context: None, [])


def _only_the_judge_broke(trial: TrialRecord, stored: ScenarioRecord) -> bool:
    """Then the agent's work is whole, unless more of it was to follow."""
    kinds = " ".join(step.kind for step in stored.steps)
    broke = {step.role for step in trial.steps if step.status == "broke"}
    return trial.fault and broke == {Role.CRITIC} and not re.search("then.*(given|when)", kinds)
