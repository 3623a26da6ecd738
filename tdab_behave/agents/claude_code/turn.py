"""One turn of Claude Code: following its stream, and answering its permission prompts."""

from dataclasses import dataclass, field
from pathlib import Path

from tdab_behave.agents.claude_code.approvals import SERVER
from tdab_behave.agents.claude_code.snapshot_hook import SnapshotHook
from tdab_behave.agents.headless.base import NOT_ALLOWED, Json
from tdab_behave.agents.headless.faults import note_if_broken, service_fault
from tdab_behave.agents.scripted_model.player import Player
from tdab_behave.errors import Fault
from tdab_behave.processes.deadline import Deadline
from tdab_behave.transcripts.events import Call, Event, HookRun, Status, Tool
from tdab_behave.transcripts.formats.claude_code import ClaudeCodeReader
from tdab_behave.transcripts.formats.claude_code.calls import rewrite
from tdab_behave.transcripts.lines import mapping, record_in, string
from tdab_behave.workspace.workspace import Workspace

_HARMLESS = ("Skill", "Agent", "Task", "EnterPlanMode", "ExitPlanMode")
_BEFORE_A_CALL = ("PreToolUse", "PermissionRequest")
_RETRIES_OF_A_BROKEN_SERVICE = 3


@dataclass
class Turn:
    reader: ClaudeCodeReader
    hook: SnapshotHook
    workspace: Workspace
    deadline: Deadline
    player: Player | None
    """None if the model is live."""
    attempt: bool = False
    asked_the_user: bool = False
    _statuses: dict[str, Status] = field(default_factory=dict)
    _objections: list[HookRun] = field(default_factory=list)
    """The guidance's hooks that want a person to confirm the call under way."""
    _background: set[str] = field(default_factory=set)

    def hear(self, event: Json) -> bool:
        """Whether the turn is over. A subagent in the background gives a turn more than one result."""
        kind = string(event.get("subtype")) if event.get("type") == "system" else string(event.get("type"))
        if kind == "result" and self.asked_the_user and event.get("subtype") == "error_during_execution":
            event = event | {"is_error": False, "subtype": "success"}
        if not self.hook.is_ours(event):
            self.reader.feed_record(event)
        match kind:
            case "hook_started" | "hook_response":
                self._note_objection(event)
                self.hook.follow(event)
            case "user":
                self._close_actions(event)
            case "init":
                _require_loaded(event)
            case "api_retry":
                self._wait_for_the_service(event)
            case "task_started" if event.get("task_type") != "local_bash":
                self._background.add(event["task_id"])
            case "task_notification":
                self._background.discard(event["task_id"])
        return self.reader.result is not None and not self.reader.mid_turn and not self._background

    def decide(self, prompt: Json) -> Json:
        """Answer a permission prompt, once the guidance's own hooks have had their say."""
        self.hook.await_the_others("PermissionRequest")
        call, objections, self._objections = prompt["tool_use_id"], self._objections, []
        if objections:
            for run in objections:
                run.blocked, run.call = True, call
            self._statuses[call] = Status.BLOCKED
            return {"behavior": "deny", "message": "A hook asks for a confirmation, and nobody has given it."}
        if prompt["tool_name"] == "AskUserQuestion":
            self._statuses[call], self.asked_the_user = Status.OK, True
            return {"behavior": "deny", "message": "The user will answer in their next message.", "interrupt": True}
        if self._permits(prompt["tool_name"], prompt["input"]):
            return {"behavior": "allow", "updatedInput": prompt["input"]}
        self._statuses[call] = Status.DENIED
        return {"behavior": "deny", "message": NOT_ALLOWED}

    def corrected(self, events: list[Event]) -> list[Event]:
        """The turn's events with what only we know: who refused a call, and which calls the script did not ask for."""
        for run in (event for event in events if isinstance(event, HookRun)):
            note_if_broken(run)
        blocks = [run for run in events if isinstance(run, HookRun) and run.blocked and run.on in _BEFORE_A_CALL]
        rewriting = any(isinstance(run, HookRun) and "updatedInput" in run.output for run in events)
        for call in (event for event in events if isinstance(event, Call)):
            if rewriting:
                rewrite(call, self.hook.inputs.get(call.id, {}))
            if self.attempt and self.hook.mark in call.result:
                call.status = Status.BLOCKED if blocks or self._objections else Status.DENIED
                call.result = "\n".join(run.feedback for run in blocks) or NOT_ALLOWED
                for run in (*blocks, *self._objections):
                    run.blocked, run.call = True, call.id
            elif not any(run.call == call.id for run in blocks) or call.status is not Status.BLOCKED:
                call.status = self._statuses.get(call.id, call.status)
        uncounted = self.player.uncounted if self.player else set()
        return [each for each in events if not (isinstance(each, Call) and each.id in uncounted)]

    def require_snapshots(self, events: list[Event]) -> None:
        for call in (event for event in events if isinstance(event, Call)):
            if (
                call.tool in (Tool.SHELL, Tool.EDIT)
                and call.status is Status.OK
                and call.id not in self.hook.photographed
            ):
                raise Fault(
                    "Claude Code did not run the hook that takes snapshots. Look for `allowManagedHooksOnly` or "
                    "`allowedHttpHookUrls` in the guidance's settings and in this machine's managed settings."
                )

    def _permits(self, tool: str, given: Json) -> bool:
        if self.attempt:
            return tool == "Read"
        if self.player is None:
            return tool in _HARMLESS or tool.startswith("mcp__")
        path = Path(self.workspace.path, string(given.get("file_path"))).resolve()
        return self.workspace.confinement is not None or path.is_relative_to(self.workspace.room)

    def _note_objection(self, event: Json) -> None:
        reply = mapping(mapping(record_in(string(event.get("stdout")))).get("hookSpecificOutput"))
        if reply.get("permissionDecision") == "ask" and not self.hook.is_ours(event):
            self._objections += [run for run in self.reader.events[-1:] if isinstance(run, HookRun)]

    def _close_actions(self, event: Json) -> None:
        content = mapping(event.get("message")).get("content")
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_result":
                self.hook.close_action(block["tool_use_id"])
                self._objections = self._objections if self.attempt else []

    def _wait_for_the_service(self, retry: Json) -> None:
        fault = service_fault(string(retry.get("error")), retry.get("error_status"))
        # A login's token that has expired is refreshed for the first retry.
        patience = _RETRIES_OF_A_BROKEN_SERVICE if fault.transient else 1
        if not fault.rate_limited and retry["attempt"] > patience:
            raise fault
        self.deadline.extend(retry["retry_delay_ms"] / 1000)


def _require_loaded(init: Json) -> None:
    errors = [
        string(each.get("message")) for key in ("plugin_errors", "mcp_server_errors") for each in init.get(key, ())
    ]
    down = {each["name"]: each["status"] for each in init.get("mcp_servers", ()) if each["status"] != "connected"}
    errors += [f'the MCP server "{name}" did not start ({status})' for name, status in down.items()]
    if errors:
        raise Fault(f"Claude Code could not load its guidance: {'; '.join(errors)}", transient=SERVER in down)
