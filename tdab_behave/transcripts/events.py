"""The one event model, whichever agent ran and whether it ran just now or was recorded."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from msgspec import Struct


class Tool(StrEnum):
    """Our name for what a call does."""

    READ = "read"
    EDIT = "edit"
    """Creates, changes or deletes a file."""
    SHELL = "shell"
    SEARCH = "search"
    SKILL = "skill"
    SUBAGENT = "subagent"
    QUESTION = "question"
    WEB = "web"
    PLAN = "plan"
    MCP = "mcp"
    OTHER = "other"


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"
    """It was carried out and went wrong: a command that exited non-zero, or an edit that did not apply."""
    BLOCKED = "blocked"
    """A hook or a deny rule of the guidance refused it."""
    REJECTED = "rejected"
    """The user, or the user's permissions in a recorded session, refused it."""
    DENIED = "denied"
    """Only our own permissions stopped it, so what it would have done is not known."""
    UNANSWERED = "unanswered"
    """The transcript has no result for it."""


class Usage(Struct, frozen=True, omit_defaults=True):
    input_tokens: int = 0
    """All input, the cached part included."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None
    """Dollars. None is unknown, which is never taken for zero."""


def total(usages: Iterable[Usage]) -> Usage:
    """The sum, whose cost is unknown if that of any part is."""
    parts = list(usages)
    costs = [part.cost for part in parts if part.cost is not None]
    return Usage(
        sum(part.input_tokens for part in parts),
        sum(part.output_tokens for part in parts),
        sum(part.cached_tokens for part in parts),
        sum(costs, 0.0) if len(costs) == len(parts) else None,
    )


class BaseEvent(Struct, kw_only=True, omit_defaults=True, tag_field="event", tag=str.lower, gc=False):
    index: int = 0
    """Its place among the transcript's events, from 0. `Transcript` fills in this and `turn`."""
    turn: int = 0
    subagent: str | None = None
    """The id of the call that started the subagent whose event this is; None for the agent's own."""


class Prompt(BaseEvent):
    """What the agent, or a subagent, was asked. One to the agent itself starts a turn."""

    text: str


class Message(BaseEvent):
    """The agent's own words."""

    text: str
    line: int = 0
    time: str = ""
    """In a recording: its line in the file, and its time in ISO 8601 where the format gives one."""


class FileEdit(Struct, frozen=True, omit_defaults=True):
    """One file's part in an action: whole new `content`, `old` replaced by `new`, or its deletion.

    With only `new`, that text was appended. With none of them, the file changed in a way that is not recorded.
    """

    path: str
    content: str | None = None
    old: str | None = None
    new: str | None = None
    everywhere: bool = False
    deleted: bool = False
    before: str | None = None
    """The whole file before the action, where the CLI recorded it. Empty if the action created it."""
    excerpt: str = ""
    """The start of its new content, where the recording has cut that short."""


class Call(BaseEvent, kw_only=True):
    """A tool call with its result: an action."""

    id: str
    name: str
    """The CLI's own name for the tool."""
    tool: Tool
    number: int = 0
    """Which action this is, from 1, as people are told. `Transcript` fills it in."""
    input: dict[str, Any] = {}
    status: Status = Status.UNANSWERED
    result: str = ""
    """What the agent was shown in answer."""
    command: str | None = None
    asked: str | None = None
    """The command that the model asked for, where a hook put another in its place."""
    exit_code: int | None = None
    paths: tuple[str, ...] = ()
    """The files that a read, search or edit names, as the agent gave them."""
    edits: tuple[FileEdit, ...] = ()
    target: str | None = None
    """The skill that it loads, the type of subagent that it starts, or the question that it asks."""
    forked: bool = False
    """The subagent that it started inherited the conversation."""
    cwd: str | None = None
    """Where it ran, if that may differ from the transcript's own folder."""
    shortened: bool = False
    """The transcript is so large that only the two ends of its input and result were kept."""

    def rewrite_as(self, real: "Call") -> None:
        """A hook changed its input, and `real` is what was carried out."""
        if real.command != self.command:
            self.asked, self.command = self.asked or self.command, real.command
        if real.edits or real.paths:
            self.paths, self.edits = real.paths, real.edits

    @property
    def refused(self) -> bool:
        return self.status in (Status.BLOCKED, Status.REJECTED, Status.DENIED)

    @property
    def summary(self) -> str:
        return f"{self.name} {self.command or self.target or ', '.join(self.paths)}".strip()


class Shown(BaseEvent, kw_only=True):
    """Text that reached the model other than as a prompt or a result, such as a rules file or a skill's body."""

    source: str
    text: str
    skill: str | None = None
    """The skill that was loaded in this way, as by a slash command."""


class HookRun(BaseEvent, kw_only=True):
    """A run of one of the guidance's hooks. Ours are never in a transcript."""

    on: str
    """The event, by Claude Code's name where it has one: PreToolUse, PostToolUse, Stop, and so on."""
    exit_code: int | None = None
    failed: bool = False
    """It crashed, was not found or timed out. Blocking is no failure."""
    blocked: bool = False
    """It refused a call, or sent the agent back to work."""
    output: str = ""
    feedback: str = ""
    """The part of its output that reached the model."""
    call: str | None = None


class ServiceError(BaseEvent):
    """The model's service failed."""

    text: str


class Other(BaseEvent):
    """An event of a type that we do not know."""

    type: str


Event = Prompt | Message | Call | Shown | HookRun | ServiceError | Other
