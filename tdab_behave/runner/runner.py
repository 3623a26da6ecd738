"""The behave runner: it plans every scenario, runs trials side by side, and replays them to behave's formatters."""

import errno
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from behave import runner
from behave.configuration import Configuration
from behave.exception import ConfigError, InvalidFileLocationError, InvalidFilenameError, TagExpressionError
from behave.formatter._registry import make_formatters
from behave.model import Scenario
from behave.runner import the_step_registry

from tdab_behave.errors import Fault, Refusal, exit_code_of
from tdab_behave.processes.notices import announce
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.redaction import Redactor
from tdab_behave.records.results import RunRecord
from tdab_behave.report.plain import plain
from tdab_behave.runner.gherkin.defusing import defuse
from tdab_behave.runner.gherkin.parser import read_features
from tdab_behave.runner.gherkin.step_finder import StepFinder
from tdab_behave.runner.planning.description import described_feature, own_code
from tdab_behave.runner.planning.plan import Planner
from tdab_behave.runner.programmes.programme import Programme
from tdab_behave.runner.programmes.shards import Split
from tdab_behave.runner.scheduling.notice import opening_notice
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.runner.scheduling.sitting import Sitting
from tdab_behave.runner.trials.attempt import TrialContext
from tdab_behave.runner.trials.trial import STOCK_RUN, Trial
from tdab_behave.settings import overrides
from tdab_behave.stage.production import Production
from tdab_behave.workspace.janitor import Janitor
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import digest_of

if TYPE_CHECKING:
    from tdab_behave.runner.cluster.venue import Cluster

_BEHAVE_REFUSALS = (ConfigError, InvalidFileLocationError, InvalidFilenameError, FileNotFoundError, TagExpressionError)


def run_behave(arguments: Sequence[str], programme: Programme) -> int:
    """Run a programme as `behave ARGUMENTS` would run its own, and give the exit code."""
    try:
        config = Configuration(list(arguments))
    except _BEHAVE_REFUSALS as error:
        raise Refusal(str(error)) from None
    config.format = config.format or [config.default_format]
    if not programme.shown:
        config.format, config.outputs, config.reporters = [], [], []
    return Runner(config, programme, arguments).perform()


