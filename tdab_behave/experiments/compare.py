"""`tdab compare`: each scenario under two agents, or two guidances."""

import os
from collections.abc import Sequence
from pathlib import Path

from behave.model import Scenario, Step
from msgspec import structs

from tdab_behave.errors import Refusal, located
from tdab_behave.experiments.arms import ArmedSeries, Unfit, planned, treatment
from tdab_behave.experiments.contrasts import contrast
from tdab_behave.experiments.experiment import Experiment
from tdab_behave.experiments.history import top_of
from tdab_behave.experiments.sources import AtCommit, Swapped
from tdab_behave.processes.notices import announce
from tdab_behave.records.findings import Compared, LeftOut
from tdab_behave.report.plain import plain
from tdab_behave.runner.planning.plan import Plan, Planner, cue_of
from tdab_behave.scoring.comparison import MOST_TRIALS, Comparison
from tdab_behave.settings import Settings
from tdab_behave.stage.delivery import AddPlugin, DeliverSkill, LayGuidance
from tdab_behave.stage.givens import ChooseAgent, LayOutKata
from tdab_behave.stage.production import Production
from tdab_behave.workspace.git import commit_named
from tdab_behave.workspace.guidance import Source


class _Pair(ArmedSeries[Comparison]):
    def arm_of(self, number: int) -> int:
        return self.rule.arm_of(number)


class _Compare(Experiment[_Pair]):
    kind = "compare"
    subject: str

    def __init__(self, names: tuple[str, str], margin: float) -> None:
        super().__init__(margin)
        if names[0] == names[1]:
            raise Refusal(f'both arms are "{names[0]}", so they would be identical. Name two that differ.')
        self.names = names

    def both(self, scenario: Scenario, planner: Planner, productions: Sequence[Production]) -> list[Plan]:
        return [planned(planner, scenario, *arm) for arm in zip(self.names, productions, strict=True)]

    def series_of(self, plans: list[Plan]) -> _Pair:
        each = self.trials or MOST_TRIALS // 2
        return _Pair(plans, Comparison(2 * each, family=self.family, margin=self.margin), each)

    def findings(self, series: list[_Pair], left_out: tuple[LeftOut, ...]) -> Compared:
        contrasts = (
            contrast(each.records[0], each.records[1], each.rule.difference, self.family, each.halted)
            for each in series
        )
        return Compared(subject=self.subject, arms=self.names, contrasts=tuple(contrasts), left_out=left_out)


class CompareAgents(_Compare):
    subject = "agent"

    def settings(self, defines: dict[str, str]) -> tuple[Path, Settings]:
        if "agent" in defines:
            raise Refusal("-D agent does not go with --agent, which names the agent of each arm.")
        project, settings = super().settings(defines)
        with located("--agent"):
            for name in self.names:
                settings.profile(name)
        return project, settings

    def arms(self, scenario: Scenario, planner: Planner) -> list[Plan]:
        run = planner.production
        if own := next((cue.name for cue in planner.cues(scenario) if isinstance(cue, ChooseAgent)), None):
            raise Unfit(f'it names its own agent, "{own}", so the arms would be identical')
        a, b = (run.casting("agent", name) for name in self.names)
        if (a.rehearses and b.hosted) or (a.hosted and b.rehearses):
            script, model = (a, b) if a.rehearses else (b, a)
            raise Refusal(
                f'"{script.name}" plays a script, so setting it against "{model.name}" would say nothing about a '
                "model. Name two profiles with real models."
            )
        plans = self.both(scenario, planner, [run.varied(structs.replace(run.settings, agent=x.name)) for x in (a, b)])
        if treatment(plans[0]) == treatment(plans[1]):
            raise Unfit(f'"{a.name}" and "{b.name}" would run it in the same way, so the arms would be identical')
        return plans


class CompareGuidance(_Compare):
    """An arm is a folder, which takes the place of one that the scenario names; a git ref; or the working tree."""

    subject = "guidance"

    def __init__(self, names: tuple[str, str], margin: float) -> None:
        super().__init__(names, margin)
        self._places: list[Path | Source] = []
        self._by_name = False
        """Some scenario names one of the folders, so those that do not are about other guidance."""

    def preview(self, scenarios: Sequence[Scenario], planner: Planner) -> None:
        self._places = [_place(name, planner.production) for name in self.names]
        first, second = self._places
        if isinstance(first, Path) and isinstance(second, Path) and not any(_folders(x, planner) for x in scenarios):
            for scenario in scenarios:
                _add_guidance_step(scenario, os.path.relpath(first, planner.production.project))
        self._by_name = any(self._named(_folders(scenario, planner), planner) for scenario in scenarios)
        super().preview(scenarios, planner)
        for name, place in zip(self.names, self._places, strict=True):
            for note in place.absences(name) if isinstance(place, AtCommit) else ():
                announce(plain(note))

    def arms(self, scenario: Scenario, planner: Planner) -> list[Plan]:
        run = planner.production
        if not (folders := _folders(scenario, planner)):
            raise Unfit('it has no step such as Given the guidance "DIR", so the arms would be identical')
        sources = [
            place if isinstance(place, Source) else Swapped(run.scratch, self._to_swap(folders, planner), place)
            for place in self._places
        ]
        plans = self.both(scenario, planner, [run.varied(source=source) for source in sources])
        if treatment(plans[0]) == treatment(plans[1]):
            raise Unfit("the same guidance would reach its agent in both, so the arms would be identical")
        return plans

    def _named(self, folders: list[str | None], planner: Planner) -> list[str | None]:
        return [each for each in folders if each and (planner.production.project / each).resolve() in self._places]

    def _to_swap(self, folders: list[str | None], planner: Planner) -> str | None:
        candidates = self._named(folders, planner) if self._by_name else folders
        if not candidates:
            raise Unfit("it is about other guidance than either folder")
        if len(candidates) > 1:
            raise Unfit("it has several guidance steps, and exactly one of them must name a folder that is compared")
        return candidates[0]


def _folders(scenario: Scenario, planner: Planner) -> list[str | None]:
    cues = planner.cues(scenario)
    return list(dict.fromkeys(cue.folder for cue in cues if isinstance(cue, LayGuidance | DeliverSkill | AddPlugin)))


def _add_guidance_step(scenario: Scenario, folder: str) -> None:
    """After the kata, so that the folder is laid over it, and before the steps that might edit the guidance."""
    steps: list[Step] = scenario.steps
    at = max((count for count, step in enumerate(steps, 1) if isinstance(cue_of(step), LayOutKata)), default=0)
    steps.insert(at, Step(scenario.filename, scenario.line, "Given", "given", f'the guidance "{folder}"'))


def _place(name: str, run: Production) -> Path | Source:
    places = (base / Path(name).expanduser() for base in (Path.cwd(), run.project))
    folder = next((place.resolve() for place in places if name and place.is_dir()), None)
    try:
        top = top_of(run.project)
        commit = commit_named(top, name)
    except Refusal:
        if folder is None:
            raise Refusal(f'--guidance: "{name}" is neither a folder nor a branch, tag or commit here.') from None
        return run.source if folder == run.project.resolve() else folder
    if folder is not None:
        raise Refusal(f'--guidance: "{name}" is both a folder and a git ref. Write ./{name} or {name}^0.')
    return AtCommit(run.scratch, top, commit)
