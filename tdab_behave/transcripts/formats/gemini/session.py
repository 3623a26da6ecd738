"""A session as Gemini CLI stores it. A message is written again, under the same id, each time that it changes."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from tdab_behave.transcripts.events import Call, Message, Prompt, ServiceError, Shown, Status, Tool, Usage, total
from tdab_behave.transcripts.formats.gemini import calls
from tdab_behave.transcripts.lines import Record, first_records, integer, mapping, string, text_of
from tdab_behave.transcripts.reader import Reader
from tdab_behave.transcripts.transcript import Transcript

_FOLDER = re.compile(r"(?:Workspace Directories:\W*?\n\s*- |currently working in the directory: )(.+)")
_NOT_A_PROMPT = (
    "<session_context>",
    "<loaded_context>",
    "<hook_context>",
    "<state_snapshot>",
    "System: Please continue",
)


class GeminiSessionReader(Reader):
    agent = "gemini"

    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._said: dict[str, Message] = {}
        self._made: dict[tuple[str, str], Call] = {}
        self._usages: dict[str, Usage] = {}
        self._subagents: dict[str, str] = {}
        self._document: list[bytes] | None = None
        """In a session that is one indented document, the lines of the message that is being read."""
        self._indent: bytes | None = None

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and ("projectHash" in record or "messages" in record)

    @staticmethod
    def is_subagent(record: Record) -> bool:
        return record.get("kind") == "subagent"

    @staticmethod
    def store() -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "tmp"

    @classmethod
    def sessions_near(cls, project: Path) -> Iterable[Path]:
        return cls.store().glob("*/chats/session-*")

    @staticmethod
    def is_session_in(project: Path, path: Path) -> bool:
        # The session has only a hash of its folder. Later versions also write the folder itself beside their chats.
        if (root := path.parents[1] / ".project_root").is_file():
            return Path(os.fsdecode(root.read_bytes().strip())).is_relative_to(project)
        return next(first_records(path), {}).get("projectHash") == hashlib.sha256(os.fsencode(project)).hexdigest()

    def subagent_files(self, path: Path) -> Iterable[tuple[Path, str | None]]:
        for agent, starter in list(self._subagents.items()):
            if re.fullmatch(r"[\w-]+/[\w-]+", name := f"{self.session}/{agent}"):
                yield from ((file, starter) for file in path.parent.glob(f"{name}.json*"))

    def feed_text(self, line: bytes) -> None:
        """An indented document is taken a message at a time, so that its size does not matter, nor its being cut."""
        bare = line.strip().removeprefix(b"\xef\xbb\xbf")
        if self._document is None:
            self._document, self.mid_turn = ([], True) if bare == b"{" else (None, self.mid_turn)
            if self._document is None:
                super().feed_text(line)
        elif self._document or bare == b"{":
            self._indent = self._indent or line[: line.index(b"{")]
            self._document.append(line)
            if line.startswith(self._indent + b"}"):
                super().feed_text(b"".join(self._document).rstrip().removesuffix(b","))
                self._document = []
        elif bare.startswith(b'"sessionId"'):
            super().feed_text(b"{" + bare.removesuffix(b",") + b"}")
        elif bare.startswith((b"]", b'"messages": []')):
            self.mid_turn = False

    def take(self, record: Record) -> None:
        if "type" in record:
            self._message(record)
            return
        self.session = self.session or string(record.get("sessionId")) or None
        for message in record.get("$set", record).get("messages", ()):
            self.feed_record(message)

    def _message(self, message: Record) -> None:
        key, content = string(message.get("id")) or f"message {len(self.events)}", message.get("content")
        text = text_of([part for part in content if not part.get("thought")] if isinstance(content, list) else content)
        if message["type"] == "gemini":
            self._model_turn(key, text, message)
        elif not self.is_new(key) or message["type"] in ("info", "warning"):
            pass
        elif message["type"] == "error":
            self.add(ServiceError(text))
        elif message["type"] != "user":
            self.add_unknown(message["type"])
        elif text.lstrip().startswith(_NOT_A_PROMPT) and not (self.within and text.rstrip()[-1] != ">"):
            self.cwd = self.cwd or (folder[1] if (folder := _FOLDER.search(text)) else None)
            self.add(Shown(source="Gemini CLI", text=text))
        elif text:
            self.add(Prompt(text))

    def _model_turn(self, key: str, text: str, message: Record) -> None:
        if self.within is None:
            self.model = string(message.get("model")) or self.model
        if tokens := message.get("tokens"):
            given, output, thoughts, cached = (
                integer(tokens.get(kind)) or 0 for kind in ("input", "output", "thoughts", "cached")
            )
            self._usages[key] = Usage(given, output + thoughts, cached)
        if key in self._said:
            self._said[key].text = text or self._said[key].text
        elif text.strip():
            self._said[key] = Message(text)
            self.add(self._said[key])
        for made in message.get("toolCalls") or ():
            latest = calls.call_from(string(made["id"]), string(made["name"]), mapping(made.get("args")))
            if (call := self._made.get((key, made["id"]))) is None:
                call = self._made[key, made["id"]] = self.add_call(latest)
            elif call.status is Status.UNANSWERED:
                call.rewrite_as(latest)
            if made.get("status") in ("success", "error", "cancelled"):
                self.result_for(made["id"], made)
            if agent := string(made.get("agentId")):
                call.tool, call.target, self._subagents[agent] = Tool.SUBAGENT, call.target or call.name, call.id

    def answer(self, call: Call, result: Record) -> None:
        parts = (mapping(part.get("functionResponse")) for part in result.get("result") or ())
        response = mapping(next(filter(None, parts), {}).get("response"))
        if result["status"] == "success" and not response.get("error"):
            calls.succeed(call, string(response.get("output")), mapping(result.get("resultDisplay")))
        else:
            calls.fail(call, string(response.get("error") or result.get("resultDisplay")), self.permission_refusal)

    def transcript(self) -> Transcript:
        self.usage = total(self._usages.values()) if self._usages else self.usage
        return super().transcript()
