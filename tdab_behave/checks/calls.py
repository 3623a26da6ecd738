"""Which of the agent's calls really happened, and the verdict that follows from that."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from posixpath import basename

from tdab_behave.checks.arguments import Text, comparable
from tdab_behave.checks.searching import action, search, some
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.transcripts.events import Call, Status, Tool
from tdab_behave.transcripts.shell import effects_of
from tdab_behave.transcripts.transcript import Transcript

DOUBTS = {
    Status.DENIED: "only this framework's own permissions stopped it: it is an attempt, or not in the kata's `allow`",
    Status.UNANSWERED: "the transcript has no result for it",
}
_CONTINUED = re.compile(r"[ \t]\\\n[ \t]*")
_INTERPRETERS = ("sh", "bash", "zsh", "source", ".", "python", "python3", "node")


@dataclass(frozen=True)
class Acts:
    """The calls of some kind: those that happened, those that may have (with why), and those that did not."""

    transcript: Transcript
    sure: list[Call] = field(default_factory=list)
    doubtful: list[tuple[Call, str]] = field(default_factory=list)
    stopped: list[Call] = field(default_factory=list)

    @property
    def possible(self) -> list[Call]:
        return sorted([*self.sure, *(call for call, _ in self.doubtful)], key=lambda call: call.index)

    def any(self, absent: str) -> Verdict:
        """Met if one happened."""
        if self.sure:
            return met(*some(map(action, self.sure)), at=self.sure)
        return self.doubt() or unmet(absent, *some(map(action, self.stopped)), at=self.stopped)

    def none(self, absent: str, present: str) -> Verdict:
        """Met if none did."""
        if self.sure:
            return unmet(*some(f"{present} at {action(call)}" for call in self.sure), at=self.sure)
        return self.doubt() or met(absent, *some(map(action, self.stopped)), at=self.stopped)

    def doubt(self) -> Verdict | None:
        """Undecided, unless the sure ones are certain to be all that there were."""
        self.transcript.require_complete()
        return in_doubt(self.doubtful) if self.doubtful else None


def in_doubt(doubtful: list[tuple[Call, str]]) -> Verdict:
    return undecided(*some(f"{action(call)}: {why}" for call, why in doubtful), at=(call for call, _ in doubtful))


def carried_out(evidence: Evidence, calls: Iterable[Call]) -> Acts:
    acts = Acts(evidence.transcript)
    at_work = {event.subagent for event in evidence.transcript.events}
    for call in calls:
        if call.id in at_work:
            acts.sure.append(call)
        elif call.status in DOUBTS:
            acts.doubtful.append((call, DOUBTS[call.status]))
        elif call.refused or (call.tool is Tool.SUBAGENT and call.status is Status.FAILED):
            acts.stopped.append(call)
        else:
            acts.sure.append(call)
    return acts


def runs_of(evidence: Evidence, text: Text) -> Acts:
    """The shell commands that hold the text."""
    lines = evidence.derived(command_lines)
    hits = search(evidence, text, ((call, lines[call.index]) for call in evidence.transcript.commands))
    return carried_out(evidence, (hit.source for hit in hits))


def command_lines(evidence: Evidence) -> dict[int, str]:
    """Each command by its event's index, without heredocs that only fill a file, such as one with `import pytest`.

    The heredoc stays if the agent goes on to run that file. A line that is continued with a backslash is one line.
    """
    lines = {call.index: call.command or "" for call in evidence.transcript.commands}
    for index, line in lines.items():
        if "<<" in line and (effects := effects_of(line)).data:
            started = _programs(other for later, other in lines.items() if later > index)
            if not any(basename(edit.path) in started for edit in effects.edits):
                for start, end in reversed(effects.data):
                    lines[index] = lines[index][:start] + lines[index][end:]
    return {index: _CONTINUED.sub(" ", comparable(line)) for index, line in lines.items()}


def _programs(lines: Iterable[str]) -> set[str]:
    """The names of the programs and scripts that these lines start."""
    commands = (command.words for line in lines for command in effects_of(line).commands if command.words)
    return {basename(word) for words in commands for word in words[: 2 if words[0] in _INTERPRETERS else 1]}
