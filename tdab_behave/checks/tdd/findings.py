"""What the TDD checks share: the history to decide on, and one verdict made of many."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from tdab_behave.checks.searching import some
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.history import History, Run, history_of
from tdab_behave.scoring.verdicts import Outcome, Verdict, met
from tdab_behave.transcripts.events import Call
from tdab_behave.transcripts.transcript import Signal

T = TypeVar("T")

KATA_KEYS = ("test", "tests", "source")


def actions_of(evidence: Evidence) -> History:
    """The history, for a check that rests on the order of the agent's actions."""

    evidence.transcript.require(Signal.CALLS)
    return history_of(evidence)


def calls(history: History, *places: int | Run) -> list[Call]:
    """The calls behind these steps and runs."""
    found = (history.steps[place].call if isinstance(place, int) else place.made.call for place in places)
    return [call for call in found if call]


def during(run: Run) -> str:
    return f"action {run.made.call.number}" if run.made.call else "a run outside its actions"


def for_each(
    history: History, items: Iterable[T], decide: Callable[[T], Verdict | None], otherwise: str = ""
) -> Verdict:
    """Unmet if any item is, even where others cannot be decided; met only if all can be, and nothing went unseen."""
    verdicts: list[Verdict] = []
    doubts = []
    for item in items:
        try:
            verdicts += filter(None, [decide(item)])
        except Unknown as doubt:
            doubts.append(doubt)
    if not (unmet := [verdict for verdict in verdicts if verdict.outcome is Outcome.UNMET]):
        if doubts:
            raise doubts[0]
        history.require_all_seen()
    if not (telling := unmet or verdicts):
        return met(otherwise)
    lines = dict.fromkeys(line for verdict in telling for line in verdict.evidence)
    return Verdict(telling[0].outcome, tuple(some(lines)), tuple(sorted({at for each in telling for at in each.at})))
