"""What the judge is shown of a trial."""

import json
import os
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.timeline import Cause
from tdab_behave.transcripts.events import Call, Event, FileEdit, HookRun, Message, Prompt, Status, Tool
from tdab_behave.transcripts.transcript import Signal
from tdab_behave.workspace.kata import TASK_FILE

# Only a test runner's own summary is touched, and only where "<1s" is true of it.
_BRIEF_RUN = re.compile(
    r"((?:passed|failed|errors?|skipped|deselected|warnings?|tests? ran|Ran \d+ tests?) in) 0\.\d+s\b"
)
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{8,16}(?=>)")
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Exhibit:
    """One prompt, action, message or changed file."""

    place: str
    """Where a person finds it, worded to follow "in"."""
    text: str
    event: int | None = None


def exhibits(evidence: Evidence, redact: Callable[[str], str], *, with_reply: bool) -> list[Exhibit]:
    """The task, the actions and the diff. Two trials that did the same give the same exhibits."""
    # A trial's criteria ask at once, and each would otherwise work through its own copy of a diff of any size.
    with _ONE_AT_A_TIME:
        known = evidence.derived(_known)
        if (redact, with_reply) not in known:
            known[redact, with_reply] = _exhibits(evidence, redact, with_reply)
        return known[redact, with_reply]


def _known(evidence: Evidence) -> dict[object, list[Exhibit]]:
    return {}


def _exhibits(evidence: Evidence, redact: Callable[[str], str], with_reply: bool) -> list[Exhibit]:
    found = [*_task(evidence), *_course(evidence, with_reply), *_diff(evidence)]
    folders = _folders(evidence.dossier)

    def neutral(text: str) -> str:
        for folder, name in folders:
            text = text.replace(folder, name)
        return _ADDRESS.sub("0x…", _BRIEF_RUN.sub(r"\1 <1s", text)).encode(errors="replace").decode()

    return [replace(each, place=redact(each.place), text=neutral(redact(each.text))) for each in found]


def _folders(dossier: Dossier) -> list[tuple[str, str]]:
    """The trial's temporary folders, each with a name that is the same in every trial."""
    if not (workspace := dossier.surroundings.workspace):
        return []
    env = dossier.surroundings.environment
    python = PurePath(env.get("PATH", "").partition(os.pathsep)[0]).parent
    named = {workspace: "/workspace", env.get("HOME", ""): "/home", env.get("TMPDIR", ""): "/tmp"}
    named[str(python)] = "/python"
    scratch = PurePath(workspace).parent.parent
    return [
        (folder, name) for folder, name in named.items() if scratch.name and PurePath(folder).is_relative_to(scratch)
    ]


def _task(evidence: Evidence) -> Iterator[Exhibit]:
    """Each version of the task file that the agent was given. What it wrote there itself is in the diff."""
    if evidence.dossier.timeline is None:
        return
    store = evidence.scratch.store
    entries = [store.get_tree(evidence.timeline.start).get(TASK_FILE)]
    entries += [moment.changes.get(TASK_FILE) for moment in evidence.timeline.moments if moment.cause is Cause.SETUP]
    for entry in entries:
        if entry and entry.digest:
            text = store.get(entry.digest).decode("utf-8-sig", errors="replace")
            yield Exhibit("the task", f"The task, in {TASK_FILE}:\n{text}")


def _course(evidence: Evidence, with_reply: bool) -> Iterator[Exhibit]:
    transcript = evidence.transcript
    for event in transcript.events:
        if exhibit := _event(event, with_reply):
            yield exhibit
    if Signal.CALLS not in transcript.signals:
        yield Exhibit("the actions", "This agent's actions were not recorded.")
    elif not transcript.calls:
        yield Exhibit("the actions", "No action of the agent's was recorded.")
    if transcript.incomplete:
        yield Exhibit("the actions", f"Some actions may be missing: {transcript.incomplete}")
    if with_reply and not transcript.messages:
        yield Exhibit("the reply", "The agent said nothing.")


def _event(event: Event, with_reply: bool) -> Exhibit | None:
    if isinstance(event, Call):
        return Exhibit(f"action {event.number}", "\n".join(_action(event, with_reply)), event.index)
    if isinstance(event, Prompt) and event.subagent is None:
        return Exhibit(f"the prompt of turn {event.turn}", f"The agent was asked:\n{event.text}", event.index)
    if isinstance(event, Message) and event.subagent is None and with_reply:
        return Exhibit(f"the reply of turn {event.turn}", f"The agent said:\n{event.text}", event.index)
    if isinstance(event, HookRun) and event.feedback:
        return Exhibit(f"a {event.on} hook's feedback", f"A hook told the agent:\n{event.feedback}", event.index)
    return None


def _action(call: Call, with_reply: bool) -> Iterator[str]:
    yield f"Action {call.number}{', by a subagent' if call.subagent else ''}: {call.summary}"
    # A plan, a call's `description`, and a subagent's brief and report are narration by another route.
    narration = call.tool in (Tool.PLAN, Tool.SUBAGENT) and not with_reply
    yield from map(_edit, call.edits)
    if call.command is None and not call.edits and not narration:
        given = {key: value for key, value in call.input.items() if key != "description" and value not in call.paths}
        if given:
            yield f"Input: {json.dumps(given, ensure_ascii=False, sort_keys=True)}"
    outcome = "refused, not carried out" if call.refused else call.status.value
    exit_code = f", exit code {call.exit_code}" if call.exit_code else ""
    yield f"Result ({outcome}{exit_code}):"
    if call.result and not (narration and call.status is Status.OK):
        yield call.result


def _edit(edit: FileEdit) -> str:
    if edit.deleted:
        return f"Deletes {edit.path}"
    if edit.content is not None:
        return f"Writes to {edit.path}:\n{edit.content}"
    return f"Replaces in {edit.path}:\n{edit.old or ''}\nwith:\n{edit.new or ''}"


def _diff(evidence: Evidence) -> Iterator[Exhibit]:
    if evidence.dossier.timeline is None:
        yield Exhibit("the diff", "There is no diff: this is a recording, without its files.")
        return
    for change in evidence.changes:
        yield Exhibit(f"the diff of {change.path}", f"The agent {change.verb} {change.path}:\n{change.diff}")
    if not evidence.changes:
        yield Exhibit("the diff", "The agent changed no file.")
