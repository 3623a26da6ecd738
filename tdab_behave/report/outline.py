"""A run, arranged for reading: its headline, its facts, what went wrong, and its scenarios by feature and Rule."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

import msgspec

from tdab_behave.records.results import (
    AgentRecord,
    CriterionRecord,
    FeatureRecord,
    RunRecord,
    ScenarioRecord,
    TrialRecord,
)
from tdab_behave.report import wording
from tdab_behave.report.headlines import WORST_FIRST, headline_of, unfinished
from tdab_behave.report.recordings import Recording, recordings_of
from tdab_behave.report.standing import CriterionStanding, Spent, Standing, standing, untried
from tdab_behave.scoring.figures import Figures
from tdab_behave.scoring.scorecard import REQUIRED
from tdab_behave.scoring.verdicts import Outcome, ScenarioVerdict, TrialVerdict
from tdab_behave.workspace.store import digest_of

MOST_COLUMNS = 40


def version_of(files: Mapping[str, str]) -> str:
    """A short name for the content of these files. Empty if there are none."""
    return digest_of(msgspec.json.encode(files, order="sorted"))[:7] if files else ""


def distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


@dataclass
class Listing:
    """A scenario in the report."""

    scenario: ScenarioRecord
    standing: Standing
    key: str
    """Its folder and its anchor, which no other listing has."""

    @property
    def folder(self) -> str:
        return f"scenarios/{self.key}/"

    @property
    def href(self) -> str:
        return f"{self.folder}index.html"

    @property
    def troubled(self) -> bool:
        return self.scenario.verdict not in (ScenarioVerdict.PASSED, ScenarioVerdict.SKIPPED)

    @property
    def reason(self) -> str:
        """Why the trials add up to the verdict. Empty where a lone trial's verdict says it all."""
        return self.scenario.reason if len(self.scenario.trials) != 1 or self.scenario.gate.trials > 1 else ""

    @cached_property
    def agents(self) -> list[AgentRecord]:
        """As the trials reported them, which may say more than the profile does."""
        ran = [trial.agent for trial in self.scenario.trials if trial.agent]
        return list(dict.fromkeys(ran or filter(None, [self.scenario.agent])))

    @cached_property
    def guidance(self) -> str:
        """Its folder, where it has one, and its version, as in `tdd 128fc5b`."""
        files = self.scenario.fingerprint.guidance
        levels = zip(*(path.split("/")[:-1] for path in files), strict=False)
        shared = takewhile(lambda names: len(set(names)) == 1 and not names[0].startswith("."), levels)
        return " ".join([*[names[0] for names in shared][-1:], version_of(files)])

    @property
    def missed(self) -> list[CriterionStanding]:
        """The criteria that were not always met. Unmet ones come first: the required, then the most often unmet."""

        def gravity(each: CriterionStanding) -> tuple[bool, bool, int, int]:
            return bool(each.figures.failures), each.weight == REQUIRED, each.figures.failures, each.figures.doubts

        return sorted((each for each in self.standing.criteria if each.misses), key=gravity, reverse=True)

    @cached_property
    def columns(self) -> list[TrialRecord]:
        """The trials of the grid. If there are too many, those that did not pass have the first claim."""
        chosen = sorted(self.scenario.trials, key=lambda trial: trial.verdict is TrialVerdict.PASSED)[:MOST_COLUMNS]
        return sorted(chosen, key=lambda trial: trial.number)

    @property
    def telling(self) -> TrialRecord | None:
        """The trial to look at first."""
        return min(self.scenario.trials, key=lambda trial: trial.verdict is TrialVerdict.PASSED, default=None)

    def cells(self, criterion: CriterionStanding) -> list[tuple[TrialRecord, CriterionRecord | None]]:
        """The criterion's row of the grid."""
        found = {trial.number: record for trial, record in criterion.findings}
        return [(trial, found.get(trial.number)) for trial in self.columns]

    def outcome_of(self, step: int) -> Outcome | None:
        """The worst verdict, over all trials, on a step that states one criterion."""
        outcomes = self._outcomes(step)
        return outcomes[0] if len(outcomes) == 1 else None

    def outcomes_of_rows(self, step: int) -> list[Outcome | None]:
        """The same for each row of a step's table, if they are its criteria."""
        texts = [each.text for each in self.standing.criteria if each.step == step]
        rows = self.scenario.steps[step].table[1:]
        stated = len(rows) == len(texts) and all(text in row for text, row in zip(texts, rows, strict=True))
        return self._outcomes(step) if stated else []

    def _outcomes(self, step: int) -> list[Outcome | None]:
        return [_worst(each.figures) for each in self.standing.criteria if each.step == step]


