"""What the readers of all formats share: lines in, events out, and a note of whatever may be missing."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from tdab_behave.transcripts.events import Call, Event, FileEdit, Message, Other, Prompt, Shown, Status, Tool, Usage
from tdab_behave.transcripts.lines import Record, record_in, string
from tdab_behave.transcripts.transcript import Signal, Transcript

KEPT_WHOLE = 32_000_000
"""Characters of a transcript's calls that are kept whole. Later calls keep only the two ends of each text."""
_END = 250


class Reader(ABC):
    """Reads one conversation, a line at a time, over any number of turns."""

    agent: ClassVar[str]

    def __init__(self, *, live: bool = False) -> None:
        self.live = live
        self.files_read: list[Path] = []
        self.events: list[Event] = []
        self.calls: dict[str, Call] = {}
        """The latest call under each of the CLI's ids."""
        self.signals = {Signal.CALLS}
        self.model: str | None = None
        self.version: str | None = None
        self.cwd: str | None = None
        self.session: str | None = None
        self.usage = Usage()
        self.mid_turn = False
        """The format marks the end of each turn, and the latest has not had that mark."""
        self.within: str | None = None
        """The call that started the subagent whose file is being read."""
        self.idle: set[str] = set()
        """The calls that started a subagent which is known to have made no call."""
        self._gap: str | None = None
        self._gap_is_last = False
        self._lines = 0
        self._kept = 0
        self._seen: set[int] = set()
        self._early: dict[str, Any] = {}
        self._times: list[str] = []
        self.now = ""
        self._latest: dict[str | None, str] = {}

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether a file that has this among its first records is in this format."""

    @abstractmethod
    def take(self, record: Record) -> None:
        """Read one record. An exception over its shape marks the transcript as incomplete."""

    @abstractmethod
    def answer(self, call: Call, result: Any) -> None:
        """Fill in a call from what was given to `result_for`."""

    @staticmethod
    def is_subagent(record: Record) -> bool:
        """Whether a file that is recognised by this record is only a part of another recording."""
        return False

    @staticmethod
    def store() -> Path | None:
        """The folder in which the CLI keeps the user's sessions in this format."""
        return None

    @classmethod
    def sessions_near(cls, project: Path) -> Iterable[Path]:
        """The files in the store that may, going by their names, be sessions in this project."""
        return ()

    @staticmethod
    def is_session_in(project: Path, path: Path) -> bool:
        """Whether that session was held in this project, or in a folder of it."""
        return False

    def subagent_files(self, path: Path) -> Iterable[tuple[Path, str | None]]:
        """Each is read before the next is asked for. It comes with the call that started it, unless it says that."""
        return ()

    def read(self, path: Path) -> None:
        """Read a stored transcript, with its subagents' files."""
        self._feed_file(path)
        own = len(self.events)
        for file, starter in self.subagent_files(path):
            self.within = starter
            self._feed_file(file)
        self.within = None
        if len(self.events) > own:
            self._interleave(own)

    def _feed_file(self, path: Path) -> None:
        self.files_read.append(path)
        self._lines = 0
        with path.open("rb", buffering=1 << 20) as lines:
            for line in lines:
                self.feed(line)

    def feed(self, line: bytes) -> None:
        self._lines += 1
        self.feed_text(line)

    def feed_text(self, line: bytes) -> None:
        """One record's JSON, unless a format spreads its records over several lines."""
        if (record := record_in(line)) is not None:
            self.feed_record(record)
        elif b'{"' in line or line.lstrip().startswith(b"{") or line.rstrip().endswith(b"}"):
            self._gap_is_last = self._gap is None
            self.note_gap(f"line {self._lines} is cut off or damaged")

    def feed_record(self, record: Record) -> None:
        self._gap_is_last = False
        self.now = string(record.get("timestamp")) or self.now
        try:
            self.take(record)
        except (AttributeError, LookupError, TypeError, ValueError):
            self.note_gap(f"line {self._lines} has a shape that this version of tdab cannot read")

    def ask(self, prompt: str) -> None:
        """Start a turn. A CLI's stream does not repeat the prompt, so whoever gave it says what it was."""
        self.add(Prompt(prompt))

    def add(self, event: Event) -> None:
        if isinstance(event, Shown | Prompt | Message) and self._over_budget(len(event.text)):
            event.text = _ends(event.text, 20 * _END)
        event.subagent = event.subagent or self.within
        if isinstance(event, Message) and not self.live:
            event.line, event.time = self._lines, self.now
        if isinstance(event, Prompt | Message | Call) and not self.live:
            if self.now < self._latest.get(event.subagent, ""):
                self.note_gap(f"line {self._lines} is out of order")
            self._latest[event.subagent] = self.now
        self.events.append(event)
        self._times.append(self.now)

    def add_timed(self, events: Iterable[tuple[str, Event]]) -> None:
        """Put events that were seen elsewhere, each with its ISO time, where they happened."""
        start = len(self.events)
        for time, event in events:
            self.now = time
            self.add(event)
        self._interleave(start)

    def add_unknown(self, kind: object) -> None:
        self.add(Other(string(kind) or "untyped"))

    def add_call(self, call: Call) -> Call:
        """Add a call unless it repeats one, and return the one that is kept."""
        key = call.id
        if not self.is_new("call", key, call.name, msgspec.json.encode(call.input)):
            return self.calls[key]
        if key in self.calls:
            call.id = f"{key}#{len(self.events)}"
        self.calls[key] = call
        self.add(call)
        self.keep(call)
        if key in self._early:
            self.result_for(key, self._early.pop(key))
        return call

    def result_for(self, key: str, result: Any) -> None:
        """Give a call its result, which some CLIs write before the call itself."""
        if (call := self.calls.get(key)) is None:
            self._early[key] = result
        elif call.status is Status.UNANSWERED:
            self.answer(call, result)
            self.keep(call)

    def keep(self, call: Call) -> None:
        """Count a call's text against the memory that a transcript may take."""
        texts = [call.result, *call.input.values(), *(edit.before for edit in call.edits)]
        if self._over_budget(sum(len(text) for text in texts if isinstance(text, str))):
            call.shortened = True
            call.result = _ends(call.result, _END)
            call.input = {}
            call.edits = tuple(FileEdit(edit.path, deleted=edit.deleted) for edit in call.edits)

    def is_new(self, *identity: object) -> bool:
        key = hash(identity)
        if key in self._seen:
            return False
        self._seen.add(key)
        return True

    def note_gap(self, reason: str) -> None:
        self._gap = self._gap or reason

    @property
    def permission_refusal(self) -> Status:
        """In a trial the permissions are ours. In a recording they were the user's."""
        return Status.DENIED if self.live else Status.REJECTED

    def _interleave(self, start: int) -> None:
        """Move the events from `start` on to when they happened."""
        order, latest = [], ""
        begun: dict[str | None, str] = {}
        for index, (event, time) in enumerate(zip(self.events, self._times, strict=True)):
            if index < start:
                time = latest = max(latest, time)
            order.append((max(time, begun.get(event.subagent, "")), index))
            if isinstance(event, Call):
                begun[event.id] = order[-1][0]
        order.sort()
        self.events = [self.events[index] for _, index in order]
        self._times = [time for time, _ in order]

    def _missing_subagent(self) -> str | None:
        heard = self.idle | {event.subagent for event in self.events if isinstance(event, Call | Message)}
        started = (call for call in self.calls.values() if call.tool is Tool.SUBAGENT and call.status is Status.OK)
        return next((call.id for call in started if call.id not in heard), None)

    def transcript(self) -> Transcript:
        """All that has been read so far."""
        orphan = "it has the result of a call that it does not have" if self._early else None
        unfinished = "it stops in the middle of a turn" if self.mid_turn else None
        return Transcript(
            events=list(self.events),
            agent=self.agent,
            model=self.model,
            version=self.version,
            cwd=self.cwd,
            usage=self.usage,
            signals=frozenset(self.signals),
            incomplete=self._gap or orphan or unfinished,
            cut_short=not orphan and (self._gap_is_last if self._gap else self.mid_turn),
            missing_subagent=self._missing_subagent(),
        ).numbered()

    def _over_budget(self, size: int) -> bool:
        self._kept += size
        return self._kept > KEPT_WHOLE and not self.live


def _ends(text: str, size: int) -> str:
    return text if len(text) <= 2 * size else f"{text[:size]}\n[...]\n{text[-size:]}"
