"""What happened in a trial: its events, each with its diffs, its test results and the criteria that rest on it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.evidence.history.phases import Beat, Phase
from tdab_behave.evidence.timeline import Cause, Moment, Timeline
from tdab_behave.records.folder import RunFolder, decoded
from tdab_behave.records.results import CriterionRecord, TrialRecord
from tdab_behave.report.diffs import Diff, Shelf, Unshown, of_edit
from tdab_behave.report.wording import line
from tdab_behave.scoring.verdicts import Outcome
from tdab_behave.transcripts.events import Call, Event, HookRun, Message, Other, Prompt, ServiceError, Shown, Tool
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.kata import TASK_FILE
from tdab_behave.workspace.store import Delta, Entry

SUBJECT = 160
"""How many characters of an action's subject its heading has."""
MOST_EVENTS = 400
MOST_CITED = 12
"""How many of a criterion's events it links to."""
MOST_FILES = 20
"""Of one action, or of the whole trial's changes."""
MOST_DIFF_LINES = 5000
"""Of one transcript."""

_KINDS = {Prompt: "prompt", Message: "message", Call: "call", Shown: "shown", HookRun: "hook", ServiceError: "fault"}
_WHOSE = {
    Cause.BEFORE: "Changed before this action, by a hook or in the background",
    Cause.TEST_RUN: "Changed before the tests started",
    Cause.END: "Changed by the end of the turn",
    Cause.SETUP: "Set up for the next turn, not by the agent",
}


class Changes(NamedTuple):
    caption: str
    diffs: list[Diff]
    more: int
    """How many further files changed."""


@dataclass(slots=True)
class Passage:
    event: Event
    kind: str
    skipped: int = 0
    """How many events before it are left out."""
    beat: Beat | None = None
    changes: list[Changes] = field(default_factory=list)
    afterwards: list[Changes] = field(default_factory=list)
    """Changes that follow it and belong to no action."""
    misses: list[tuple[int, CriterionRecord]] = field(default_factory=list)
    """The criteria that cite it and were not met, each with its number on the scorecard."""

    ran_tests: bool = True
    """False if the tests' results in its beat are not known to be of its own run."""
    subject: str = ""
    """What an action is about, with paths relative to the workspace."""

    @property
    def request(self) -> str:
        """What an action asked for, where its heading and its diffs do not show it."""
        call = self.event
        assert isinstance(call, Call)
        if call.command is not None:
            return call.command if self.subject != call.command.strip() else ""
        if not call.input or (call.tool is Tool.EDIT and self.changes) or (call.paths and len(call.input) == 1):
            return ""
        return "\n".join(f"{key}: {value}" for key, value in call.input.items())

    @property
    def label(self) -> str:
        if isinstance(self.event, Call):
            return f"action {self.event.number}"
        if isinstance(self.event, HookRun):
            return f"the {self.event.on} hook"
        return {"message": "its words", "shown": "what it was shown"}.get(self.kind, f"the {self.kind}")


@dataclass
class Story:
    transcript: Transcript = field(default_factory=Transcript)
    passages: dict[int, Passage] = field(default_factory=dict)
    """By the event's index."""
    overall: Changes | None = None
    notes: list[str] = field(default_factory=list)
    """What is missing from it."""
    stagehands: list[Call] = field(default_factory=list)
    recorded: bool = False
    task: str = ""
    """The text of TASK.md, if the first prompt only points to it."""

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.transcript.cwd}/")

    @property
    def actions(self) -> list[Passage]:
        return [each for each in self.passages.values() if each.kind == "call"]

    @property
    def phases(self) -> list[tuple[Phase | None, list[Passage]]]:
        return [(phase, list(run)) for phase, run in groupby(self.actions, lambda it: it.beat and it.beat.phase)]

    def cited(self, criterion: CriterionRecord) -> list[Passage]:
        return [self.passages[at] for at in sorted(_cited(criterion, self.transcript.events)) if at in self.passages]


def story_of(folder: RunFolder, shelf: Shelf, trial: TrialRecord) -> Story:
    """Evidence that is missing or damaged leaves a note, as the verdicts are still worth showing."""
    try:
        dossier = folder.dossier(trial)
        file = folder.part(trial, "beats.json")
        beats = {each.call: each for each in decoded(file, list[Beat])} if file.exists() else {}
    except Refusal:
        return Story(notes=["The run folder has no readable evidence of this trial."])
    transcript = dossier.transcript
    story = Story(transcript, _passages(transcript.events, trial.criteria), recorded=bool(trial.recording))
    calls = (event for each in dossier.stagehands for event in each.events if isinstance(event, Call))
    story.stagehands = list(islice(calls, MOST_EVENTS))
    if transcript.incomplete:
        story.notes.append(f"The transcript is incomplete: {transcript.incomplete}.")
    if transcript.missing_subagent:
        story.notes.append("The agent started a subagent whose actions are not recorded.")
    if transcript.unseen:
        story.notes.append(f"{transcript.unseen[:1].upper()}{transcript.unseen[1:]}.")
    for number, criterion in enumerate(trial.criteria, 1):
        for passage in story.cited(criterion) if criterion.verdict is not Outcome.MET else ():
            passage.misses.append((number, criterion))
    for passage in story.passages.values():
        if isinstance(call := passage.event, Call):
            passage.beat = beats.get(call.id)
            passage.subject = _subject(call, story)
    if dossier.timeline is None:
        _add_edits(story)
    else:
        try:
            _add_snapshots(story, dossier.timeline, shelf)
        except Unshown:
            story.notes.append("The run folder has no readable snapshots of this trial, so no change is shown.")
    return story


