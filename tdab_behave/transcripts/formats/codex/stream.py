"""The output of `codex exec --json`, which names no model, version or folder."""

from tdab_behave.transcripts.events import Call, FileEdit, Message, ServiceError, Tool, total
from tdab_behave.transcripts.formats.codex import calls
from tdab_behave.transcripts.lines import Record, mapping, string, text_of
from tdab_behave.transcripts.reader import Reader

_TOOLS = {
    "command_execution": Tool.SHELL,
    "file_change": Tool.EDIT,
    "mcp_tool_call": Tool.MCP,
    "collab_tool_call": Tool.OTHER,
    "web_search": Tool.WEB,
    "todo_list": Tool.PLAN,
}


class CodexStreamReader(Reader):
    agent = "codex"

    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._turns_ended = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")

    def take(self, record: Record) -> None:
        match record.get("type"):
            case "thread.started" | "turn.started":
                self.session, self.mid_turn = string(record.get("thread_id")) or self.session, True
            case "item.started" | "item.updated" | "item.completed":
                self.mid_turn = True
                self._item(record["item"], record["type"] == "item.completed")
            case "turn.completed" if self.mid_turn:
                self.usage = total([self.usage, calls.usage_in(mapping(record.get("usage")))])
                self._turns_ended, self.mid_turn = self._turns_ended + 1, False
            case "turn.failed":
                self.add(ServiceError(string(mapping(record.get("error")).get("message"))))
                self._turns_ended, self.mid_turn = self._turns_ended + 1, False
            case "error" | "turn.completed":
                pass
            case kind:
                self.add_unknown(kind)

    def _item(self, item: Record, completed: bool) -> None:
        # Items are numbered afresh in each turn.
        kind, key = string(item.get("type") or item.get("item_type")), f"{self._turns_ended}/{item['id']}"
        if kind in _TOOLS:
            if key not in self.calls:
                self.add_call(_call_from(key, kind, item))
            if completed:
                self.result_for(key, item)
        elif completed and kind not in ("reasoning", "error") and self.is_new(key):
            if kind in ("agent_message", "assistant_message"):
                self.add(Message(string(item["text"])))
            else:
                self.add_unknown(kind)

    def answer(self, call: Call, result: Record) -> None:
        calls.finish_item(call, result, self.permission_refusal)
        call.result = call.result or text_of(mapping(result.get("result")).get("content"))


def _call_from(key: str, kind: str, item: Record) -> Call:
    given: Record = {
        name: item[name] for name in ("command", "changes", "arguments", "query", "prompt") if name in item
    }
    call = Call(id=key, name=kind, tool=_TOOLS[kind], input=given)
    if call.tool is Tool.SHELL:
        call.command = calls.command_line(item["command"])
    elif call.tool is Tool.EDIT:
        edits = (FileEdit(string(each["path"]), deleted=each.get("kind") == "delete") for each in item["changes"])
        calls.set_edits(call, tuple(edits))
    elif call.tool is Tool.MCP:
        call.name = f"mcp__{item.get('server')}__{item.get('tool')}"
    elif item.get("tool") == "spawn_agent":
        call.tool, call.target = Tool.SUBAGENT, "default"
    return call
