"""Scripts: what a rehearsal does in place of a model's choices."""

import copy
import random
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from tdab_behave.errors import Refusal
from tdab_behave.reading import documents
from tdab_behave.reading.text import shown

_VERBS = ("skill", "read", "write", "edit", "run", "say", "ask", "subagent", "tool", "either")
_NEEDS = {"write": {"content"}, "edit": {"old", "new"}, "subagent": {"do"}}
_MAY_HAVE = {"subagent": {"prompt"}, "tool": {"input"}}


class Branch(Struct, frozen=True):
    odds: Annotated[float, Meta(gt=0, le=1)]
    do: tuple["Action", ...] = ()


class Action(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One verb, with the keys that it takes."""

    skill: str | None = None
    read: str | None = None
    write: str | None = None
    content: str | None = None
    edit: str | None = None
    old: str | None = None
    new: str | None = None
    run: str | None = None
    say: str | None = None
    ask: str | None = None
    """A question, put by the agent's question tool."""
    subagent: str | None = None
    """The type of subagent to start; `fork` inherits the conversation. It performs `do`."""
    prompt: str | None = None
    do: tuple["Action", ...] | None = None
    tool: str | None = None
    """Any other tool, by the CLI's own name, such as an MCP server's. `input` is its arguments, as JSON."""
    input: str | None = None
    either: tuple[Branch, ...] | None = None

    def __post_init__(self) -> None:
        given = {name for name in self.__struct_fields__ if getattr(self, name) is not None}
        verbs = [verb for verb in _VERBS if verb in given]
        if len(verbs) != 1:
            raise Refusal(f"an action has exactly one of {', '.join(_VERBS)}, with a value; start each with a dash.")
        needed = _NEEDS.get(verbs[0], set())
        if missing := needed - given:
            raise Refusal(f'"{verbs[0]}" also needs "{min(missing)}". For an empty value, write "".')
        if extra := given - needed - _MAY_HAVE.get(verbs[0], set()) - {verbs[0]}:
            raise Refusal(f'"{min(extra)}" does not go with "{verbs[0]}".')
        if self.either is not None and abs(sum(branch.odds for branch in self.either) - 1) > 1e-6:
            raise Refusal("the odds of the branches must add up to 1.")

    @property
    def verb(self) -> str:
        return next(verb for verb in _VERBS if getattr(self, verb) is not None)


Script = tuple[Action, ...]


def load_script(path: Path) -> Script:
    if not (script := documents.load(path, Script)):
        raise Refusal(f"{shown(path)}: the script has no actions.")
    return script


def every_action(script: Iterable[Action]) -> Iterator[Action]:
    """All that the script might do, on any branch and in any subagent."""
    for action in script:
        yield action
        yield from every_action(action.do or ())
        for branch in action.either or ():
            yield from every_action(branch.do)


class Playhead:
    """The place that a trial has reached in its script. Branches are drawn from the trial's seed."""

    def __init__(self, script: Iterable[Action] = (), seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._ahead = deque(script)

    def load(self, script: Iterable[Action]) -> None:
        self._ahead = deque(script)

    def aside(self, script: Iterable[Action]) -> "Playhead":
        """For a subagent, whose branches are drawn from the same seed."""
        other = copy.copy(self)
        other.load(script)
        return other

    def insert(self, actions: Iterable[Action]) -> None:
        """Play these first, and then go on."""
        self._ahead.extendleft(reversed(list(actions)))

    @property
    def commands(self) -> list[str]:
        """The `run` commands still ahead, which an agent is allowed as written."""
        return [action.run for action in every_action(self._ahead) if action.run is not None]

    def next(self) -> Action | None:
        """The next action, never an `either`; None at the script's end, which ends the turn with nothing said."""
        while self._ahead:
            action = self._ahead.popleft()
            if action.either is None:
                return action
            self.insert(self._random.choices(action.either, [branch.odds for branch in action.either])[0].do)
        return None
