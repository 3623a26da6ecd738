"""What we see of a turn as it happens, and its place in the session that the CLI stores."""

import threading
from datetime import UTC, datetime

from tdab_behave.agents.headless.base import NOT_ALLOWED
from tdab_behave.agents.headless.faults import note_if_broken
from tdab_behave.evidence.camera import Camera
from tdab_behave.evidence.timeline import Cause
from tdab_behave.transcripts.events import Call, Event, HookRun, Status, Tool

_CHANGING = (Tool.SHELL, Tool.EDIT)


class Ledger:
    """The calls that our hook was shown, each between two snapshots, and the runs of the guidance's hooks."""

    def __init__(self, camera: Camera) -> None:
        self.seen: dict[str, Call] = {}
        self.under_way: dict[str, Call] = {}
        self.carried_out: dict[str, Call] = {}
        """The calls as they were after the guidance's hooks, which may change them."""
        self.hook_runs: list[tuple[str, HookRun]] = []
        self.denied: set[str] = set()
        """The calls that we refused ourselves."""
        self.gap: str | None = None
        self.missed = False
        """A call changed files, or may have, with no snapshots around it."""
        self.lock = threading.RLock()
        self._camera = camera

    def start(self, call: Call) -> None:
        """It may be called again, nearer to the real start, so that what hooks wrote is not taken for the call's."""
        with self.lock:
            self.abandon(call.id)
            self.seen[call.id] = self.under_way[call.id] = call
            self._camera.before(call.id)

    def finish(self, key: str) -> None:
        with self.lock:
            if self.under_way.pop(key, None):
                self._camera.after(key)

    def abandon(self, key: str) -> None:
        """For a call that came to nothing. We learn of that late, when a snapshot might catch the next one's work."""
        with self.lock:
            if self.under_way.pop(key, None):
                self._camera.abandon(key)
                # It never started, so any test run since was a hook's.
                for moment in self._camera.timeline.moments:
                    if moment.call == key and moment.cause is Cause.TEST_RUN:
                        moment.call = None

    def note(self, run: HookRun, at: float) -> None:
        """`at` is in seconds since the epoch."""
        time = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        note_if_broken(run)
        self.hook_runs.append((time, run))

    def reconcile(self, events: list[Event]) -> None:
        """Give the stored calls the ids that the camera knows them by, and say who refused them."""
        calls = [event for event in events if isinstance(event, Call)]
        renamed = self._identify(calls)
        for event in events:
            event.subagent = event.subagent and renamed.get(event.subagent, event.subagent)
        blocks = {run.call: run for _, run in self.hook_runs if run.blocked and run.on == "PreToolUse"}
        for call in calls:
            if (real := self.carried_out.get(call.id)) and real.command != self.seen.get(call.id, real).command:
                call.rewrite_as(real)
            if call.id in blocks:
                call.status = Status.BLOCKED
                call.result = blocks[call.id].feedback if call.id in self.denied else call.result
            elif call.id in self.denied:
                call.status, call.result = Status.DENIED, NOT_ALLOWED
            self.missed |= call.tool in _CHANGING and call.status is Status.OK and not self.seen

    def _identify(self, calls: list[Call]) -> dict[str, str]:
        """By id, where the CLI's hooks give one; then by what the call does; then by its tool, in order."""
        stored = {call.id for call in calls}
        unplaced = {key: call for key, call in self.seen.items() if key not in stored}
        renamed = {}
        for likeness in (lambda call: (call.tool, call.command, call.paths, call.target), lambda call: call.name):
            for call in (call for call in calls if call.id not in self.seen):
                if key := next((key for key, seen in unplaced.items() if likeness(seen) == likeness(call)), None):
                    renamed[call.id], call.id = key, key
                    del unplaced[key]
        if lost := [call for call in unplaced.values() if call.tool in _CHANGING]:
            self.gap = f"the stored session lacks the call {lost[0].summary[:100]}"
        return renamed
