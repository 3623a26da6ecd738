"""`tdab bisect`: each scenario as it is today, with its guidance as each commit between two had it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from behave.model import Scenario

from tdab_behave.errors import Refusal
from tdab_behave.experiments.arms import ArmedSeries, Placed, Unfit, planned, treatment
from tdab_behave.experiments.contrasts import contrast
from tdab_behave.experiments.experiment import Experiment
from tdab_behave.experiments.history import Commit, line_between, top_of
from tdab_behave.experiments.sources import AtCommit
from tdab_behave.processes.notices import announce
from tdab_behave.records.findings import Bisected, CommitFinding, Hunt, LeftOut
from tdab_behave.records.results import ScenarioRecord, TrialRecord
from tdab_behave.report.plain import plain
from tdab_behave.report.standing import standing
from tdab_behave.runner.planning.plan import Plan, Planner
from tdab_behave.scoring.bisection import Bisection, Search
from tdab_behave.scoring.comparison import MOST_TRIALS


@dataclass
class _Version:
    """One state of a scenario's guidance."""

    commit: Commit
    """The first to have it."""
    plan: Plan
    untestable: list[tuple[Commit, str]] = field(default_factory=list)
    """Those just before it with whose guidance the scenario is refused, and why. No trial can clear them."""


class _Hunt(ArmedSeries[Bisection]):
    def __init__(self, versions: list[_Version], rule: Bisection, trials: int) -> None:
        super().__init__([version.plan for version in versions], rule, trials // 2)
        self.versions, self._ended = versions, False

    def arm_of(self, number: int) -> int:
        return self.rule.commit_of(number)

    def most_trials(self, plan: Plan) -> int:
        """Where the search will go is not known, so its share is put down to the ends."""
        return super().most_trials(plan) if plan is self.plans[0] or plan is self.plans[-1] else 0

    @property
    def records(self) -> list[ScenarioRecord]:
        """In the end, a commit at which no trial ran is not listed."""
        good, *between, bad = super().records
        return [good, *(each for each in between if each.trials or each.abandoned or not self._ended), bad]

    def plan_of(self, trial: TrialRecord) -> Plan | None:
        alike = [plan for plan in self.plans if plan.fingerprint == trial.fingerprint]
        return alike[0] if len(alike) == 1 else None

    def recall(self, trials: list[Placed], faults: list[Placed]) -> None:
        """A fault from before the search stays, so that the search begins after the same trial as it did."""
        places = {id(plan): place for place, plan in enumerate(self.plans)}
        inner = [trial.number for plan, trial in trials if 0 < places[id(plan)] < len(self.plans) - 1]
        taken = {trial.number for _, trial in trials}
        staying = [each for each in faults if each[1].number < min(inner, default=0) and each[1].number not in taken]
        for plan, trial in sorted([*trials, *staying], key=lambda each: each[1].number):
            if self.rule.recall(trial.number, places[id(plan)]):
                trial.abandoned = None
                self.count(plan, trial)

    def conclude(self) -> None:
        self._ended = True
        super().conclude()


class Bisect(Experiment[_Hunt]):
    kind = "bisect"

    def __init__(self, good: str, bad: str, margin: float) -> None:
        super().__init__(margin)
        self._good, self._bad = good, bad
        self._line: list[Commit] = []
        self._sources: dict[str, AtCommit] = {}
        self._versions: dict[int, list[_Version]] = {}

    def preview(self, scenarios: Sequence[Scenario], planner: Planner) -> None:
        self._top = top_of(planner.production.project)
        self._line = line_between(self._top, self._good, self._bad)
        super().preview(scenarios, planner)
        for name, commit in ((self._good, self._line[0]), (self._bad, self._line[-1])):
            for note in self._source(commit, planner).absences(name):
                announce(plain(note))

    def arms(self, scenario: Scenario, planner: Planner) -> list[Plan]:
        """Commits in a row that give the agent the same guidance are one arm."""
        good, *later = self._line
        versions = [_Version(good, self._planned(scenario, planner, good))]
        present = treatment(versions[0].plan)
        if present == treatment(self._planned(scenario, planner, later[-1])):
            raise Unfit("the same guidance would reach its agent at GOOD and at BAD, so the arms would be identical")
        source = self._source(good, planner)
        untestable: list[tuple[Commit, str]] = []
        for commit in later:
            if not source.rests_on(commit.changed):
                continue
            source = self._source(commit, planner)
            try:
                plan = self._planned(scenario, planner, commit)
            except Refusal as refusal:
                untestable.append((commit, str(refusal).partition('": ')[2]))
                continue
            if (given := treatment(plan)) != present:
                versions.append(_Version(commit, plan, untestable))
            present, untestable = given, []
        self._versions[id(scenario)] = versions
        return [version.plan for version in versions]

    def series_of(self, plans: list[Plan]) -> _Hunt:
        trials = self.trials or MOST_TRIALS
        rule = Bisection(len(plans) - 1, trials, family=self.family, margin=self.margin)
        return _Hunt(self._versions[id(plans[0].scenario)], rule, trials)

    def findings(self, series: list[_Hunt], left_out: tuple[LeftOut, ...]) -> Bisected:
        return Bisected(good=self._good, bad=self._bad, hunts=tuple(map(self._hunt, series)), left_out=left_out)

    def _hunt(self, series: _Hunt) -> Hunt:
        rule, commits = series.rule, _commits(series)
        ends = contrast(series.records[0], series.records[-1], rule.ends, self.family, series.halted)
        verdict, reason = rule.verdict or Search.INCONCLUSIVE, rule.reason
        if rule.suspects is None and ends.difference.verdict is not rule.ends.verdict:
            verdict, reason = Search.INCONCLUSIVE, ends.reason
        elif series.halted:
            reason += f" It was stopped: {series.halted}."
        if unclear := sum(each.suspect and each.untestable is not None for each in commits):
            verdict = Search.INCONCLUSIVE
            reason += f" It may as well have been any of {unclear} more, with whose guidance the scenario cannot run."
        confidence = rule.suspects.confidence if rule.suspects else None
        return Hunt(verdict=verdict, reason=reason, ends=ends, commits=commits, confidence=confidence)

    def _source(self, commit: Commit, planner: Planner) -> AtCommit:
        if commit.hash not in self._sources:
            self._sources[commit.hash] = AtCommit(planner.production.scratch, self._top, commit.hash)
        return self._sources[commit.hash]

    def _planned(self, scenario: Scenario, planner: Planner, commit: Commit) -> Plan:
        production = planner.production.varied(source=self._source(commit, planner))
        return planned(planner, scenario, commit.short, production)


def _commits(series: _Hunt) -> tuple[CommitFinding, ...]:
    suspects, chances, found = series.rule.suspects, series.rule.chances, []
    for place, version in enumerate(series.versions):
        suspect, record = bool(suspects and suspects.first <= place <= suspects.last), version.plan.record
        found += [
            CommitFinding(hash=commit.hash, subject=commit.subject, suspect=suspect, untestable=why)
            for commit, why in version.untestable
        ]
        found.append(
            CommitFinding(
                hash=version.commit.hash,
                subject=version.commit.subject,
                arm=record.arm if record.trials else None,
                figures=standing(record).figures,
                chance=chances[place - 1] if chances and place else None,
                suspect=suspect,
            )
        )
    return tuple(found)
