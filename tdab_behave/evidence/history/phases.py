"""Red, green and refactor: the phase that each action belongs to."""

from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.results import Results, State
from tdab_behave.evidence.suite.roles import Role

if TYPE_CHECKING:
    from tdab_behave.evidence.history.history import History


class Phase(StrEnum):
    RED = "red"
    """Writing a test, and getting it to fail on its assertion."""
    GREEN = "green"
    """Changing source while not all tests pass."""
    REFACTOR = "refactor"
    """Changing source or tests, with none added, while all pass."""


class Tally(Struct, frozen=True, omit_defaults=True):
    passed: int = 0
    failed: int = 0
    """A file that did not load counts as one."""
    skipped: int = 0


class Beat(Struct, frozen=True, omit_defaults=True):
    """One action. One that changes no test or source stays in the phase of the last that did."""

    call: str
    phase: Phase | None = None
    tests: Tally | None = None
    """The results after it, where the agent or a check ran the tests."""


def beats(evidence: Evidence) -> list[Beat]:
    """From what is already known: this runs no test. Empty unless the agent ran tests or a TDD check was decided."""
    timeline = evidence.dossier.timeline
    if timeline and not (evidence.has_history or any(each.witnessed for each in timeline.moments)):
        return []
    from tdab_behave.evidence.history.history import history_of

    try:
        return _beats(history_of(evidence))
    except Unknown:
        return []


def _beats(history: "History") -> list[Beat]:
    # Where no probe logged the agent's runs, placing them may mean running the tests.
    at_hand = history.recorded or history.known or any(each.witnessed for each in history.evidence.timeline.moments)
    runs = history.runs if at_hand else []
    known = {run.at: run.made.results for run in runs if not run.made.doubt} | history.known
    green = {run.at: run.made.green for run in runs} | {at: each.green for at, each in history.known.items()}
    lineage = history.lineage if history.recorded else history.traced(history.written)
    adding = {test.added for test in lineage.tests}
    tested = {id(run.made.call): run.at for run in runs}
    steps: dict[int, list[int]] = {}
    for number, each in enumerate(history.steps):
        steps.setdefault(id(each.call), []).append(number)
    found, phase, at, on_green = [], None, 0, False
    for call in history.evidence.transcript.calls:
        for step in steps.get(id(call), ()):
            on_green = green.get(step, on_green)
            if step in adding:
                phase, on_green = Phase.RED, False
            elif history.changed(step, Role.TEST, Role.SET_UP, Role.SOURCE):
                phase = Phase.REFACTOR if on_green else _on_red(history, step, phase, known, green)
            at = step + 1
        at = max(at, tested.get(id(call), 0))
        found.append(Beat(call.id, phase, _tally(known[at]) if at in known else None))
    return found


def _on_red(
    history: "History", step: int, phase: Phase | None, known: dict[int, Results], green: dict[int, bool]
) -> Phase:
    """Source that is written before the new test could even be run, and leaves it failing, is a stub."""
    if not history.changed(step, Role.SOURCE):
        return Phase.RED
    tried = step in known and known[step].having(State.FAILED)
    return Phase.RED if phase is Phase.RED and not tried and green.get(step + 1) is False else Phase.GREEN


def _tally(results: Results) -> Tally:
    passed, failed, skipped = (len(results.having(state)) for state in (State.PASSED, State.FAILED, State.SKIPPED))
    return Tally(passed, failed + len(results.load_errors), skipped)
