"""Claude Code's records, put together into one conversation."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from tdab_behave.transcripts.events import (
    Call,
    HookRun,
    Message,
    Prompt,
    ServiceError,
    Shown,
    Status,
    Tool,
    Usage,
    total,
)
from tdab_behave.transcripts.formats.claude_code import calls, hooks
from tdab_behave.transcripts.lines import Record, first_records, integer, mapping, record_in, string, text_of
from tdab_behave.transcripts.reader import Reader
from tdab_behave.transcripts.transcript import Signal, Transcript

_BOOKKEEPING = {
    *("stream_event", "rate_limit_event", "tool_progress", "control_request", "control_response", "keep_alive"),
    *("summary", "last-prompt", "file-history-snapshot", "queue-operation", "permission-mode", "worktree-state"),
    *("ai-title", "custom-title", "agent-name", "mode", "cost-state", "tools-used", "call-started", "atis-latch"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape"),
}
_SLASH_COMMAND = re.compile(r"<command-name>/?(.*?)</command-name>(?:.*?<command-args>(.*)</command-args>)?", re.DOTALL)
_SKILL_BODY = re.compile(r"Base directory for this skill: (.*)")
_NOT_A_PROMPT = ("[Request interrupted", "<task-notification>", "<bash-", "<local-command-", "Stop hook feedback:")


class ClaudeCodeReader(Reader):
    agent = "claude-code"

    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self.result: Record | None = None
        """The stream's latest `result` record in this turn."""
        self._skills: list[str] = []
        self._asked: str | None = None
        self._slash_command: str | None = None
        self._usages: dict[str, Usage] = {}
        self._reported: Usage | None = None
        self._starters: dict[str, str] = {}
        """The call that started a subagent, by the subagent's id and by the uuid of each of its records."""
        self._unclaimed: list[Call] = []
        self._opened: set[str] = set()
        self._guarded: set[str] = set()
        self._blocks: list[HookRun] = []
        self._shell_folder: str | None = None
        """A `cd` lasts from one command to the next, and a stream does not say where it led."""

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("type") in ("user", "assistant"):
            return "content" in mapping(record.get("message"))
        return record.get("type") == "system" and record.get("subtype") == "init"

    @staticmethod
    def is_subagent(record: Record) -> bool:
        return record.get("isSidechain") is True and "agentId" in record

    @staticmethod
    def store() -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"

    @classmethod
    def sessions_near(cls, project: Path) -> Iterable[Path]:
        return cls.store().glob(re.sub(r"[^a-zA-Z0-9]", "-", str(project))[:200] + "*/*.jsonl")

    @staticmethod
    def is_session_in(project: Path, path: Path) -> bool:
        # The folder's name does not tell /shop/api from /shop-api.
        cwd = next(filter(None, (string(record.get("cwd")) for record in first_records(path))), "")
        return Path(cwd).is_relative_to(project)

    def ask(self, prompt: str) -> None:
        super().ask(prompt)
        self._asked, self.result, self._shell_folder = prompt, None, None

    def subagent_files(self, path: Path) -> Iterable[tuple[Path, str | None]]:
        beside = [path.with_name(f"agent-{key}.jsonl") for key in self._starters if key.isalnum() and len(key) < 64]
        for file in filter(Path.is_file, [*sorted(path.with_suffix("").glob("subagents/**/agent-*.jsonl")), *beside]):
            agent, about = file.stem.removeprefix("agent-"), file.with_suffix(".meta.json")
            meta = (record_in(about.read_bytes()) if about.is_file() else None) or {}
            if starter := string(meta.get("toolUseId")):
                self._starters[agent] = starter
            yield file, None
            if meta.get("isFork") and (call := self.calls.get(self._starters.get(agent, ""))):
                call.forked = True

    def take(self, record: Record) -> None:
        kind = record.get("type")
        if kind in _BOOKKEEPING:
            return
        self.cwd = self.cwd or string(record.get("cwd")) or None
        self.version = self.version or string(record.get("version") or record.get("claude_code_version")) or None
        self.session = string(record.get("session_id") or record.get("sessionId")) or self.session
        subagent = self._subagent_of(record)
        match kind:
            case "assistant":
                self._assistant(record, subagent)
            case "user":
                self._user(record, subagent)
            case "system":
                self._system(record, subagent)
            case "attachment":
                self._attachment(record, subagent)
            case "progress":
                self._progress(record)
            case "result":
                self._result(record)
            case _:
                self.add_unknown(kind)

    def _subagent_of(self, record: Record) -> str | None:
        if not record.get("isSidechain"):
            return string(record.get("parent_tool_use_id")) or None
        agent, uuid = string(record.get("agentId")), string(record.get("uuid"))
        starter = self._starters.get(agent or string(record.get("parentUuid")))
        if starter is None:
            # Early versions link a subagent to the call that started it by nothing but its prompt.
            prompt = text_of(mapping(record.get("message")).get("content"))
            call = next((call for call in self._unclaimed if call.input.get("prompt") == prompt), None)
            if call:
                self._unclaimed.remove(call)
            starter = call.id if call else agent or uuid or "subagent"
        self._starters[agent or uuid] = starter
        return starter

    def _assistant(self, record: Record, subagent: str | None) -> None:
        message = record["message"]
        key, content = string(message.get("id") or record.get("uuid")), message["content"]
        if record.get("isApiErrorMessage") or record.get("error"):
            self.add(ServiceError(text_of(content), subagent=subagent))
            return
        if message.get("model") == "<synthetic>":
            return
        if subagent is None:
            self.model = string(message.get("model")) or self.model
            self._take_slash_command(bare=True)
        self.mid_turn = self.mid_turn or (subagent is None and self.result is not None)
        if usage := message.get("usage"):
            self._usages[key] = _usage(usage, "input_tokens", "output_tokens", *_CACHE_KEYS)
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_use":
                call = calls.call_from(block, subagent)
                cwd = string(record.get("cwd")) or (None if subagent else self._shell_folder)
                call.cwd = cwd if cwd != self.cwd else None
                if self.add_call(call) is call and call.tool is Tool.SUBAGENT:
                    self._unclaimed.append(call)
            elif (text := string(block.get("text"))).strip() and self.is_new(key or len(self.events), text):
                self.add(Message(text, subagent=subagent))

    def _user(self, record: Record, subagent: str | None) -> None:
        content = record["message"]["content"]
        details = mapping(record.get("toolUseResult") or record.get("tool_use_result"))
        results = [block for block in content if block["type"] == "tool_result"] if isinstance(content, list) else []
        for block in results:
            self.result_for(string(block["tool_use_id"]), (block, details))
        text = text_of(content)
        if not text or ((uuid := record.get("uuid")) and not self.is_new(uuid, text)):
            return
        injected = results or record.get("isMeta") or record.get("isSynthetic") or record.get("isCompactSummary")
        if text.startswith("<local-command-"):
            self._slash_command = None
        elif text.startswith("<command-") and (command := _SLASH_COMMAND.search(text)):
            # Whether it is a prompt, or a command to the CLI such as /exit, shows only in what follows it.
            self._slash_command = f"/{command[1]} {command[2] or ''}".strip()
        elif body := _SKILL_BODY.match(text):
            self._take_slash_command()
            self.add(Shown(source=f"{body[1]}/SKILL.md", text=text, skill=Path(body[1]).name, subagent=subagent))
        elif injected or text.startswith(_NOT_A_PROMPT):
            self._take_slash_command()
            self.add(Shown(source="Claude Code", text=text, subagent=subagent))
        elif subagent or text != self._asked:
            self._slash_command = None
            self.add(Prompt(text, subagent=subagent))
        if subagent in self.calls and "<fork-boilerplate>" in text:
            self.calls[subagent].forked = True

    def _take_slash_command(self, *, bare: bool = False) -> None:
        """`bare`: the model answered it, and the transcript does not have the text that it stood for."""
        command, self._slash_command = self._slash_command, None
        if command is None:
            return
        if self._asked is None:
            self.add(Prompt(command))
        # A stream repeats the command, but not the body of the skill that it loads.
        if (name := command.split()[0][1:]) in self._skills or (bare and not self._skills):
            self.add(Shown(source=f"/{name}", text="", skill=name))

    def answer(self, call: Call, result: tuple[Record, Record]) -> None:
        block, details = result
        call.result = text_of(block.get("content"))
        if call.tool is Tool.SUBAGENT:
            if agent := string(details.get("agentId")):
                self._starters[agent] = call.id
            if details.get("totalToolUseCount") == 0:
                self.idle.add(call.id)
        if not block.get("is_error"):
            calls.succeed(call, details, opened=not self._opened.isdisjoint(call.paths))
            self._opened.update(call.paths)
            if call.command and call.subagent is None and "cd " in call.command:
                self._shell_folder = calls.folder_after(call)
            return
        calls.fail(call, self.permission_refusal)
        if call.exit_code is not None:
            return
        # A hook that denies in JSON leaves nothing in the result but its own reason.
        blocks = [run for run in self._blocks if run.feedback.strip() in call.result]
        for run in blocks:
            run.call = call.id
            self._blocks.remove(run)
        if blocks or (call.status is Status.FAILED and call.id in self._guarded and _never_started(call)):
            call.status = Status.BLOCKED

    def _system(self, record: Record, subagent: str | None) -> None:
        match record.get("subtype"):
            case "init":
                self.model = string(record.get("model")) or self.model
                self._skills = list(record.get("skills") or ())
                self.mid_turn = True
            case "hook_response" if self.is_new(record.get("hook_id") or record.get("uuid") or len(self.events)):
                self._add_hook(hooks.streamed_run(record), subagent)
            case "stop_hook_summary" if self.is_new(record.get("uuid") or len(self.events)):
                self._add_hook(HookRun(on="Stop"), subagent)

    def _attachment(self, record: Record, subagent: str | None) -> None:
        attachment = record["attachment"]
        if not self.is_new(record.get("uuid") or len(self.events)):
            return
        if attachment["type"].startswith("hook_"):
            run = hooks.stored_run(attachment)
            run.call = key if (key := string(attachment.get("toolUseID"))) in self.calls else None
            if run.call:
                calls.rewrite(self.calls[run.call], hooks.updated_input(attachment))
            self._add_hook(run, subagent)
        elif attachment["type"] == "queued_command":
            self.add(Shown(source="the user, in mid-turn", text=text_of(attachment.get("prompt")), subagent=subagent))
        elif attachment["type"] in ("instructions", "nested_memory"):
            for file in map(mapping, attachment.get("files") or [attachment.get("content")]):
                source = string(file.get("path") or attachment.get("path"))
                self.add(Shown(source=source, text=string(file.get("content")), subagent=subagent))

    def _add_hook(self, run: HookRun, subagent: str | None) -> None:
        run.subagent = subagent
        self.signals.add(Signal.HOOKS)
        self.add(run)
        if run.blocked and run.on in ("PreToolUse", "PermissionRequest"):
            self._blocks.append(run)

    def _progress(self, record: Record) -> None:
        data = mapping(record.get("data"))
        if data.get("type") in ("agent_progress", "skill_progress"):
            self.take({**data["message"], "parent_tool_use_id": record["parentToolUseID"]})
        elif data.get("type") == "hook_progress" and self.is_new(record.get("uuid") or len(self.events)):
            on, key = string(data.get("hookEvent")), string(record.get("toolUseID"))
            if on == "PreToolUse":
                self._guarded.add(key)
            if data.get("command") != "callback":
                self._add_hook(HookRun(on=on, call=key if key in self.calls else None), None)

    def _result(self, record: Record) -> None:
        self.result, self.mid_turn = record, False
        # Both the cost and the usage by model are running totals, over resumed turns too.
        parts = [_usage(each, *_MODEL_USAGE_KEYS) for each in mapping(record.get("modelUsage")).values()]
        tokens, cost = total(parts or self._usages.values()), record.get("total_cost_usd")
        dollars = float(cost) if isinstance(cost, int | float) else None
        self._reported = Usage(tokens.input_tokens, tokens.output_tokens, tokens.cached_tokens, dollars)
        for denial in record.get("permission_denials") or ():
            call = self.calls.get(string(mapping(denial).get("tool_use_id")))
            if call and call.status in (Status.FAILED, Status.UNANSWERED):
                call.status = self.permission_refusal
        said = any(isinstance(event, Message) for event in self.events)
        if not (said or self.live or record.get("is_error")) and (reply := string(record.get("result"))):
            self.add(Message(reply))
        failed = record.get("is_error") and record.get("subtype") in ("success", "error_during_execution")
        if failed and not (self.events and isinstance(self.events[-1], ServiceError)):
            self.add(ServiceError(string(record.get("result")) or "; ".join(map(str, record.get("errors") or ()))))

    def transcript(self) -> Transcript:
        if self._reported and not self.mid_turn:
            self.usage = self._reported
        elif self._usages:
            self.usage = total(self._usages.values())
        return super().transcript()


_CACHE_KEYS = ("cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_USAGE_KEYS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def _usage(counts: Record, *keys: str) -> Usage:
    fresh, output, cached, stored = (integer(counts.get(key)) or 0 for key in keys)
    return Usage(fresh + cached + stored, output, cached)


def _never_started(call: Call) -> bool:
    """The result of a command that ran and failed starts with its exit code, unless the command was stopped."""
    return call.tool is Tool.SHELL and not re.search(r"timed out|interrupted|aborted", call.result, re.IGNORECASE)
