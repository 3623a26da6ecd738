"""What a check may ask."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec import structs

from tdab_behave.errors import Unknown
from tdab_behave.evidence.bench import Bench
from tdab_behave.evidence.changes import Change, changes_between
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.timeline import Cause, Moment, Timeline
from tdab_behave.processes.running import Completed
from tdab_behave.workspace.kata import Kata
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Files, Store, applied

T = TypeVar("T")


def snapshots(timeline: Timeline, store: Store) -> Iterator[tuple[Moment, Files, Files]]:
    """Each moment, with the files before it and at it."""
    files = Files(store.get_tree(timeline.start), store)
    for moment in timeline.moments:
        before, files = files, Files(applied(files.tree, moment.changes), store)
        yield moment, before, files


class Evidence:
    """One trial so far. Whatever it cannot answer raises `Unknown`, which makes a criterion undecided."""

    def __init__(self, dossier: Dossier, kata: Kata, scratch: Scratch, bench: Bench | None = None) -> None:
        self.dossier = dossier
        self.transcript = dossier.transcript
        self.kata = kata
        self.scratch = scratch
        self.whole = self
        """The evidence of all turns, where this is that of the last alone."""
        self.sequel: Evidence | None = None
        """The evidence of a whole recording, where this is that of its first turns."""
        self.has_history = False
        """Whether a check has looked at the TDD history, of any turn."""
        self._bench = bench
        self._derived: dict[Callable[[Evidence], Any], Any] = {}

    @property
    def project(self) -> Path:
        return self.scratch.project

    @property
    def timeline(self) -> Timeline:
        if self.dossier.timeline is None:
            lost = "the workspace was past a limit, so it has no snapshot"
            raise Unknown("a recording has no workspace to look at" if self.dossier.recording else lost)
        return self.dossier.timeline

    def snapshots(self) -> Iterator[tuple[Moment, Files, Files]]:
        return snapshots(self.timeline, self.scratch.store)

    @cached_property
    def start(self) -> Files:
        """The files as the agent got them: at the first When, with what later Givens and tasks put there."""
        return self._files_after(moment for moment in self.timeline.moments if moment.cause is Cause.SETUP)

    @cached_property
    def files(self) -> Files:
        """The files as the agent left them."""
        return self._files_after(iter(self.timeline.moments))

    @property
    def changes(self) -> list[Change]:
        """What the agent changed, all told. Each caller has a list of its own, so one check cannot sway the next."""
        return list(self._changes)

    @cached_property
    def _changes(self) -> list[Change]:
        return changes_between(self.start, self.files)

    @property
    def bench(self) -> Bench:
        if self._bench is None:
            store = self.scratch.store
            origin, git = (store.get_tree(each) if each else {} for each in (self.dossier.origin, self.timeline.git))
            self._bench = Bench(self.scratch, self.kata.spec, origin, git)
        return self._bench

    def run(self, command: str) -> Completed:
        """Run a shell command on a copy of the files as the agent left them."""
        return self.bench.run(command, self.files)

    def derived(self, derive: Callable[["Evidence"], T]) -> T:
        """`derive(self)`, worked out once for all the checks that ask."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return cast(T, self._derived[derive])

    def last_turn(self) -> "Evidence":
        """The evidence of the last turn alone, as if the trial had begun there."""
        dossier = structs.replace(self.dossier, transcript=self.transcript.last_turn())
        if timeline := self.dossier.timeline:
            last = max((moment.turn for moment in timeline.moments), default=0)
            start = self._files_after(moment for moment in timeline.moments if moment.turn < last)
            moments = [moment for moment in timeline.moments if moment.turn == last]
            dossier.timeline = Timeline(self.scratch.store.put_tree(start.tree), moments, timeline.git)
        turn = Evidence(dossier, self.kata, self.scratch, self.bench if timeline else None)
        turn.whole = self.whole
        return turn

    def close(self) -> None:
        if self._bench:
            self._bench.remove()

    def _files_after(self, moments: Iterator[Moment]) -> Files:
        changes = {path: entry for moment in moments for path, entry in moment.changes.items()}
        return Files(applied(self.scratch.store.get_tree(self.timeline.start), changes), self.scratch.store)
