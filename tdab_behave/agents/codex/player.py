"""A script, played as the moves of Codex's model."""

import re
import shlex
from pathlib import Path

from tdab_behave.agents.script import Action
from tdab_behave.agents.scripted_model.model import Query, Use
from tdab_behave.agents.scripted_model.player import Player, job_of
from tdab_behave.agents.scripted_model.responses import TEXT
from tdab_behave.transcripts.lines import mapping, record_in, string

SKILLS = (".agents/skills", ".codex/skills")
_LONGEST_WAIT_MS = 300_000
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_SUBAGENTS = "multi_agent_v1"


class CodexPlayer(Player):
    def subagent_of(self, query: Query) -> str | None:
        about = mapping(query.request.json.get("client_metadata"))
        return string(about.get("thread_id")) if "x-openai-subagent" in about else None

    def chore(self, query: Query) -> Use | None:
        """Codex hands back a slow command, and any subagent, while it still runs. A script waits for it."""
        items = query.request.json["input"]
        answers = [item for item in items if item.get("type") == "function_call_output"]
        asked = [item for item in items if item.get("type") in ("function_call", "custom_tool_call")]
        if not answers or answers[-1]["call_id"] != asked[-1]["call_id"]:
            return None
        name, output = asked[-1]["name"], string(answers[-1]["output"])
        if running := _STILL_RUNNING.search(output.partition("Output:\n")[0]):
            return Use("write_stdin", {"session_id": int(running[1]), "yield_time_ms": _LONGEST_WAIT_MS})
        if name == "spawn_agent" and (agent := mapping(record_in(output)).get("agent_id")):
            return Use(f"{_SUBAGENTS}.wait_agent", {"targets": [agent], "timeout_ms": 3_600_000})
        return None

    def tool_name(self, name: str) -> str:
        return re.sub(r"^(mcp__.+?)__", r"\1.", name.replace("-", "_"))

    def use(self, action: Action, query: Query) -> Use:
        match action:
            case Action(skill=str(skill)):
                return _shell(f"cat {shlex.quote(self.skill_file(skill, *SKILLS))}")
            case Action(read=str(path)):
                return _shell(f"cat {shlex.quote(path)}")
            case Action(write=str(path), content=str(content)):
                return _patch(f"*** Add File: {path}", *_marked("+", content))
            case Action(edit=str(path), old=str(old), new=str(new)):
                return _patch(f"*** Update File: {path}", *_hunk(self._text_of(path), old, new))
            case Action(subagent=str(kind)):
                known = {"general-purpose": {}, "fork": {"fork_context": True}}
                job = {"message": job_of(action), **known.get(kind, {"agent_type": kind})}
                return Use(f"{_SUBAGENTS}.spawn_agent", job)
        return _shell(str(action.run))

    def _text_of(self, path: str) -> str:
        # We are not confined, so a file outside the workspace must not find its way into a patch.
        file = Path(self.folder, path).resolve()
        return file.read_text("utf-8", "replace") if file.is_relative_to(self.folder) and file.is_file() else ""


def _shell(command: str) -> Use:
    return Use("exec_command", {"cmd": command, "yield_time_ms": _LONGEST_WAIT_MS})


def _patch(*lines: str) -> Use:
    return Use("apply_patch", {TEXT: "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])})


def _marked(mark: str, text: str) -> list[str]:
    return [mark + line for line in text.removesuffix("\n").split("\n")] if text else []


def _hunk(text: str, old: str, new: str) -> list[str]:
    """A patch replaces whole lines, and loosely. An `old` that is not there just once gets one that cannot apply."""
    if text.count(old) != 1:
        return [f"@@ one occurrence, not {text.count(old)}", *_marked("-", old), *_marked("+", new)]
    before, _, after = text.partition(old)
    head, tail = before.rpartition("\n")[2], "".join(after.partition("\n")[:2])
    return ["@@", *_marked("-", head + old + tail), *_marked("+", head + new + tail)]