def _worst(figures: Figures) -> Outcome | None:
    counts = {Outcome.UNMET: figures.failures, Outcome.UNDECIDED: figures.doubts, Outcome.MET: figures.passes}
    return next((outcome for outcome, count in counts.items() if count), None)


@dataclass
class Chapter:
    feature: FeatureRecord
    rules: dict[str | None, list[Listing]] = field(default_factory=dict)

    @property
    def listings(self) -> list[Listing]:
        return [listing for listings in self.rules.values() for listing in listings]

    @property
    def verdict(self) -> ScenarioVerdict:
        return min((each.scenario.verdict for each in self.listings), key=WORST_FIRST.index)


class Outline:
    def __init__(self, run: RunRecord) -> None:
        self.run = run
        self.listings: list[Listing] = []
        taken: Counter[str] = Counter()
        for scenario in run.scenarios:
            # A record may come from elsewhere, so its ids are not trusted as paths.
            key = re.sub(r"[^a-z0-9]+", "-", scenario.id.lower())[:100].strip("-") or "scenario"
            taken[key] += 1
            key += f"_{taken[key]}" if taken[key] > 1 else ""
            self.listings.append(Listing(scenario, standing(scenario), key))
        verdicts = Counter(scenario.verdict for scenario in run.scenarios)
        self.counts = {verdict: verdicts[verdict] for verdict in WORST_FIRST if verdicts[verdict]}
        self.ran = [each for each in self.listings if each.scenario.verdict is not ScenarioVerdict.SKIPPED]
        self.rehearsed = sum(each.scenario.rehearsal for each in self.ran)
        self.verdict, self.headline = headline_of(run)
        self.unfinished = unfinished(run)
        self.untried = sum(untried(scenario, run) for scenario in run.scenarios)
        self.noun = "recording" if run.kind == "audit" else "trial"
        self.carried = sum(bool(scenario.carried_from) for scenario in run.scenarios)
        self.spent = Spent.by(run)

    @cached_property
    def arms(self) -> dict[tuple[str, str | None], Listing]:
        """By the scenario's id and the arm."""
        return {(each.scenario.id, each.scenario.arm): each for each in self.listings}

    @cached_property
    def recordings(self) -> list[Recording]:
        return recordings_of(self.run)

    @property
    def troubled(self) -> list[Listing]:
        listings = (each for each in self.listings if each.troubled and not untried(each.scenario, self.run))
        return sorted(listings, key=lambda each: WORST_FIRST.index(each.scenario.verdict))

    @property
    def blemished(self) -> list[Listing]:
        """Those that passed, although a criterion or a whole trial did not."""
        return [each for each in self.listings if not each.troubled and (each.missed or each.standing.mishaps)]

    @cached_property
    def facts(self) -> dict[str, str]:
        """What was under test, by label."""
        agents = [agent for each in self.ran for agent in each.agents]
        judges = (each.scenario.fingerprint.judge for each in self.ran)
        facts = {
            "Agent": distinct(map(wording.program, agents)),
            "Model": distinct(map(wording.model, agents)),
            "Judge": distinct(each.get("model") or each.get("type", "") for each in judges),
            "Guidance": distinct(each.guidance for each in self.ran),
        }
        return {label: wording.listed(values) for label, values in facts.items() if values}

    @cached_property
    def chapters(self) -> list[Chapter]:
        features = {(each.file, each.name): each for each in self.run.features}
        chapters: dict[tuple[str, str], Chapter] = {}
        for listing in self.listings:
            file, name = key = (listing.scenario.file, listing.scenario.feature)
            chapter = chapters.setdefault(key, Chapter(features.get(key) or FeatureRecord(name=name, file=file)))
            chapter.rules.setdefault(listing.scenario.rule, []).append(listing)
        return list(chapters.values())

    @property
    def tags(self) -> list[str]:
        of_features = (tag for chapter in self.chapters for tag in chapter.feature.tags)
        return sorted({*of_features, *(tag for each in self.listings for tag in each.scenario.tags)})
