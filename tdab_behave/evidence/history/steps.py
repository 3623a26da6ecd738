"""The changes to a workspace, in order. A trial's timeline gives them, and so does a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tdab_behave.evidence.changes import changes_between
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.timeline import Cause, Moment
from tdab_behave.transcripts.events import Call, HookRun
from tdab_behave.transcripts.transcript import Signal
from tdab_behave.workspace.store import Files


class Rewrite(Protocol):
    """One file's change. A text is empty where there is no file, and raises Unknown where it was never seen."""

    @property
    def path(self) -> str: ...
    @property
    def before(self) -> str: ...
    @property
    def after(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Step:
    """What one action changed; a test run in the middle of an action splits it in two."""

    call: Call | None
    changes: Sequence[Rewrite]
    by_agent: bool = True
    """False for what a Given or a hook changed."""
    doubt: str | None = None
    """Why it may have changed more than is listed."""
    after_run: bool = False
    """In a recording: the command ran tests before it made these changes."""
    moment: int | None = None
    files: Files | None = None
    """In a trial: its place in the timeline, and the whole workspace after it."""


def steps_of_trial(evidence: Evidence) -> list[Step]:
    calls = {event.id: event for event in evidence.transcript.events if isinstance(event, Call)}
    steps = []
    latest: Call | None = None
    for place, (moment, before, after) in enumerate(evidence.snapshots()):
        in_action = moment.call is not None and moment.cause in (Cause.TEST_RUN, Cause.AFTER)
        if in_action:
            latest = calls.get(moment.call or "")
        if moment.changes and (changes := changes_between(before, after)):
            by_agent = in_action or _nobody_else_acted(evidence, moment)
            steps.append(Step(latest if by_agent else None, changes, by_agent, moment=place, files=after))
    return steps


def _nobody_else_acted(evidence: Evidence, moment: Moment) -> bool:
    """Between actions, only a hook or a process that the agent left running can change a file."""
    transcript = evidence.transcript
    if moment.cause is Cause.SETUP:
        return False
    if Signal.CALLS not in transcript.signals:
        return True
    if Signal.HOOKS in transcript.signals:
        return not any(isinstance(event, HookRun) for event in transcript.events)
    return not any("hooks" in path or "settings" in path for path in evidence.dossier.surroundings.guidance)
