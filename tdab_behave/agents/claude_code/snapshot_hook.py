"""Our own hook, which takes the snapshots, and its place among the guidance's hooks."""

import os
import threading
from collections import Counter

from tdab_behave.agents.headless.base import Json
from tdab_behave.agents.scripted_model.loopback import Loopback, Request, Response, as_json
from tdab_behave.evidence.camera import Camera

_PATIENCE_SECONDS = 10.0


class SnapshotHook(Loopback):
    """Claude Code starts all the hooks of an event at once, and its stream does not say whose each run is.

    So our replies carry a mark. One hook, the ping, replies at once: when the stream shows that reply, it has shown the
    start of every other hook. A second waits for those to end, so that what they write is not taken for the action's.
    """

    def __init__(self, camera: Camera) -> None:
        self.mark = os.urandom(8).hex()
        self.photographed: set[str] = set()
        self.inputs: dict[str, Json] = {}
        """What each call was carried out with, which a hook may have changed."""
        self._camera = camera
        self._under_way: set[str] = set()
        self._state = threading.Condition()
        self._running: dict[str, str] = {}
        self._left_behind: set[str] = set()
        self._pings: Counter[str] = Counter()
        self._waits: Counter[str] = Counter()
        self._holding: Counter[str] = Counter()
        super().__init__(self._answer)

    @property
    def settings(self) -> Json:
        parts = {
            "PreToolUse": ("ping", "before"),
            "PermissionRequest": ("ping",),
            "PostToolUse": ("after",),
            "PostToolUseFailure": ("after",),
        }
        return {
            event: [{"hooks": [{"type": "http", "url": f"{self.url}/{part}"} for part in names]}]
            for event, names in parts.items()
        }

    def follow(self, event: Json) -> None:
        """Take note of a hook's start or end in the stream."""
        with self._state:
            if event["subtype"] == "hook_started":
                self._running[event["hook_id"]] = event["hook_event"]
            elif event["subtype"] == "hook_response":
                self._running.pop(event["hook_id"], None)
                self._pings[event["hook_event"]] += f"{self.mark}/ping" in str(event.get("stdout"))
                if self.is_ours(event) and f"{self.mark}/before" in event["stdout"]:
                    self._holding["PreToolUse"] -= 1
            self._state.notify_all()

    def is_ours(self, event: Json) -> bool:
        return self.mark in str(event.get("stdout"))

    def await_the_others(self, event: str) -> None:
        """Return once the guidance's hooks on this event have ended. One that runs on is waited for only once."""

        def others() -> set[str]:
            return {run for run, on in self._running.items() if on == event} - self._left_behind

        with self._state:
            self._waits[event] += 1
            turn = self._waits[event]
            self._state.notify_all()
            if not self._state.wait_for(
                lambda: self._pings[event] >= turn and len(others()) <= self._holding[event], _PATIENCE_SECONDS
            ):
                self._left_behind |= others()
                self._waits[event] = self._pings[event]

    def close_action(self, call: str) -> None:
        """Also for a call that was refused, after which no hook runs."""
        with self._state:
            if call in self._under_way:
                self._under_way.remove(call)
                self._camera.after(call)

    def start_turn(self) -> None:
        with self._state:
            for each in (self._running, self._pings, self._waits, self._holding):
                each.clear()

    def _answer(self, request: Request) -> Response:
        if request.path == "/before":
            call = request.json["tool_use_id"]
            with self._state:
                self._holding["PreToolUse"] += 1
                self.await_the_others("PreToolUse")
                self._camera.before(call)
                self._under_way.add(call)
                self.photographed.add(call)
        elif request.path == "/after":
            self.inputs[request.json["tool_use_id"]] = request.json["tool_input"]
            self.close_action(request.json["tool_use_id"])
        return as_json({"mark": self.mark + request.path})
