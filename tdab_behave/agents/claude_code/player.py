"""A script, played as the moves of Claude Code's model."""

import json
from pathlib import Path

from tdab_behave.agents.script import Action, Playhead
from tdab_behave.agents.scripted_model.model import Move, Query, Use
from tdab_behave.agents.scripted_model.player import Player, job_of

# Claude Code's words when it wants a file read before it is written, and when a reply is empty.
_READ_FIRST = ("has not been read yet", "modified since read")
_NUDGE = "previous response had no visible output"


class ClaudePlayer(Player):
    def __init__(self, playhead: Playhead, folder: Path) -> None:
        super().__init__(playhead, folder)
        self._last: Move | None = None
        self._retry: Use | None = None

    def move(self, query: Query) -> Move:
        move = self._forced(query)
        self._last = super().move(query) if move is None else move
        return self._last

    def _forced(self, query: Query) -> Move | None:
        """A read and a second try, of a file that it would not write unread; or silence again, when it nudges."""
        if self._retry and self._last is not self._retry:
            return self._retry
        retried, self._retry = self._retry, None
        news = _since_the_last_move(query)
        if self._last == "" and _NUDGE in news:
            return ""
        writing = self._last if isinstance(self._last, Use) and self._last.name in ("Write", "Edit") else None
        if writing and not retried and any(words in news for words in _READ_FIRST):
            read = Use("Read", {"file_path": writing.input["file_path"]})
            self.uncounted |= {writing.id, read.id}
            self._retry = Use(writing.name, writing.input)
            return read
        return None

    def subagent_of(self, query: Query) -> str | None:
        return query.request.headers.get("x-claude-code-agent-id")

    def tool_name(self, name: str) -> str:
        return name

    def ask(self, question: str, query: Query) -> Move:
        options = [{"label": label, "description": label} for label in ("Yes", "No")]
        asked = {"question": question, "header": "Question", "options": options, "multiSelect": False}
        return Use("AskUserQuestion", {"questions": [asked]})

    def use(self, action: Action, query: Query) -> Use:
        match action:
            case Action(skill=str(skill)):
                return Use("Skill", {"skill": skill})
            case Action(read=str(path)):
                return Use("Read", {"file_path": self._absolute(path)})
            case Action(write=str(path)):
                return Use("Write", {"file_path": self._absolute(path), "content": action.content})
            case Action(edit=str(path)):
                change = {"old_string": action.old, "new_string": action.new}
                return Use("Edit", {"file_path": self._absolute(path), **change})
            case Action(subagent=str(kind)):
                job = {"subagent_type": kind, "description": "Subtask", "prompt": job_of(action)}
                return Use("Task" if "Task" in query.tools else "Agent", job)
        return Use("Bash", {"command": action.run})

    def _absolute(self, path: str) -> str:
        return path if path.startswith("~/") else str(self.folder / path)


def _since_the_last_move(query: Query) -> str:
    messages = query.request.json["messages"]
    last = max((place for place, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
    return json.dumps(messages[last + 1 :])
