"""`tdab ablate`: each scenario with a guidance file whole, and with each of its sections taken out."""

from pathlib import Path

from behave.model import Scenario
from msgspec import structs

from tdab_behave.errors import no_such
from tdab_behave.experiments.arms import ArmedSeries, Unfit, planned, treatment
from tdab_behave.experiments.contrasts import contrast
from tdab_behave.experiments.experiment import Experiment
from tdab_behave.experiments.sections import Section, sections_of
from tdab_behave.experiments.sources import Rewritten
from tdab_behave.reading.text import shown
from tdab_behave.records.findings import Ablated, LeftOut, SectionFinding
from tdab_behave.records.results import ScenarioRecord
from tdab_behave.runner.planning.plan import Plan, Planner
from tdab_behave.scoring.ablation import ROUNDS, Ablation, overall_worth
from tdab_behave.stage.production import Production


class _Rounds(ArmedSeries[Ablation]):
    def arm_of(self, number: int) -> int:
        section = self.rule.section_of(number)
        return 0 if section is None else section + 1

    def pair(self, section: int) -> tuple[ScenarioRecord, ScenarioRecord]:
        """The whole file's trials in the rounds that this section took part in, and the section's own."""
        whole, without = self.records[0], self.records[section + 1]
        last = max((trial.number for trial in without.trials), default=0)
        return structs.replace(whole, trials=[trial for trial in whole.trials if trial.number < last]), without


class Ablate(Experiment[_Rounds]):
    kind = "ablate"

    def __init__(self, file: Path, margin: float, level: int | None, only: list[str]) -> None:
        """`only` names the sections to try, by their headings."""
        super().__init__(margin)
        self._file, self._name = file.absolute(), shown(file)
        self._sections = _chosen(sections_of(file, level), only, self._name)
        self._without: list[Production] = []

    def arms(self, scenario: Scenario, planner: Planner) -> list[Plan]:
        run = planner.production
        self._without = self._without or [
            run.varied(source=Rewritten(run.scratch, self._file, section.rest)) for section in self._sections
        ]
        whole = planned(planner, scenario, "whole file", run)
        pairs = zip(self._sections, self._without, strict=True)
        lessened = [planned(planner, scenario, section.arm, production) for section, production in pairs]
        if treatment(whole) in map(treatment, lessened):
            raise Unfit(f"no guidance step of it brings {self._name} to the agent, so the arms would be identical")
        if whole.castings["agent"].rehearses:
            raise Unfit("its agent plays a script, which reads no guidance. Choose a real model with -D agent=PROFILE")
        return [whole, *lessened]

    def series_of(self, plans: list[Plan]) -> _Rounds:
        rounds = self.trials or ROUNDS
        return _Rounds(plans, Ablation(len(self._sections), rounds, family=self.family, margin=self.margin), rounds)

    def findings(self, series: list[_Rounds], left_out: tuple[LeftOut, ...]) -> Ablated:
        family, found = self.family * len(self._sections), [each.rule.findings for each in series]
        sections = (
            SectionFinding(
                heading=section.heading,
                lines=(section.first, section.last),
                tokens=section.tokens,
                worth=overall_worth([own[place] for own in found]),
                contrasts=tuple(
                    contrast(*each.pair(place), own[place].difference, family, each.halted)
                    for each, own in zip(series, found, strict=True)
                ),
            )
            for place, section in enumerate(self._sections)
        )
        return Ablated(file=self._name, sections=tuple(sections), left_out=left_out)


def _chosen(sections: list[Section], only: list[str], file: str) -> list[Section]:
    headings = {section.heading.lower() for section in sections}
    wanted = {name.lstrip("# ").strip().lower(): name for name in only}
    if unknown := [name for key, name in wanted.items() if key not in headings]:
        raise no_such("section", unknown[0], [section.heading for section in sections], file)
    return [section for section in sections if not wanted or section.heading.lower() in wanted]
