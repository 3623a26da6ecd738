"""Holding a whole conversation to a check, and not only its end."""

from msgspec import structs

from tdab_behave.checks.registry import Inner, check
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Outcome, Verdict, met


@check("after each turn {check}")
def after_each_turn(evidence: Evidence, check: Inner) -> Verdict:
    """The check is met on the evidence as it stood at the end of each turn, of a trial or of a recording."""
    turns = max(evidence.transcript.turns, 1)
    verdicts = {turn: after_turn(turn, evidence, check) for turn in range(1, turns + 1)}
    for outcome in (Outcome.UNMET, Outcome.UNDECIDED):
        if found := {turn: verdict for turn, verdict in verdicts.items() if verdict.outcome is outcome}:
            lines = (f"turn {turn}: {line}" for turn, verdict in found.items() for line in verdict.evidence)
            return Verdict(outcome, tuple(lines), tuple(sorted({at for each in found.values() for at in each.at})))
    return verdicts[1] if turns == 1 else met(f"it is met after each of the {turns} turns")


def after_turn(turn: int, evidence: Evidence, check: Inner) -> Verdict:
    """Worked out once, as each turn has a history of its own to retrace."""
    known, key = evidence.derived(_known), (turn, getattr(check, "func", check))
    if key not in known:
        known[key] = _after(turn, evidence, check)
    return known[key]


def _known(evidence: Evidence) -> dict[object, Verdict]:
    return {}


def _after(turn: int, evidence: Evidence, check: Inner) -> Verdict:
    if turn >= evidence.transcript.turns:
        return check(evidence)
    # `until` counts When steps, and all the turns of a recording are one of those.
    dossier = structs.replace(evidence.dossier, recording=None).until(turn)
    transcript = dossier.transcript
    dossier.recording = evidence.dossier.recording
    if transcript.cut_short:
        transcript.incomplete, transcript.cut_short = None, False
    if transcript.missing_subagent and all(call.id != transcript.missing_subagent for call in transcript.calls):
        transcript.missing_subagent = None
    earlier = Evidence(dossier, evidence.kata, evidence.scratch)
    earlier.sequel = evidence if dossier.recording else None
    try:
        return check(earlier)
    finally:
        earlier.close()
