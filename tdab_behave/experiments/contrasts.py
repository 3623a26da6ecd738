"""What moved between two arms of a scenario: the pass rate, the criteria and the cost."""

from statistics import fmean

from msgspec import structs

from tdab_behave.records.findings import Contrast, Outlay, Shift
from tdab_behave.records.results import ScenarioRecord
from tdab_behave.report.contrast import criteria_across
from tdab_behave.report.standing import standing
from tdab_behave.scoring.differences import Change, Difference, compare_samples
from tdab_behave.transcripts.events import total


def contrast(
    a: ScenarioRecord, b: ScenarioRecord, difference: Difference, family: int, halted: str | None = None
) -> Contrast:
    """`family` is how many contrasts share the risk. `halted` is why the trials ended before the evidence was in."""
    reason = difference.reason
    if difference.verdict is Change.SAME and _only_unread_words_differ(a, b):
        difference = structs.replace(difference, verdict=Change.INCONCLUSIVE)
        reason = (
            f"{difference.counts}. Only instructions differ, and a script does not read them, "
            "so this cannot show that they work the same. Choose a real model."
        )
    elif difference.verdict is Change.INCONCLUSIVE and halted:
        reason = f"{difference.counts}, {difference.summary}, before it was stopped: {halted}."
    elif difference.a.trials and difference.b.trials and not difference.a.passes + difference.b.passes:
        reason += " The scenario never passed in either arm."
    return Contrast(
        scenario=b.id,
        name=b.name,
        arms=(a.arm or "A", b.arm or "B"),
        difference=difference,
        reason=reason,
        criteria=_shifts(a, b, family, difference.margin),
        outlays=(_outlay(a), _outlay(b)),
        rehearsal=a.rehearsal or b.rehearsal,
    )


def _only_unread_words_differ(a: ScenarioRecord, b: ScenarioRecord) -> bool:
    if not (a.agent and a.agent.rehearsal and a.fingerprint.agent == b.fingerprint.agent):
        return False
    ours, theirs = a.fingerprint.guidance, b.fingerprint.guidance
    lone = set(ours.values()) ^ set(theirs.values())
    differing = [path for path, digest in (*ours.items(), *theirs.items()) if digest in lone]
    return bool(differing) and all(path.lower().endswith((".md", ".mdc", ".txt", ".gitkeep")) for path in differing)


def _shifts(a: ScenarioRecord, b: ScenarioRecord, family: int, margin: float) -> tuple[Shift, ...]:
    rows = criteria_across([standing(a), standing(b)])
    shifts = [
        Shift(text, compare_samples(ours.figures, theirs.figures, family=family * len(rows), margin=margin))
        for text, (ours, theirs) in rows
        if ours and theirs
    ]
    moved = [shift for shift in shifts if shift.difference.estimate]
    return tuple(sorted(moved, key=lambda shift: -abs(shift.difference.estimate or 0)))


def _outlay(record: ScenarioRecord) -> Outlay | None:
    trials = [trial for trial in record.trials if not trial.fault]
    if not trials:
        return None
    usage = total(trial.usage for trial in trials)
    return Outlay(
        None if usage.cost is None else usage.cost / len(trials),
        (usage.input_tokens + usage.output_tokens) / len(trials),
        fmean(trial.seconds for trial in trials),
    )
