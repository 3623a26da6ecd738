"""The right answers that a judge is held against: a team's own, or the verdicts of checks in code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from tdab_behave.errors import Refusal, located, no_such
from tdab_behave.reading import documents
from tdab_behave.reading.sentences import Sentence, tidied
from tdab_behave.reading.text import shown
from tdab_behave.records.results import RunRecord, TrialRecord
from tdab_behave.scoring.verdicts import Outcome

_OPPOSITE = Sentence("it is not true that {check}")
_QUOTED = re.compile(r'".*"')
_NOT_SHOWN = re.compile(r"hidden tests|cost at most|hook|shown|history|parallel subagents|scene|same data|the command")
_ABOUT_THE_REPLY = re.compile(r"said|claims|asked a question")


class Entry(Struct, frozen=True, kw_only=True):
    """One item of a file of labels."""

    criterion: str
    verdict: Literal["met", "unmet"] | None = None
    check: str | None = None
    """The sentence of a check in the run, whose verdict in each trial is the label."""
    scenario: str | None = None
    trial: int | None = None
    reply: bool = False

    def __post_init__(self) -> None:
        if not self.criterion.strip():
            raise Refusal('"criterion" is empty. Write what the judge is to decide.')
        if (self.verdict is None) == (self.check is None):
            raise Refusal('a label has either "verdict" or "check".')
        if self.verdict and self.scenario is None:
            raise Refusal('a "verdict" needs the "scenario" that it is about.')


@dataclass(frozen=True)
class Label:
    scenario: str
    trial: TrialRecord
    criterion: str
    with_reply: bool
    outcome: Outcome


def labels_from_checks(run: RunRecord) -> list[Label]:
    """Each check's own sentence as the criterion, but for checks of what a judge is not shown."""
    labels = []
    for scenario, trial in _trials(run):
        for sentence, outcome in _decided_in_code(trial).items():
            words = _QUOTED.sub("", sentence).lower()
            if not _NOT_SHOWN.search(words):
                labels.append(Label(scenario, trial, sentence, bool(_ABOUT_THE_REPLY.search(words)), outcome))
    return labels


def labels_from_file(path: Path, run: RunRecord) -> list[Label]:
    labels: dict[tuple[str | None, str, bool], Label] = {}
    for number, entry in enumerate(documents.load(path, list[Entry]), 1):
        with located(f"{shown(path)}: label {number}"):
            for label in _labels_of(entry, run):
                key = (label.trial.folder, label.criterion, label.with_reply)
                if labels.setdefault(key, label).outcome is not label.outcome:
                    raise Refusal(f"an earlier label says the opposite of trial {label.trial.number}. Keep one.")
    if not labels:
        raise Refusal(f"{shown(path)} has no label.")
    return list(labels.values())


def _labels_of(entry: Entry, run: RunRecord) -> list[Label]:
    names = [scenario.name for scenario in run.scenarios]
    if entry.scenario not in (None, *names):
        raise no_such("scenario", str(entry.scenario), names, "the run")
    if entry.verdict and names.count(str(entry.scenario)) > 1:
        raise Refusal(f'the run has several scenarios named "{entry.scenario}". Give them different names.')
    trials = [
        (scenario, trial)
        for scenario, trial in _trials(run)
        if entry.scenario in (None, scenario) and entry.trial in (None, trial.number)
    ]
    if not trials:
        raise Refusal("the run has no such trial with evidence.")
    if entry.verdict:
        return [Label(*each, entry.criterion, entry.reply, Outcome(entry.verdict)) for each in trials]
    wanted, negated = _positive(str(entry.check))
    decided = [(each, _decided_in_code(each[1])) for each in trials]
    found = [(each, outcomes[wanted]) for each, outcomes in decided if wanted in outcomes]
    if not found:
        raise no_such("decided check", wanted, {text for _, outcomes in decided for text in outcomes}, "those trials")
    return [Label(*each, entry.criterion, entry.reply, _flipped(outcome, negated)) for each, outcome in found]


def _trials(run: RunRecord) -> Iterator[tuple[str, TrialRecord]]:
    for scenario in run.scenarios:
        yield from ((scenario.name, trial) for trial in scenario.trials if trial.folder and not trial.fault)


def _decided_in_code(trial: TrialRecord) -> dict[str, Outcome]:
    """By sentence. A check that came before the last When is left out, since the judge is shown the whole trial."""
    last_turn = max((number for number, step in enumerate(trial.steps) if step.role == "actor"), default=0)
    outcomes = {}
    for criterion in trial.criteria:
        if (
            criterion.decided_by == "code"
            and criterion.verdict is not Outcome.UNDECIDED
            and criterion.step >= last_turn
        ):
            sentence, negated = _positive(criterion.text)
            outcomes[sentence] = _flipped(criterion.verdict, negated)
    return outcomes


def _positive(sentence: str) -> tuple[str, bool]:
    """The sentence without `it is not true that`, and whether that reverses it."""
    if (match := _OPPOSITE.match(sentence)) is None:
        return tidied(sentence), False
    inner, negated = _positive(match["check"])
    return inner, not negated


def _flipped(outcome: Outcome, flip: bool) -> Outcome:
    return Outcome.MET if (outcome is Outcome.MET) != flip else Outcome.UNMET
