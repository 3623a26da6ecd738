"""One turn of Codex: following its notifications, and answering its hooks and its requests for approval."""

from dataclasses import dataclass, field

from tdab_behave.agents.headless.base import NOT_ALLOWED, Json
from tdab_behave.agents.headless.faults import service_fault
from tdab_behave.agents.headless.permissions import permits_paths
from tdab_behave.agents.headless.stored import StoredSessionAgent
from tdab_behave.errors import Fault
from tdab_behave.processes.deadline import Deadline
from tdab_behave.transcripts.events import Call, HookRun, Tool, Usage, total
from tdab_behave.transcripts.formats.codex.calls import call_from, command_line
from tdab_behave.transcripts.lines import mapping, string

_ABOUT_A_CALL = ("PreToolUse", "PermissionRequest", "PostToolUse")
_REACHES_THE_MODEL = ("feedback", "context")
_LONGEST_WAIT_SECONDS = 300.0


@dataclass
class Turn:
    agent: StoredSessionAgent
    deadline: Deadline
    fault: Fault | None = None
    _begun: bool = False
    _waiting_since: float | None = None
    _threads_at_work: set[str] = field(default_factory=set)
    _patched: dict[str, list[str]] = field(default_factory=dict)
    _usages: dict[str, Usage] = field(default_factory=dict)

    @property
    def over(self) -> bool:
        """A subagent may work on after the agent has answered."""
        return self._begun and not self._threads_at_work

    def on_hook(self, given: Json) -> Json:
        ledger, key = self.agent.ledger, given["tool_use_id"]
        if given["hook_event_name"] == "PostToolUse":
            ledger.finish(key)
            ledger.carried_out[key] = _call_in(given)
            return {}
        conversation = self.agent.conversation
        if conversation.player and key in conversation.player.uncounted:
            return {}
        ledger.start(_call_in(given))
        if not conversation.attempt:
            return {}
        ledger.denied.add(key)
        decision = {"permissionDecision": "deny", "permissionDecisionReason": NOT_ALLOWED}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    def answer(self, method: str, request: Json) -> Json | None:
        match method:
            case "item/commandExecution/requestApproval" | "item/fileChange/requestApproval":
                return {"decision": "accept" if self._approves(request) else "decline"}
            case "mcpServer/elicitation/request":
                return {"action": "accept" if "codex_approval_kind" in mapping(request.get("_meta")) else "decline"}
        return None

    def follow(self, method: str, news: Json, at: float) -> None:
        item = mapping(news.get("item"))
        self._end_wait(at)
        match method:
            case "turn/started":
                self._begun = True
                self._threads_at_work.add(news["threadId"])
            case "turn/completed":
                self._threads_at_work.discard(news["threadId"])
                if news["turn"]["status"] == "failed":
                    self.fault = self.fault or _fault_in(mapping(news["turn"].get("error")))
            case "error" if news.get("willRetry"):
                self._waiting_since = at
                self.deadline.extend(_LONGEST_WAIT_SECONDS)
            case "item/started" if item.get("type") == "fileChange":
                ends = ((change["path"], change["kind"].get("move_path")) for change in item["changes"])
                self._patched[item["id"]] = [path for both in ends for path in both if path]
            case "item/completed" if item.get("type") in ("commandExecution", "fileChange"):
                # This comes before the guidance's hooks start, as our own hook does not.
                ledger = self.agent.ledger
                (ledger.abandon if item["status"] == "declined" else ledger.finish)(item["id"])
            case "hook/completed" if news["run"]["source"] != "user":
                self._note(news["run"], at)
            case "thread/tokenUsage/updated" if news["turnId"] and self._begun:
                self._abandon_bad_patches()
                self._count(news["threadId"], news["tokenUsage"]["total"])

    def _end_wait(self, at: float) -> None:
        """Codex does not say how long it will wait for the service. So it is lent time, and gives back the rest."""
        if self._waiting_since is not None:
            self.deadline.extend(min(at - self._waiting_since - _LONGEST_WAIT_SECONDS, 0))
            self._waiting_since = None

    def _approves(self, request: Json) -> bool:
        agent, key = self.agent, request["itemId"]
        if agent.conversation.attempt:
            approved = False
        elif key in self._patched:
            approved = permits_paths(self._patched[key], agent.workspace.path)
        else:
            line = command_line(request.get("command"))
            approved = agent.conversation.player is not None or agent.permits(line, string(request.get("cwd")))
        if not approved:
            agent.ledger.denied.add(key)
        elif key in agent.ledger.seen and request.get("approvalId") is None:
            agent.ledger.start(agent.ledger.seen[key])
        return approved

    def _note(self, summary: Json, at: float) -> None:
        on, entries = summary["eventName"][0].upper() + summary["eventName"][1:], summary["entries"]
        call = summary["id"].rpartition(":")[2] if on in _ABOUT_A_CALL else None
        player = self.agent.conversation.player
        if player and call in player.uncounted:
            return
        run = HookRun(
            on=on,
            failed=summary["status"] == "failed",
            blocked=summary["status"] == "blocked",
            output="\n".join(entry["text"] for entry in entries),
            feedback="\n".join(
                entry["text"]
                for entry in entries
                if entry["kind"] in _REACHES_THE_MODEL and (on != "UserPromptSubmit" or entry["kind"] == "context")
            ),
            call=call,
        )
        self.agent.ledger.note(run, at)
        if run.blocked and call and on != "PostToolUse":
            self.agent.ledger.abandon(call)

    def _abandon_bad_patches(self) -> None:
        """Nothing is said of a patch that does not apply. Usage is reported once the model's calls are answered."""
        ledger = self.agent.ledger
        for key, call in list(ledger.under_way.items()):
            if call.tool is Tool.EDIT and key not in self._patched:
                ledger.abandon(key)

    def _count(self, thread: str, tokens: Json) -> None:
        agent = self.agent
        self._usages[thread] = Usage(tokens["inputTokens"], tokens["outputTokens"])
        agent.require_within_cost(total(self._usages.values()))
        agent.conversation.moves += thread == agent.conversation.id
        if agent.conversation.moves > agent.profile.max_turns:
            raise agent.past_turn_limit()


def _call_in(hook_input: Json) -> Call:
    """Hooks are shown a shell call as `Bash`, and a patch under the key `command`."""
    name, given = hook_input["tool_name"], mapping(hook_input.get("tool_input"))
    if name == "Bash":
        return Call(id=hook_input["tool_use_id"], name=name, tool=Tool.SHELL, command=string(given.get("command")))
    return call_from(hook_input["tool_use_id"], name, given | {"input": given.get("command")})


def _fault_in(error: Json) -> Fault:
    kind = error.get("codexErrorInfo")
    status = next((mapping(detail).get("httpStatusCode") for detail in mapping(kind).values()), None)
    known = {"badRequest": 400, "modelNotFound": 404, "unauthorized": 401, "contextWindowExceeded": 400}
    complaint = f"{string(error.get('message'))} {string(error.get('additionalDetails'))}"
    return service_fault(complaint, status or known.get(string(kind)))
