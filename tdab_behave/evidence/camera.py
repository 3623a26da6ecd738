"""Taking a trial's snapshots."""

import threading

from tdab_behave.errors import Overrun
from tdab_behave.evidence.timeline import Cause, Moment, Timeline
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.store import Delta, Store, delta


class Camera:
    """Builds a timeline. An agent calls `before` and `after` around each action; any thread may."""

    def __init__(self, scanner: Scanner, store: Store) -> None:
        """Takes the first snapshot, from which all changes are counted."""
        self.store = store
        self.overrun: Overrun | None = None
        """Set once the workspace has passed a limit. The agent should then be stopped."""
        self._scanner = scanner
        self._git = Scanner(scanner.folder / ".git", store)
        self._tree = scanner.scan()
        self._lock = threading.RLock()
        self._turn = 0
        self._under_way: list[str] = []
        self.timeline = Timeline(store.put_tree(self._tree))

    def start_turn(self) -> None:
        self._turn += 1
        if self._turn > 1:
            self.snap(Cause.SETUP)

    def before(self, call: str) -> None:
        with self._lock:
            self.snap(Cause.BEFORE, call)
            self._under_way.append(call)

    def after(self, call: str) -> None:
        with self._lock:
            self.snap(Cause.AFTER, call)
            self.abandon(call)

    def abandon(self, call: str) -> None:
        """The action is over, or was refused and never began."""
        with self._lock:
            self._under_way = [other for other in self._under_way if other != call]

    def end_turn(self) -> None:
        with self._lock:
            self._under_way.clear()
            self.snap(Cause.END)
            if not self.overrun:
                self.timeline.earlier_git += [self.timeline.git] if self.timeline.git else []
                self.timeline.git = self.store.put_tree(self._git.scan())

    def peek(self) -> Delta:
        """What has changed since the last snapshot, without taking one. Raises Overrun past a limit."""
        with self._lock:
            return delta(self._tree, self._scanner.scan())

    def snap(self, cause: Cause, call: str | None = None) -> Moment:
        """A snapshot now. Without a `call`, it belongs to the action that started last and is still under way."""
        with self._lock:
            before = self._tree
            try:
                self._tree = before if self.overrun else self._scanner.scan()
            except Overrun as overrun:
                self.overrun = overrun
            call = call or next(reversed(self._under_way), None)
            self.timeline.moments.append(moment := Moment(cause, self._turn, call, delta(before, self._tree)))
            return moment
