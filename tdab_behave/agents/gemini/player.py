"""A script, played as the moves of Gemini CLI's model."""

import re
from pathlib import Path
from typing import Any

from tdab_behave.agents.script import Action, Playhead
from tdab_behave.agents.scripted_model.model import Move, Query, Use
from tdab_behave.agents.scripted_model.player import CLAUDES_SKILLS, Player, job_of
from tdab_behave.errors import Refusal

SKILLS = (".gemini/skills", ".agents/skills")
NO_FORK = 'Gemini CLI has no subagent that inherits the conversation, so it cannot perform "subagent: fork".'
_COMPLETE = "complete_task"


class GeminiPlayer(Player):
    silence = "(…)"  # Gemini CLI takes an empty reply for a broken stream.

    def __init__(self, playhead: Playhead, folder: Path) -> None:
        super().__init__(playhead, folder)
        self.uncounted.add(_COMPLETE)
        self._subagents = 0

    def subagent_of(self, query: Query) -> str | None:
        """They work one at a time, and only they are offered the tool that hands in a result."""
        return str(self._subagents) if _COMPLETE in query.tools else None

    def say(self, words: str, query: Query) -> Move:
        for tool in (tool for group in query.request.json["tools"] for tool in group.get("functionDeclarations", ())):
            if tool["name"] == _COMPLETE:
                return Use(_COMPLETE, _filled(tool.get("parametersJsonSchema") or tool["parameters"], words))
        return words

    def tool_name(self, name: str) -> str:
        return re.sub(r"^mcp__(.+?)__", r"mcp_\1_", name)

    def use(self, action: Action, query: Query) -> Use:
        match action:
            case Action(skill=str(skill)) if (path := self.skill_file(skill, *SKILLS)).startswith(CLAUDES_SKILLS):
                return Use("read_file", {"file_path": path})
            case Action(skill=str(skill)):
                return Use("activate_skill", {"name": skill})
            case Action(read=str(path)):
                return Use("read_file", {"file_path": path})
            case Action(write=str(path)):
                return Use("write_file", {"file_path": path, "content": action.content})
            case Action(edit=str(path)):
                change = {"old_string": action.old, "new_string": action.new, "instruction": "Replace the text."}
                return Use("replace", {"file_path": path, **change})
            case Action(subagent="fork"):
                raise Refusal(NO_FORK)
            case Action(subagent=str(kind)):
                self._subagents += 1
                name = "generalist" if kind == "general-purpose" else kind
                return Use("invoke_agent", {"agent_name": name, "prompt": job_of(action)})
        return Use("run_shell_command", {"command": action.run})


def _filled(schema: dict[str, Any], words: str) -> Any:
    """The least that fits a subagent's schema for its result, with the words in each text."""
    match str(schema.get("type")).lower():
        case "object":
            return {key: _filled(schema["properties"][key], words) for key in schema.get("required", ())}
        case "array":
            return []
    return words
