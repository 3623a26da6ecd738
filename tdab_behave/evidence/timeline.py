"""The timeline: a snapshot of the workspace before and after every action."""

from enum import StrEnum

from msgspec import Struct

from tdab_behave.workspace.store import Delta


class Cause(StrEnum):
    """Why a snapshot was taken, which tells whose the changes since the one before it are."""

    SETUP = "setup"
    """A turn is about to start. The changes are a Given's or the task's, not the agent's."""
    BEFORE = "before"
    """An action is about to start. The changes are a hook's or a background process's."""
    TEST_RUN = "test run"
    """A test run is starting, in the middle of an action or a hook."""
    AFTER = "after"
    """An action has ended, and the changes are its own."""
    END = "end"
    """The turn has ended. For an agent that reports no actions, the changes are all of its work."""


class Moment(Struct, omit_defaults=True):
    cause: Cause
    turn: int
    call: str | None = None
    """The id of the action under way, if there is one."""
    changes: Delta = {}
    witnessed: str | None = None
    """At a test run: the digest, in the store, of what the runner reported about it."""


class Timeline(Struct, omit_defaults=True):
    start: str
    """The digest, in the store, of the tree at the first When."""
    moments: list[Moment] = []
    git: str | None = None
    """The digest of the tree of `.git`, at the end of the last turn."""
    earlier_git: list[str] = []
    """The same for each turn before it."""
