"""The audit as a run: one scenario, made here, whose trials are the recordings."""

import os
import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from behave.configuration import Configuration
from behave.model import Feature, Scenario, Step, Table
from behave.runner import the_step_registry
from behave.runner_util import load_step_modules

from tdab_behave.checks import scorecards
from tdab_behave.errors import Refusal
from tdab_behave.reading.text import shown
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.redaction import Redactor
from tdab_behave.records.results import RunRecord
from tdab_behave.runner.audit import table
from tdab_behave.runner.audit.review import review
from tdab_behave.runner.audit.reviewers import Reviewers
from tdab_behave.runner.audit.scorecard import DEFAULT
from tdab_behave.runner.audit.totals import Totals, totals_of
from tdab_behave.runner.gherkin.step_finder import CueMatch, StepFinder
from tdab_behave.runner.planning.plan import Planner
from tdab_behave.runner.programmes.programme import Programme
from tdab_behave.runner.runner import Runner
from tdab_behave.runner.scheduling.series import GatedSeries, Series
from tdab_behave.runner.trials.attempt import TrialContext
from tdab_behave.runner.trials.forked import Venue
from tdab_behave.settings import FILE, Settings, load_settings, overrides
from tdab_behave.stage import whens
from tdab_behave.stage.critic import Decide
from tdab_behave.stage.cues import Brief, Cue, Survey
from tdab_behave.stage.givens import LayOutKata
from tdab_behave.workspace.store import write_atomically

TOTALS = "audit.json"
_MOST_JOBS = 8
_PLACE = "tdab audit"


@dataclass(frozen=True)
class Request:
    project: Path
    source: str
    """Where the recordings were found, in words."""
    recordings: list[Path]
    skipped: list[Path]
    scorecard: Path | None = None
    kata: str | None = None
    as_json: bool = False


class _ReviewFound(whens.Review, frozen=True):
    recordings: list[Path]

    def survey(self, brief: Brief, survey: Survey) -> None:
        survey.recordings = self.recordings


class Audit(Programme):
    kind = "audit"
    replayed = True
    shown = False

    def __init__(self, request: Request) -> None:
        self.request = request
        self._given: scorecards.Scorecard | None = None
        self._reviewers: Reviewers
        self._totals: Totals
        self._redactor = Redactor()

    def settings(self, defines: dict[str, str]) -> tuple[Path, Settings]:
        """Of tdab.yaml, only what concerns the judge and spending: the rest is about running agents."""
        project = self.request.project
        stated = load_settings(project, defines) if (project / FILE).is_file() else Settings()
        kept = ("judge", "judge_prompt", "agents", "timeout", "budget", "max_trials", "retries")
        if others := overrides(defines).keys() - {*kept, "jobs", "out", "pass_rate"}:
            raise Refusal(f"-D {min(others)}: an audit has no use for this setting.")
        jobs = stated.jobs if stated.judge and self.request.scorecard else min(os.cpu_count() or 1, _MOST_JOBS)
        values: dict[str, Any] = {key: getattr(stated, key) for key in kept} | {"jobs": jobs} | overrides(defines)
        return project, Settings(**values, confine=bool(stated.judge and stated.confine))

    def feature(self) -> Feature:
        request = self.request
        self._given = scorecards.from_file(request.scorecard) if request.scorecard else None
        card = self._given or DEFAULT
        rows = Table(["criterion", "weight"], rows=[[line.text, str(line.weight)] for line in card.lines])
        steps = [_step("Given", f'the kata "{request.kata}"', LayOutKata(request.kata))] if request.kata else []
        steps += [
            _step("When", f"{request.source} are reviewed", _ReviewFound(".", request.recordings)),
            _step("Then", f"the scorecard reaches {card.threshold * 100:g}%:", Decide(card), rows),
        ]
        scenario = Scenario(_PLACE, 0, "Scenario", f"Audit of {request.source}", steps=steps)
        return Feature(_PLACE, 0, "Feature", "Audit", scenarios=[scenario])

    def series(self, scenario: Scenario, planner: Planner, stop_early: bool) -> Series:
        plan = planner.plan(scenario)
        plan.record.file, self._redactor = "", planner.production.redactor
        if self.request.kata:
            plan.brief.kata = planner.production.kata(self.request.kata)
        return GatedSeries(plan)

    def venue(self, runner: Any, folder: RunFolder, record: RunRecord) -> Venue:
        self._reviewers = Reviewers(partial(review, scorecard=self._given, folder=folder))
        return self._reviewers

    def close(self, project: Path, folder: RunFolder, record: RunRecord) -> None:
        [scenario] = record.scenarios
        claims = [claim for trial in scenario.trials for claim in self._reviewers.claims.get(trial.number, ())]
        found = totals_of(
            scenario, self._given or DEFAULT, claims, map(shown, self.request.skipped), shown(folder.path)
        )
        self._totals = self._redactor.copy(found)
        with suppress(OSError):  # The record that follows meets the same trouble, and says so.
            write_atomically(folder.path / TOTALS, self._json())

    def summary(self, record: RunRecord, report: Path | None, colour: bool) -> str:
        if self.request.as_json:
            return self._json().decode()
        return table.summary(self._totals, record, self.request.source, shown(report) if report else None, colour)

    def _json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self._totals), indent=1)


def _step(keyword: str, text: str, cue: Cue, rows: Table | None = None) -> Step:
    step = Step(_PLACE, 0, keyword, keyword.lower(), text, table=rows)
    step.planned = CueMatch(_step, None, step, cue)
    return step


class _Auditor(Runner):
    """It reads no feature and runs no hook of the project's. Its steps are loaded only for a scorecard's sake."""

    _programme: Audit

    def _load(self, project: Path) -> list[Path]:
        self.step_registry = StepFinder(the_step_registry, project)
        self.context = TrialContext(self)
        folders = list(_own_steps(project)) if self._programme.request.scorecard else []
        self.path_manager.add(str(project))
        try:
            load_step_modules(list(map(str, folders)))
        except Refusal:
            raise
        except Exception:
            raise Refusal(f"the project's steps could not be loaded:\n{traceback.format_exc()}") from None
        self.features.append(self._programme.feature())
        return [file for folder in folders for file in folder.glob("*.py")]


def _own_steps(project: Path) -> Iterable[Path]:
    """A folder of that name may be anything, so it is run only if it names this package."""
    for folder in (project / "steps", project / "features" / "steps", project / "tests" / "features" / "steps"):
        if any(b"tdab_behave" in file.read_bytes() for file in folder.glob("*.py")):
            yield folder


def run_audit(request: Request, defines: Sequence[str]) -> int:
    config = Configuration([f"--define={each}" for each in defines], load_config=False)
    config.format, config.outputs, config.reporters = [], [], []
    return _Auditor(config, Audit(request), sys.argv[1:]).perform()