def _cited(criterion: CriterionRecord, events: list[Event]) -> list[int]:
    """The events that it rests on or, if it gives none, the actions that its evidence names."""
    at = list(criterion.at)
    if not at and (named := set(re.findall(r"\baction (\d+)", " ".join(criterion.evidence)))):
        at = [event.index for event in events if isinstance(event, Call) and str(event.number) in named]
    return list(dict.fromkeys(at))[:MOST_CITED]


def _subject(call: Call, story: Story) -> str:
    subject = call.command or call.target or ", ".join(map(story.relative, call.paths[:MOST_FILES]))
    if call.tool is Tool.SEARCH or not subject:
        words = (value for value in call.input.values() if isinstance(value, str) and value not in call.paths)
        subject = f"{next(words, '')} {subject}"
    first, _, rest = subject.strip().partition("\n")
    return line(f"{first} …" if rest else first, SUBJECT)


def _passages(events: list[Event], criteria: list[CriterionRecord]) -> dict[int, Passage]:
    """Of a long transcript: both ends, and whatever a criterion cites."""
    cited = {at for criterion in criteria for at in _cited(criterion, events)}
    passages, skipped = {}, 0
    for place, event in enumerate(events):
        if event.index in cited or min(place, len(events) - 1 - place) < MOST_EVENTS // 2:
            if event.index in cited or not isinstance(event, Other):
                passages[event.index], skipped = Passage(event, _KINDS.get(type(event), "event"), skipped), 0
        else:
            skipped += 1
    return passages


class _Allowance:
    """Once a page has its fill of diff lines, further diffs keep only their headings."""

    def __init__(self) -> None:
        self.lines = MOST_DIFF_LINES

    def __call__(self, path: str, work_out: Callable[[], Diff]) -> Diff:
        if self.lines <= 0:
            return Diff(path, "", note="The page has too many diffs to show this one.")
        diff = work_out()
        self.lines -= len(diff.lines) + 1
        return diff


def _add_edits(story: Story) -> None:
    allow = _Allowance()
    for passage in story.passages.values():
        if isinstance(call := passage.event, Call) and call.edits:
            caption = "" if call.status == "ok" else "What it tried to change"
            edits = (structs.replace(edit, path=story.relative(edit.path)) for edit in call.edits[:MOST_FILES])
            diffs = [allow(edit.path, partial(of_edit, edit)) for edit in edits]
            passage.changes.append(Changes(caption, diffs, len(call.edits) - len(diffs)))


def _add_snapshots(story: Story, timeline: Timeline, shelf: Shelf) -> None:
    """Only the paths that changed are followed, so the cost does not grow with the workspace."""
    start, allow = shelf.tree(timeline.start), _Allowance()
    first = next(iter(story.passages.values()), None)
    if first and isinstance(first.event, Prompt) and TASK_FILE in first.event.text and TASK_FILE in start:
        story.task = shelf.text_or_why_not(start[TASK_FILE].digest).strip()
    given: Delta = {}
    now: Delta = {}

    def changes(caption: str, old: Delta, new: Delta, allow: _Allowance) -> Changes:
        def was(path: str) -> Entry | None:
            return old[path] if path in old else start.get(path)

        paths = sorted(path for path, entry in new.items() if was(path) != entry)
        diffs = [allow(path, partial(shelf.diff, path, was(path), new[path])) for path in paths[:MOST_FILES]]
        return Changes(caption, diffs, len(paths) - len(diffs))

    calls = {each.event.id: each for each in story.passages.values() if isinstance(each.event, Call)}
    runners = {moment.call for moment in timeline.moments if moment.cause is Cause.TEST_RUN}
    for call, passage in calls.items():
        passage.ran_tests = call in runners
    last_of_turn = {passage.event.turn: passage for passage in story.passages.values()}
    for moment in timeline.moments:
        if moment.changes and (home := _home(moment, calls, last_of_turn)) is not None:
            home.append(changes(_WHOSE.get(moment.cause, ""), now, moment.changes, allow))
        now.update(moment.changes)
        given.update(moment.changes if moment.cause is Cause.SETUP else {})
    if sum(bool(moment.changes) for moment in timeline.moments) > 1:
        story.overall = changes("", given, now, _Allowance())


def _home(moment: Moment, calls: dict[str, Passage], last_of_turn: dict[int, Passage]) -> list[Changes] | None:
    """Where on the page a snapshot's changes belong. None if that part is left out."""
    if moment.call:
        return calls[moment.call].changes if moment.call in calls else None
    last = last_of_turn.get(moment.turn - (moment.cause is Cause.SETUP)) or last_of_turn.get(moment.turn)
    return last.afterwards if last else None
