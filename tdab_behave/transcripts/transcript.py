"""A transcript, and the questions that checks ask of it."""

from enum import StrEnum

from msgspec import Struct, structs

from tdab_behave.errors import Unknown
from tdab_behave.transcripts.events import Call, Event, HookRun, Message, Prompt, Usage


class Signal(StrEnum):
    """A kind of evidence that an agent may or may not give."""

    CALLS = "tool calls"
    HOOKS = "hook events"
    GUIDANCE = "record of the guidance that it loaded"


class Transcript(Struct, kw_only=True, omit_defaults=True):
    events: list[Event] = []
    agent: str = ""
    """The type of agent, as in tdab.yaml."""
    model: str | None = None
    """As the agent itself reported it."""
    version: str | None = None
    cwd: str | None = None
    usage: Usage = Usage()
    signals: frozenset[Signal] = frozenset()
    incomplete: str | None = None
    """Why events may be missing. That something never happened cannot then be known."""
    cut_short: bool = False
    """It is incomplete, but only its end is missing."""
    missing_subagent: str | None = None
    """The id of a call that started a subagent whose actions are not recorded."""
    unseen: str | None = None
    """What kinds of action are never recorded, although every change and test run is."""
    unreported_hooks: tuple[str, ...] = ()
    """The events on which the guidance has a hook whose runs the agent does not report."""

    def numbered(self) -> "Transcript":
        """Give each event its index and turn, and each call its number."""
        turn = number = 0
        for index, event in enumerate(self.events):
            turn += isinstance(event, Prompt) and event.subagent is None
            event.index, event.turn = index, max(turn, 1)
            if isinstance(event, Call):
                event.number = number = number + 1
        return self

    def require(self, signal: Signal) -> None:
        if signal not in self.signals:
            raise Unknown(f"this {self.agent} agent gives no {signal}")

    def require_complete(self, *, subagents: bool = True, only_work: bool = False) -> None:
        """Call this before concluding anything from an absence.

        Say so if what subagents did has no bearing, or if only changes and test runs have.
        """
        if self.unseen and not only_work:
            raise Unknown(self.unseen)
        if self.incomplete:
            raise Unknown(f"the transcript is incomplete: {self.incomplete}")
        if subagents and self.missing_subagent:
            raise Unknown("the transcript is incomplete: the agent started a subagent whose actions are not recorded")

    @property
    def calls(self) -> list[Call]:
        """Every call, refused ones and subagents' included. Unknown if the agent reports none."""
        self.require(Signal.CALLS)
        return [event for event in self.events if isinstance(event, Call)]

    @property
    def commands(self) -> list[Call]:
        """The shell commands that it tried, refused ones included."""
        return [call for call in self.calls if call.command is not None]

    @property
    def hooks(self) -> list[HookRun]:
        self.require(Signal.HOOKS)
        return [event for event in self.events if isinstance(event, HookRun)]

    @property
    def messages(self) -> list[Message]:
        """What the agent itself said, without its subagents."""
        return [event for event in self.events if isinstance(event, Message) and event.subagent is None]

    @property
    def turns(self) -> int:
        return self.events[-1].turn if self.events else 0

    @property
    def reply(self) -> str:
        """The agent's last message of the last turn."""
        return next((message.text for message in reversed(self.messages) if message.turn == self.turns), "")

    def last_turn(self) -> "Transcript":
        return structs.replace(self, events=[event for event in self.events if event.turn == self.turns])
