"""A script, played as the moves of a model. A subclass knows one CLI's tools."""

import json
from abc import ABC, abstractmethod
from pathlib import Path

from tdab_behave.agents.script import Action, Playhead
from tdab_behave.agents.scripted_model.model import Move, Query, Use

CLAUDES_SKILLS = ".claude/skills"


def job_of(action: Action) -> str:
    """What a subagent is asked."""
    return action.prompt or "Do your part."


class Player(ABC):
    silence = ""
    """What it says at the script's end."""

    def __init__(self, playhead: Playhead, folder: Path) -> None:
        self.uncounted: set[str] = set()
        """The ids and names of the calls that the CLI made necessary, which are no part of the script."""
        self.folder = folder
        self._playheads: dict[str | None, Playhead] = {None: playhead}
        self._starting = Playhead()

    def choose(self, query: Query) -> Move:
        return self.move(query) if query.tools else "OK"

    def move(self, query: Query) -> Move:
        if chore := self.chore(query):
            self.uncounted.add(chore.id)
            return chore
        if (asker := self.subagent_of(query)) not in self._playheads:
            self._playheads[asker], self._starting = self._starting, Playhead()
        match action := self._playheads[asker].next():
            case None:
                return self.say(self.silence, query)
            case Action(say=str(words)):
                return self.say(words or self.silence, query)
            case Action(ask=str(question)):
                return self.ask(question, query)
            case Action(tool=str(tool)):
                return Use(self.tool_name(tool), json.loads(action.input or "{}"))
            case Action(subagent=str()):
                self._starting = self._playheads[asker].aside(action.do or ())
        return self.use(action, query)

    def skill_file(self, name: str, *folders: str) -> str:
        """Where the skill is: in one of the CLI's own folders, or else in Claude Code's."""
        paths = [f"{folder}/{name}/SKILL.md" for folder in (*folders, CLAUDES_SKILLS)]
        return next((path for path in paths if (self.folder / path).is_file()), paths[0])

    def chore(self, query: Query) -> Use | None:
        """A call that must come before the script can go on."""
        return None

    def say(self, words: str, query: Query) -> Move:
        return words

    def ask(self, question: str, query: Query) -> Move:
        """With no terminal, most CLIs have no question tool, and a model asks by ending its turn."""
        return self.say(question or self.silence, query)

    @abstractmethod
    def subagent_of(self, query: Query) -> str | None:
        """What tells this subagent's requests from any other's; None for the agent's own."""

    @abstractmethod
    def tool_name(self, name: str) -> str:
        """The CLI's spelling of a name, such as `mcp__SERVER__TOOL`."""

    @abstractmethod
    def use(self, action: Action, query: Query) -> Use:
        """The call for a `skill`, `read`, `write`, `edit`, `run` or `subagent`."""
