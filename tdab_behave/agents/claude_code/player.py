"""A script, played as the moves of Claude Code's model."""

import copy
import json
from pathlib import Path

from tdab_behave.agents.script import Action, Playhead
from tdab_behave.agents.scripted_model.model import Move, Query, Use

# Claude Code's words when it wants a file read before it is written, and when a reply is empty.
_READ_FIRST = ("has not been read yet", "modified since read")
_NUDGE = "previous response had no visible output"


class Player:
    def __init__(self, playhead: Playhead, folder: Path) -> None:
        self.uncounted: set[str] = set()
        """The ids of the calls that the CLI made necessary, which are no part of the script."""
        self._folder = folder
        self._playheads: dict[str | None, Playhead] = {None: playhead}
        self._starting = Playhead()
        self._last: Move | None = None
        self._retry: Use | None = None

    def choose(self, query: Query) -> Move:
        if not query.tools:
            return "OK"
        self._last = self._next(query)
        return self._last

    def _next(self, query: Query) -> Move:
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
        agent = query.request.headers.get("x-claude-code-agent-id")
        if agent not in self._playheads:
            self._playheads[agent], self._starting = self._starting, Playhead()
        action = self._playheads[agent].next()
        return self._move(action, self._playheads[agent], query) if action else ""

    def _move(self, action: Action, playhead: Playhead, query: Query) -> Move:
        match action:
            case Action(say=str(words)):
                return words
            case Action(skill=str(skill)):
                return Use("Skill", {"skill": skill})
            case Action(read=str(path)):
                return Use("Read", {"file_path": self._absolute(path)})
            case Action(write=str(path)):
                return Use("Write", {"file_path": self._absolute(path), "content": action.content})
            case Action(edit=str(path)):
                change = {"old_string": action.old, "new_string": action.new}
                return Use("Edit", {"file_path": self._absolute(path), **change})
            case Action(run=str(command)):
                return Use("Bash", {"command": command})
            case Action(ask=str(question)):
                options = [{"label": label, "description": label} for label in ("Yes", "No")]
                asked = {"question": question, "header": "Question", "options": options, "multiSelect": False}
                return Use("AskUserQuestion", {"questions": [asked]})
            case Action(subagent=str(kind)):
                # A copy draws its branches from the same seed.
                self._starting = copy.copy(playhead)
                self._starting.load(action.do or ())
                job = {"subagent_type": kind, "description": "Subtask", "prompt": action.prompt or "Do your part."}
                return Use("Task" if "Task" in query.tools else "Agent", job)
        return Use(str(action.tool), json.loads(action.input or "{}"))

    def _absolute(self, path: str) -> str:
        return path if path.startswith("~/") else str(self._folder / path)


def _since_the_last_move(query: Query) -> str:
    messages = query.request.json["messages"]
    last = max((place for place, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
    return json.dumps(messages[last + 1 :])
