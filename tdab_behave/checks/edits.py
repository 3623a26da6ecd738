"""Which of the agent's calls changed files: by the snapshots, or in a recording by what the calls say."""

from collections.abc import Iterable

from tdab_behave.checks.calls import Acts
from tdab_behave.checks.paths import is_left_out, is_outside
from tdab_behave.errors import Unknown
from tdab_behave.evidence.changes import changes_between
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.timeline import Cause
from tdab_behave.transcripts.access import FileChange, files_changed, unseen_changes
from tdab_behave.transcripts.events import Call, HookRun, Tool


def changing_calls(evidence: Evidence) -> Acts:
    return evidence.derived(_by_snapshots if evidence.dossier.timeline else _by_calls)


def calls_behind(evidence: Evidence, paths: Iterable[str]) -> list[Call]:
    """The calls during which any of these files changed, for a verdict to point at. None, if no calls are reported."""
    wanted = set(paths)
    moments = (each for each in evidence.timeline.moments if each.cause is not Cause.BEFORE)
    ids = {each.call for each in moments if not wanted.isdisjoint(each.changes)}
    return [event for event in evidence.transcript.events if isinstance(event, Call) and event.id in ids]


def _by_snapshots(evidence: Evidence) -> Acts:
    calls = {call.id: call for call in evidence.transcript.calls}
    hooked = any(isinstance(event, HookRun) for event in evidence.transcript.events)
    watched = {moment.call for moment in evidence.timeline.moments}
    unwatched = [call for call in calls.values() if call.id not in watched and _may_change(call)]
    sure: dict[int, Call] = {}
    latest: Call | None = None
    stray = False
    for moment, before, after in evidence.snapshots():
        call = calls.get(moment.call or "")
        if moment.changes and moment.cause is not Cause.SETUP and changes_between(before, after):
            if call and moment.cause is not Cause.BEFORE and call.tool is not Tool.SUBAGENT:
                sure[call.index] = call
            elif hooked or unwatched:
                stray = True
            elif latest:
                # Between actions, with no hook at work, it is something that the agent left running.
                sure[latest.index] = latest
            else:
                raise Unknown("files changed before the agent's first action")
        latest = call or latest
    doubtful = [(call, "there is no snapshot of what it changed") for call in unwatched if stray]
    return Acts(evidence.transcript, [sure[index] for index in sorted(sure)], doubtful)


def _may_change(call: Call) -> bool:
    return call.tool in (Tool.EDIT, Tool.SHELL, Tool.MCP) and not call.refused


def _by_calls(evidence: Evidence) -> Acts:
    return recorded(evidence, recorded_changes(evidence))


def recorded(evidence: Evidence, changes: list[FileChange]) -> Acts:
    """The calls of a recording that made these changes. Any call whose changes are not recorded may be one."""
    sure = {change.call.index: change.call for change in changes if change.certain}
    doubtful = [
        (change.call, f"what became of {change.edit.path} is not known") for change in changes if not change.certain
    ]
    doubtful += [(call, "a recording does not show what it changed") for call in unseen_changes(evidence.transcript)]
    return Acts(evidence.transcript, list(sure.values()), doubtful)


def recorded_changes(evidence: Evidence) -> list[FileChange]:
    """What a recording's calls say that they did to the project's files."""
    transcript, spec = evidence.transcript, evidence.kata.spec
    changes = [change for change in files_changed(transcript) if not is_left_out(change.edit.path, spec)]
    if transcript.cwd is None and any(is_outside(change.edit.path) for change in changes):
        raise Unknown("the recording does not say which folder the agent worked in")
    return [change for change in changes if not is_outside(change.edit.path)]
