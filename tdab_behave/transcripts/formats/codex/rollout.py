"""A session as Codex stores it. Each subagent has a file of the same kind."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from tdab_behave.transcripts.events import (
    Call,
    FileEdit,
    Message,
    Prompt,
    ServiceError,
    Shown,
    Status,
    Tool,
    Usage,
    total,
)
from tdab_behave.transcripts.formats.codex import calls
from tdab_behave.transcripts.lines import Record, first_records, mapping, string, text_of
from tdab_behave.transcripts.reader import Reader

_BOOKKEEPING = {"world_state", "token_usage_record", "compacted", "reasoning", "ghost_snapshot", "additional_tools"}
_NOT_A_PROMPT = re.compile(
    r"# AGENTS\.md instructions|<(environment_context|user_instructions|hook_prompt|subagent_notification|skill"
    r"|turn_aborted|user_shell_command|user_action|recommended_plugins|image)\b|</image>"
)
_SKILL = re.compile(r"<skill>\s*<name>(.*?)</name>")
_SHELL_AT_A_PROMPT = re.compile(r"(\S*/)?(ba|z|da)?sh( -\S+)*")


class CodexRolloutReader(Reader):
    agent = "codex"

    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._usages: dict[str | None, Usage] = {}
        self._processes: dict[str, Call] = {}
        self._scripts: dict[str, list[Call]] = {}
        self._awaiting_item: list[Call] = []
        """Calls in scripts that Codex has yet to give its own account of, the latest script's first."""
        self._itemised = False
        self._threads: dict[str, str] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        wrapped = record.get("type") in ("session_meta", "response_item") and "payload" in record
        return wrapped or record.get("record_type") == "state"

    @staticmethod
    def is_subagent(record: Record) -> bool:
        return "subagent" in mapping(mapping(record.get("payload")).get("source"))

    @staticmethod
    def store() -> Path:
        return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")

    @classmethod
    def sessions_near(cls, project: Path) -> Iterable[Path]:
        return cls.store().glob("*sessions/**/rollout-*.jsonl")

    @staticmethod
    def is_session_in(project: Path, path: Path) -> bool:
        folders = (string(mapping(record.get("payload")).get("cwd")) for record in first_records(path))
        return Path(next(filter(None, folders), "")).is_relative_to(project)

    def subagent_files(self, path: Path) -> Iterable[tuple[Path, str | None]]:
        # Sessions are filed by year, month and day, and a subagent may start after midnight.
        folder = path.parents[3] if re.search(r"/\d{4}/\d\d/\d\d$", str(path.parent)) else None
        while self._threads:
            thread, starter = self._threads.popitem()
            if re.fullmatch(r"[\w-]+", thread) and self.is_new("thread", thread):
                name = f"rollout-*-{thread}.jsonl"
                files = list(path.parent.glob(name)) or (list(folder.glob(f"*/*/*/{name}")) if folder else [])
                yield from ((file, starter) for file in files)

    def take(self, record: Record) -> None:
        payload = record.get("payload", record)
        match record.get("type"):
            case "session_meta" | "turn_context" if self.within is None:
                self.cwd = self.cwd or string(payload.get("cwd")) or None
                self.version = self.version or string(payload.get("cli_version")) or None
                self.session = self.session or string(payload.get("id")) or None
                self.model = string(payload.get("model")) or self.model
            case "session_meta" | "turn_context" | None:
                pass
            case "event_msg":
                self._notice(payload)
            case "response_item":
                self._response_item(payload)
            case _:
                self._response_item(record)  # The earliest versions wrote these with no wrapper.

    def _notice(self, notice: Record) -> None:
        kind, item = notice.get("type"), mapping(notice.get("item"))
        if kind == "token_count" and (counts := mapping(notice.get("info")).get("total_token_usage")):
            self._usages[self.within] = calls.usage_in(counts)
            self.usage = total(self._usages.values())
        elif kind == "error" or (kind == "task_complete" and notice.get("error")):
            self.add(ServiceError(string(mapping(notice.get("error") or notice).get("message"))))
        elif kind == "item_completed" and item.get("type") in ("CommandExecution", "FileChange"):
            self._finished_item(item)
        elif item.get("id") in self.calls and self.calls[item["id"]].tool is Tool.SUBAGENT:
            for thread in item.get("receiver_thread_ids") or [item.get("agent_thread_id")]:
                self._threads[string(thread)] = item["id"]

    def _response_item(self, item: Record) -> None:
        kind, key = item.get("type"), string(item.get("call_id") or item.get("id")) or f"call {len(self.events)}"
        match kind:
            case "message":
                self._message(item)
            case "function_call":
                namespace = string(item.get("namespace"))
                name = f"{namespace.removesuffix('__')}__" * namespace.startswith("mcp") + item["name"]
                self._start(calls.call_from(key, name, calls.arguments_in(item["arguments"])))
            case "custom_tool_call" if item["name"] == "exec":
                self._script(key, item["input"])
            case "custom_tool_call":
                self._start(calls.call_from(key, string(item["name"]), {"input": item["input"]}))
            case "local_shell_call":
                self._start(calls.call_from(key, "local_shell", mapping(item["action"])))
            case "web_search_call":
                self.add_call(calls.call_from(key, "web_search", mapping(item.get("action")))).status = Status.OK
            case "function_call_output" | "custom_tool_call_output" if key in self._scripts:
                self._script_ended(self._scripts[key], item["output"])
            case "function_call_output" | "custom_tool_call_output":
                self.result_for(key, text_of(item["output"]) or string(mapping(item["output"]).get("content")))
            case _ if kind not in _BOOKKEEPING:
                self.add_unknown(kind)

    def _message(self, item: Record) -> None:
        parts = [text for part in item["content"] if (text := string(part.get("text")))]
        if not parts or not self.is_new(item.get("id") or self.now or len(self.events), item["role"], *parts):
            return
        if item["role"] == "assistant":
            self.add(Message("\n".join(parts)))
            return
        asked = [text for text in parts if item["role"] == "user" and not _NOT_A_PROMPT.match(text)]
        for text in (text for text in parts if text not in asked):
            source = "AGENTS.md" if text.startswith(("# AGENTS.md", "<user_instructions>")) else "Codex"
            self.add(Shown(source=source, text=text, skill=skill[1] if (skill := _SKILL.match(text)) else None))
        if asked:
            self.add(Prompt("\n".join(asked)))

    def _start(self, call: Call) -> Call:
        process = self._processes.get(str(call.input.get("session_id")))
        if process and _SHELL_AT_A_PROMPT.fullmatch(process.command or "") and string(call.input.get("chars")).strip():
            call.tool, call.command = Tool.SHELL, call.input["chars"].strip()
        if call.command == "" and call.name != "exec":
            self.note_gap(f"the command of the call {call.id} cannot be read")
        return self.add_call(call)

    def answer(self, call: Call, result: str) -> None:
        if process := calls.fill_in(call, result, self.permission_refusal):
            self._processes.setdefault(process, call)
        started = self._processes.get(str(call.input.get("session_id")))
        if started and call.command is None and started.exit_code is None:
            # The output and the exit code of a slow command come in answer to the calls that wait for it.
            calls.finish(started, started.result + call.result, call.exit_code)
        if call.tool is Tool.SUBAGENT and (thread := string(calls.arguments_in(result).get("agent_id"))):
            self._threads[thread] = call.id

    def _script(self, key: str, script: str) -> None:
        if self.is_new("script", key, script):
            self._scripts[key] = [self._start(call) for call in calls.calls_in_script(key, script)]
            self._awaiting_item[:0] = [call for call in self._scripts[key] if call.tool in (Tool.SHELL, Tool.EDIT)]

    def _finished_item(self, item: Record) -> None:
        """A call made from a script has no record but this, under the id that hooks see."""
        key, self._itemised = string(item["id"]), True
        command = calls.command_line(item["command"]) if "command" in item else None
        if call := self.calls.get(key):
            if command is not None and call.status is not Status.UNANSWERED and call.exit_code is None:
                calls.finish_item(call, item, self.permission_refusal)
            return
        if not self._scripts:
            return
        waiting = [call for call in self._awaiting_item if call.command == command]
        waiting += [call for call in self._awaiting_item if command and call.command == ""]
        if waiting:
            call = self.calls[key] = waiting[0]
            self._awaiting_item = [other for other in self._awaiting_item if other is not call]
        else:
            call = self.add_call(Call(id=key, name="exec", tool=Tool.EDIT if command is None else Tool.SHELL))
        call.id, call.command = key, command
        call.cwd = unquote(string(item.get("cwd")).removeprefix("file://")) or call.cwd
        if not call.edits:
            calls.set_edits(call, tuple(FileEdit(path) for path in item.get("changes") or ()))
        calls.finish_item(call, item, self.permission_refusal)
        self.keep(call)

    def _script_ended(self, script: list[Call], output: object) -> None:
        header, *parts = [text_of([part]) for part in output] if isinstance(output, list) else [string(output)]
        parts = parts or [header.partition("Output:\n")[2]]
        unanswered = [call for call in script if call.status is Status.UNANSWERED]
        if header.startswith("Script completed"):
            for position, call in enumerate(script):
                if call.status is Status.UNANSWERED:
                    shown = parts[position] if len(parts) == len(script) else "\n".join(parts)
                    self._answer_from_script(call, shown)
        elif len(script) == 1 or self._itemised:
            # What a script that failed got as far as is known only from the items.
            failure = parts[-1] or header
            status = calls.refusal_in(failure, self.permission_refusal)
            for call in unanswered:
                call.result, call.status = failure, status or Status.UNANSWERED
        self._awaiting_item = [call for call in self._awaiting_item if not call.refused][:100]
        if any(call.command == "" for call in script):
            self.note_gap("a script ran a command that it does not spell out")

    def _answer_from_script(self, call: Call, shown: str) -> None:
        if shown.startswith("{"):
            self.answer(call, shown)
        else:
            call.result, call.status = shown, Status.OK
        self.keep(call)
