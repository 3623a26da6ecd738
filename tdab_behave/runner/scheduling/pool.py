"""Running trials side by side, within the limits of the run."""

from collections.abc import Callable, Sequence

from tdab_behave.records.results import RunRecord
from tdab_behave.runner.scheduling.caps import FaultWatch, Purse
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.runner.trials.forked import Venue
from tdab_behave.runner.trials.orders import Ending, Order
from tdab_behave.settings import Settings

_TICK_SECONDS = 0.2


class Pool:
    def __init__(self, venue: Venue, settings: Settings, programme: Sequence[Series], run: RunRecord) -> None:
        """`programme` is every series of the run."""
        self.venue, self.purse = venue, Purse(settings, (plan for each in programme for plan in each.plans), run)
        self.interruptions = 0
        """How often the user has asked to stop. A signal's handler may raise it."""
        self.stopped: str | None = None
        self._programme, self._watch = programme, FaultWatch()
        self._most_jobs = self._jobs = settings.jobs
        self._calm = 0
        """Trials that have ended since the last rate limit."""
        self._running: dict[Order, Series] = {}
        self._crowded: set[Order] = set()
        """The trials that have had others beside them, so that a rate limit may be our own doing."""
        self._told: dict[Order, bool] = {}
        """The trials that were told to stop, and whether at once."""

    @property
    def running(self) -> int:
        return len(self._running)

    def finish(self, series: Series, ahead: Sequence[Series], on_tick: Callable[[Ending | None], None]) -> None:
        """Run until the series is done. Places that it leaves free go to those `ahead`."""
        while True:
            if self.interruptions:
                self.halt("the run was interrupted", self._programme)
            self._fill([series, *ahead])
            self._stop_needless()
            if series.done and not (self.interruptions and self._running):
                return
            on_tick(None)
            for order, ending in self.venue.endings(_TICK_SECONDS):
                self._accept(order, ending)
                on_tick(ending)

    def halt(self, reason: str, which: Sequence[Series]) -> None:
        for series in which:
            if not series.settled:
                self.stopped = self.stopped or reason
                series.halt(reason)

    def _fill(self, candidates: Sequence[Series]) -> None:
        for series in candidates:
            while len(self._running) < self._jobs and (order := series.next_order()):
                if self._running and any(map(_is_patient, (order, *self._running))):
                    return
                if objection := self.purse.objection(order):
                    if not self.purse.waiting:
                        self.halt(
                            objection, [each for each in self._programme if any(map(self.purse.covers, each.plans))]
                        )
                    break
                series.start(order)
                self.purse.start(order)
                self._running[order] = series
                if len(self._running) > 1:
                    self._crowded.update(self._running)
                self.venue.launch(order)
            if len(self._running) >= self._jobs:
                return

    def _stop_needless(self) -> None:
        at_once = self.interruptions > 1
        for order, series in self._running.items():
            if series.settled and self._told.get(order) != at_once:
                self._told[order] = at_once
                self.venue.stop(order, at_once=at_once)

    def _accept(self, order: Order, ending: Ending) -> None:
        series = self._running.pop(order)
        if self._told.pop(order, None) is not None and ending.transient:
            ending.trial.abandoned = "interrupted"
        self.purse.end(order, ending.trial)
        spare_retry = ending.lost or (ending.rate_limited and order in self._crowded)
        self._crowded.discard(order)
        self._pace(ending.rate_limited)
        series.accept(
            order, ending, spare_retry=ending.out_of_funds or (spare_retry and order.spared < self._most_jobs)
        )
        order.spared += spare_retry
        if source := self._watch.note(order.plan, ending):
            hopeless = [
                each for each in self._programme if any(source in FaultWatch.sources(plan) for plan in each.plans)
            ]
            fault = f"met the same fault of the {ending.blamed or 'set-up'}"
            self.halt(f"trial after trial {'ended in the same crash' if ending.trial.crashed else fault}", hopeless)

    def _pace(self, rate_limited: bool) -> None:
        """Halve the trials at once on a rate limit, and add one after each round without."""
        self._calm = 0 if rate_limited else self._calm + 1
        if rate_limited:
            self._jobs = max(1, self._jobs // 2)
        elif self._calm >= 2 * self._jobs and self._jobs < self._most_jobs:
            self._jobs, self._calm = self._jobs + 1, 0


def _is_patient(order: Order) -> bool:
    """A person does one trial at a time, and has the terminal to themselves."""
    return "agent" in order.plan.castings and order.plan.castings["agent"].type.patient