class Runner(runner.Runner):  # type: ignore[misc]
    runs_trials = True

    def __init__(self, config: Any, programme: Programme | None = None, arguments: Sequence[str] | None = None) -> None:
        super().__init__(config)
        self.trial: Trial | None = None
        """The one that is running in this process."""
        self._programme = programme or Programme()
        self._arguments = sys.argv[1:] if arguments is None else arguments
        self._redactor = Redactor()
        self._janitor: Janitor

    def run(self) -> bool:
        """behave knows only the exit codes 0 and 1, so any other leaves by SystemExit."""
        try:
            code = exit_code_of(self.perform, lambda problem: announce(plain(self._redactor.text(problem))))
        except KeyboardInterrupt:
            code = 3
        if code > 1:
            raise SystemExit(code)
        return bool(code)

    def perform(self) -> int:
        try:
            return self._perform()
        except OSError as error:
            where = f" Make room for the run folder, and in {tempfile.gettempdir()}." * (error.errno == errno.ENOSPC)
            raise Fault(f"the run could not go on: {error}.{where}") from None

    def _perform(self) -> int:
        # Not all of `userdata`: what a team keeps there in behave's settings is its own, whatever the names.
        defines = dict(self.config.userdata_defines or ())
        if any(word.startswith(("-j", "--jobs", "--parallel")) for word in self._arguments):
            defines.setdefault("jobs", str(self.config.jobs))
        project, settings = self._programme.settings(defines)
        hidden = [*self._programme.hidden(), *([Path(settings.out).expanduser().absolute()] if settings.out else [])]
        trials = not (self.config.dry_run or self._programme.replayed)
        self._janitor = Janitor(Scratch(project, confine=settings.confine, secret=hidden), trials=trials)
        with self.path_manager, self._janitor as scratch:
            production = Production(settings, scratch, self._redactor)
            code = own_code(project, self._load(project))
            scratch.keep_secret(*{_features_around(Path(each.filename).absolute(), project) for each in self.features})
            ours = overrides(defines)
            theirs = sorted(defines.keys() - ours.keys())
            code |= {f"-D {key}": digest_of(os.fsencode(defines[key])) for key in theirs}
            planner = Planner(production, self.step_registry, ours, code, self.config.dry_run, self._programme.replayed)
            split = Split(settings.shard, self._programme)
            if not settings.cluster or planner.dry or planner.replayed:
                return self._run_planned(planner, split, None)
            from tdab_behave.runner.cluster.venue import joined

            with joined(self, planner) as cluster:
                return self._run_planned(planner, split, cluster)

    def _load(self, project: Path) -> list[Path]:
        """Load hooks, steps and features. Gives the files of the team's code."""
        # At start-up behave replaces `step_registry.registry`, but its decorators go on filling this one.
        self.step_registry: StepFinder = StepFinder(the_step_registry, project)
        try:
            self.setup_paths()
            self.context = TrialContext(self)
            self.load_hooks()
            self.load_step_definitions()
            locations = [each for each in self.feature_locations() if not self.config.exclude(each)]
            self.features.extend(read_features(locations, self.config.lang, self.step_registry))
        except InvalidFilenameError as error:
            raise Refusal(f"{error} is neither a folder nor a .feature file.") from None
        except _BEHAVE_REFUSALS as error:
            raise Refusal(f"{type(error).__name__}: {error}") from None
        except Refusal:
            raise
        except Exception:
            raise Refusal(f"the project's steps or hooks could not be loaded:\n{traceback.format_exc()}") from None
        base = Path(self.base_dir)
        return [base / self.config.environment_file, *sorted((base / self.config.steps_dir).rglob("*.py"))]

    def _run_planned(self, planner: Planner, split: Split, cluster: "Cluster | None") -> int:
        config, programme, production = self.config, self._programme, planner.production
        planned = self._plan(planner, split)
        series = [each for each in planned.values() if each]
        files = {record.file for each in series for record in each.records}
        features = [
            each for feature in self.features if (each := described_feature(feature, production.project)).file in files
        ]
        for feature in self.features:
            defuse(feature, config.dry_run)
        if config.dry_run:
            self.step_registry.list_built_in()
            self._make_formatters()
            return int(self.run_model())
        programme.check(production.settings, series)
        if cluster:
            cluster.prepare(series)
        folder, record = programme.open(production.project, production.settings, self._arguments)
        # Only now, since their files may lie in the run folder, which had to be empty.
        self._make_formatters()
        record.features, record.troubled = features, False
        split.note(record)
        venue = cluster.seated(folder, record) if cluster else programme.venue(self, folder, record)
        sitting = Sitting(self, production, series, folder, record, venue)
        if notice := opening_notice(series, production, sitting.pool.purse):
            announce(notice)
        troubled = self._walk(sitting, planned, lambda scenario: self._plan_late(scenario, planner, split, sitting))
        split.note(record)
        return self._close(sitting, production.project, troubled)

    def _make_formatters(self) -> None:
        self.formatters = make_formatters(self.config, self.config.outputs)
        for formatter in self.formatters:
            self.step_registry.suit(formatter)

    def _plan(self, planner: Planner, split: Split) -> dict[int, Series | None]:
        """The series of each selected scenario, by its `id`. None for one that is left out."""
        scenarios = [scenario for feature in self.features for scenario in feature.walk_scenarios()]
        for scenario in scenarios:
            planner.id_of(scenario)
        chosen = [scenario for scenario in scenarios if scenario.should_run(self.config)]
        self._programme.preview(chosen, planner)
        if not chosen:
            where = " ".join(map(str, self._arguments)) or "the project"
            raise Refusal(f"no scenario was selected by {where}, of {len(scenarios)} found. Nothing would be tested.")
        return {id(each): split.share(self._programme.series(each, planner, self.config.stop)) for each in chosen}

    def _walk(
        self, sitting: Sitting, planned: dict[int, Series | None], plan_late: Callable[[Scenario], Series | None]
    ) -> bool:
        """Have behave walk its model, with a series in place of each scenario. Answers whether anything went wrong."""

        def run_scenario(scenario: Scenario, runner: Any) -> bool:
            if id(scenario) not in planned and scenario.should_run(self.config):
                planned[id(scenario)] = plan_late(scenario)
            if (found := planned.get(id(scenario))) and scenario.should_run() and not self.aborted:
                return sitting.play(scenario, found, self._programme.shown)
            if scenario.should_run(self.config) and not self.aborted:
                scenario.mark_skipped()
            return bool(STOCK_RUN(scenario, runner))

        Scenario.run = run_scenario
        try:
            with sitting.held():
                return bool(self.run_model())
        except KeyboardInterrupt:
            return True
        finally:
            Scenario.run = STOCK_RUN

    def _close(self, sitting: Sitting, project: Path, troubled: bool) -> int:
        """Finish the record, publish it, and give the exit code."""
        programme, record = self._programme, sitting.record
        programme.close(project, sitting.folder, record)
        self._janitor.begin()
        record.troubled |= troubled and record.finished and programme.exit_code(record) in (0, 2)
        written = self._publish(sitting, project)
        code = programme.exit_code(record)
        # A hook outside any trial has failed, or the record is not on disk.
        return 3 if code in (0, 2) and (troubled or record.troubled or not written) else code

    def _plan_late(self, scenario: Scenario, planner: Planner, split: Split, sitting: Sitting) -> Series | None:
        """A hook has changed an outline's Examples, so that behave has made its scenarios anew."""
        rows = {id(row) for row in scenario.parent.scenarios}
        for series in sitting.series[:]:
            if (old := series.plans[0].scenario).parent is scenario.parent and id(old) not in rows:
                sitting.series.remove(series)
        late = split.share(self._programme.series(scenario, planner, self.config.stop))
        if late:
            for record in late.records:
                record.late = True
            late.prepare(sitting.folder)
            sitting.series.append(late)
        return late

    def _publish(self, sitting: Sitting, project: Path) -> bool:
        """Write the record and the report, and print the summary. Answers whether all was written."""
        from tdab_behave.report.site import write_report

        folder: RunFolder = sitting.folder
        report: Path | None = None
        try:
            sitting.write()
            record: RunRecord = folder.read()
            report = write_report(folder, record, project)
        except OSError as error:
            announce(f"The run folder could not be written: {error}")
            record = self._redactor.copy(sitting.record)
        stream = sys.stdout if self.config.summary else sys.stderr
        print(self._programme.summary(record, report, stream.isatty() and self.config.has_colored_mode()), file=stream)
        return report is not None


def _features_around(file: Path, project: Path) -> Path:
    """The folder of features that a file lies in, or else the file alone."""
    folders = (each for each in file.parents if each.name == "features" and not project.is_relative_to(each))
    return next(folders, file)
