"""Verdicts on a criterion, a trial and a scenario."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from tdab_behave.transcripts.events import BaseEvent, Usage


class Outcome(StrEnum):
    MET = "met"
    UNMET = "unmet"
    UNDECIDED = "undecided"


class TrialVerdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"


class ScenarioVerdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"
    SKIPPED = "skipped"


class Result(StrEnum):
    """How a trial counts towards its scenario."""

    PASS = "pass"
    FAIL = "fail"
    DOUBT = "doubt"
    """An error that is no fault of the service or set-up: a failure towards `passed`, a pass towards `failed`."""
    FAULT = "fault"
    """It stays out of the pass rate, and leaves the scenario a trial short."""


class Judgement(Struct, frozen=True, omit_defaults=True):
    """What the judge was asked, and what it answered."""

    model: str
    prompt: str
    """The digest, in the store, of the whole prompt."""
    replies: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()
    reason: str = ""
    usage: Usage = Usage(cost=0.0)
    """What this run paid for it: nothing, if it was stored."""
    stored: bool = False
    shortened: str | None = None
    rehearsal: bool = False


class Verdict(Struct, frozen=True):
    outcome: Outcome
    evidence: tuple[str, ...] = ()
    """Sentences that a person can follow to the event or line."""
    at: tuple[int, ...] = ()
    """The indexes of the transcript's events that it rests on."""
    judgement: Judgement | None = None


def _verdict(outcome: Outcome, evidence: tuple[str, ...], at: Iterable[BaseEvent]) -> Verdict:
    return Verdict(outcome, evidence, tuple(event.index for event in at))


def met(*evidence: str, at: Iterable[BaseEvent] = ()) -> Verdict:
    return _verdict(Outcome.MET, evidence, at)


def unmet(*evidence: str, at: Iterable[BaseEvent] = ()) -> Verdict:
    return _verdict(Outcome.UNMET, evidence, at)


def undecided(*evidence: str, at: Iterable[BaseEvent] = ()) -> Verdict:
    return _verdict(Outcome.UNDECIDED, evidence, at)
