"""One sitting of a run: its series are finished in behave's order, and its record is kept up to date."""

import os
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile
from typing import Any

from behave.model import Scenario

from tdab_behave.processes import forks
from tdab_behave.processes.notices import announce
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import RunRecord
from tdab_behave.report.progress import Progress
from tdab_behave.runner.planning.description import container_of
from tdab_behave.runner.scheduling.pool import Pool
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.runner.trials.forked import Venue
from tdab_behave.runner.trials.orders import Ending
from tdab_behave.runner.trials.playback import replay
from tdab_behave.runner.trials.trial import Trial
from tdab_behave.stage.production import Production

_CONTAINER_HOOKS = [f"{side}_{level}" for side in ("before", "after") for level in ("feature", "rule", "tag")]
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_CORES = os.cpu_count() or 1


class Sitting:
    def __init__(
        self,
        runner: Any,
        production: Production,
        series: list[Series],
        folder: RunFolder,
        record: RunRecord,
        venue: Venue,
    ) -> None:
        self.series, self.folder, self.record = series, folder, record
        self.pool = Pool(venue, production.settings, series, record)
        self._runner, self._production = runner, production
        self._awaited = [scenario for scenario in record.scenarios if scenario.late]
        """Of an earlier sitting. Each stays in the record until behave reaches it again."""
        self._progress = Progress()
        self._concluded: set[Series] = set()
        self._began, self._earlier = time.monotonic(), record.seconds
        self._next_write, self._unwritten = 0.0, False
        self._in_pool = False

    @contextmanager
    def held(self) -> Iterator[None]:
        """However it ends, no trial is left running and every series has a verdict."""
        handlers = {number: forks.handle(number, self._on_signal) for number in _SIGNALS}
        try:
            for series in self.series:
                series.prepare(self.folder)
            for scenario in (record for series in self.series for record in series.records):
                self.folder.keep(
                    scenario.fingerprint.guidance.values(), self._production.scratch.store, self._production.redactor
                )
            self.write()
            yield
        finally:
            self._in_pool = True
            self._wind_up()
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def play(self, scenario: Scenario, series: Series, shown: bool) -> bool:
        """What `Scenario.run` does. Answers whether the scenario failed."""
        plan = series.plans[0]
        if plan.plain and (order := series.next_order()):
            trial = Trial(self._runner, scenario, None)
            started = time.monotonic()
            trial.run()
            ending = trial.ending(order.number)
            ending.trial.seconds, ending.trial.fingerprint = round(time.monotonic() - started, 6), plan.fingerprint
            self.pool.interruptions += trial.interrupted
            series.start(order)
            series.accept(order, ending)
            series.halt("the run was interrupted")
            self._conclude(series)
            return bool(scenario.status.has_failed())
        self._finish(series, self._ahead(series))
        if self.pool.interruptions:
            self._runner.aborted = True
        if not shown:
            scenario.mark_skipped()
            return False
        return replay(self._runner, scenario, plan.record, series.playback(plan.record))

    def write(self) -> None:
        started = time.monotonic()
        self.record.seconds = round(self._earlier + started - self._began, 3)
        present = [record for series in self.series for record in series.records]
        reached = {record.id for record in present}
        self.record.scenarios = present + [record for record in self._awaited if record.id not in reached]
        self.folder.write(self.record, self._production.redactor)
        # Each trial is on disk as it ends. Rewriting the whole record must stay a small share of the run.
        self._next_write = time.monotonic() + 50 * (time.monotonic() - started)
        self._unwritten = False

    def _finish(self, series: Series, ahead: Sequence[Series]) -> None:
        self._in_pool = True
        try:
            self.pool.finish(series, ahead, lambda ending: self._tick(series, ending))
        finally:
            self._in_pool = False
            self._progress.clear()
        self._conclude(series)

    def _conclude(self, series: Series) -> None:
        if series not in self._concluded:
            self._concluded.add(series)
            series.conclude()
            self._unwritten = True

    def _ahead(self, series: Series) -> list[Series]:
        """The later series whose trials may start now, as no code of the team's would run in between."""
        if self._runner.config.stop:
            return []
        container = container_of(series.plans[0].scenario)
        hooked = any(name in self._runner.hooks for name in _CONTAINER_HOOKS)

        def is_near(later: Series) -> bool:
            return not later.plans[0].plain and (not hooked or container_of(later.plans[0].scenario) is container)

        following = takewhile(is_near, islice(self.series, self.series.index(series) + 1, None))
        wanted = (later for later in following if not later.settled and later.plans[0].scenario.should_run())
        return list(islice(wanted, 16 * self._production.settings.jobs))

    def _tick(self, series: Series, ending: Ending | None) -> None:
        self._progress.update(
            series.records, self.pool.running, len(self._concluded), len(self.series), ending.trial if ending else None
        )
        self._unwritten |= ending is not None
        if self._unwritten and time.monotonic() >= self._next_write:
            try:
                self.write()
            except OSError as error:
                self.pool.halt(f"the run folder cannot be written: {error.strerror}", self.series)
        if ending is None and 0 < self.pool.running < _CORES:
            # Loading the report takes longer than writing a small one, and a core is free.
            from tdab_behave.report.site import prepare

            prepare()

    def _wind_up(self) -> None:
        for series in self.series:
            scenario = series.plans[0].scenario
            if not series.settled and not scenario.should_run() and not series.running:
                series.skipped = True
        interrupted = self.pool.interruptions or self._runner.aborted
        self.pool.halt("the run was interrupted" if interrupted else "behave did not reach it", self.series)
        for series in self.series:
            if series not in self._concluded:
                self._finish(series, ())
        self._in_pool = True
        self.pool.venue.close()
        self.record.stopped = self.pool.stopped
        self.record.finished = self.pool.stopped is None

    def _on_signal(self, number: int, frame: Any) -> None:
        self.pool.interruptions += 1
        if not self._in_pool:
            raise KeyboardInterrupt
        if self.pool.interruptions == 1 and self.pool.running:
            announce("\nStopping: Finally steps are running. Interrupt again to end them too.")
