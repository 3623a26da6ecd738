"""`tdab compare --run`: two stored runs, scenario by scenario. No agent starts."""

from collections import Counter

from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.experiments.arms import Unfit
from tdab_behave.experiments.contrasts import contrast
from tdab_behave.records.findings import Compared, Contrast, LeftOut
from tdab_behave.records.results import Fingerprint, RunRecord, ScenarioRecord
from tdab_behave.report.plain import plain
from tdab_behave.report.standing import standing
from tdab_behave.scoring.differences import compare_samples

_Pair = tuple[ScenarioRecord, ScenarioRecord]


def compare_runs(a: RunRecord, b: RunRecord, names: tuple[str, str], margin: float) -> Compared:
    for run, name in zip((a, b), names, strict=True):
        if any(scenario.arm for scenario in run.scenarios):
            raise Refusal(f"{name} is a run of tdab {run.kind}, which has arms of its own. Name two ordinary runs.")
    pairs, left_out = [], []
    for ours, theirs in _matched(a, b):
        try:
            pairs.append(_comparable(ours, theirs))
        except Unfit as unfit:
            known = theirs or ours
            assert known
            left_out.append(LeftOut(known.name, f"{known.file}:{known.line}", str(unfit)))
    if not pairs:
        reasons = Counter(each.reason for each in left_out)
        lines = [f"  {count} where {reason}." for reason, count in reasons.items()]
        raise Refusal(plain("\n".join(["these runs have no scenario that can be compared:", *lines])))
    contrasts = tuple(_contrast(pair, names, len(pairs), margin) for pair in pairs)
    return Compared(subject="run", arms=names, contrasts=contrasts, left_out=tuple(left_out))


def _matched(a: RunRecord, b: RunRecord) -> list[tuple[ScenarioRecord | None, ScenarioRecord | None]]:
    """By id or, for one whose file has moved, by the names of its feature and itself."""
    ours = {scenario.id: scenario for scenario in a.scenarios}
    found = [(ours.pop(scenario.id, None), scenario) for scenario in b.scenarios]
    for place, (known, theirs) in enumerate(found):
        namesakes = [each for each in ours.values() if (each.feature, each.name) == (theirs.feature, theirs.name)]
        if known is None and len(namesakes) == 1:
            found[place] = (ours.pop(namesakes[0].id), theirs)
    return [*found, *((scenario, None) for scenario in ours.values())]


def _comparable(a: ScenarioRecord | None, b: ScenarioRecord | None) -> _Pair:
    if a is None or b is None:
        raise Unfit(f"only the {'second' if a is None else 'first'} run has it")
    if not a.trials and not b.trials:
        raise Unfit("neither run has a trial of it")
    if _marks(a) == _marks(b):
        raise Unfit("both runs hold the very same trials, so the arms are identical")
    agents = [each.agent for each in (a, b) if each.agent]
    if any(agent.rehearsal for agent in agents) and any(agent.hosted for agent in agents):
        raise Unfit("one run rehearsed it, and a script set against a model says nothing about the model")
    return a, b


def _marks(record: ScenarioRecord) -> list[object]:
    """What a trial keeps when its run is copied or carried over, and what no two trials share by chance."""
    return [(trial.seed, trial.seconds, trial.steps) for trial in record.trials]


def _contrast(pair: _Pair, names: tuple[str, str], family: int, margin: float) -> Contrast:
    a, b = pair
    difference = compare_samples(standing(a).figures, standing(b).figures, family=family, margin=margin)
    found = contrast(a, b, difference, family)
    parts = [
        part for part in Fingerprint.__struct_fields__ if getattr(a.fingerprint, part) != getattr(b.fingerprint, part)
    ]
    differs = f"The runs differ in: {', '.join(parts)}." if parts else "Nothing that it depends on differs."
    return structs.replace(found, arms=names, reason=f"{found.reason} {differs}")
