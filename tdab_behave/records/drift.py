"""Drift: what differs between a scenario as it fails now and as it last passed."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import structs

from tdab_behave.reading.abridging import abridged
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.history import History
from tdab_behave.records.results import Fingerprint, RunRecord, ScenarioRecord
from tdab_behave.scoring.verdicts import ScenarioVerdict

START = "(the files at the start)"
"""The key, in a fingerprint's `kata`, of the whole tree that a trial starts from."""

_ROLES = ("agent", "judge", "stagehand")
_ORDER = (*_ROLES, "guidance", "kata", "scenario")
_READABLE = ("timeout", "tdab-behave", "tags", "run bits")
_MOST_NAMED = 20


def note_drift(project: Path, folder: RunFolder, run: RunRecord) -> None:
    """Set the `drift` of each scenario that has failed, and passed in an earlier run."""
    history = History(project, before=folder)
    for scenario in run.scenarios:
        if scenario.verdict is ScenarioVerdict.FAILED and (passed := _last_pass(history, scenario)):
            found = differences(_as_run(passed), _as_run(scenario))
            if passed.gate != scenario.gate:
                found += ("scenario: the number of trials, or the share that must pass, changed",)
            scenario.drift = found


def differences(before: Fingerprint, after: Fingerprint) -> tuple[str, ...]:
    """One line for each thing that differs."""
    if before == after:
        return ()
    lines = [_worded(*each, after) for each in sorted(_changes(before, after), key=_rank)]
    if any(line.startswith("kata: ") and START not in line for line in lines):
        lines = [line for line in lines if START not in line]
    return tuple(abridged(lines, _MOST_NAMED))


def _last_pass(history: History, scenario: ScenarioRecord) -> ScenarioRecord | None:
    """A rehearsal and a live run are different things, so neither is held against the other."""
    passes = history.of(
        scenario.id, lambda each: each.verdict is ScenarioVerdict.PASSED and each.rehearsal == scenario.rehearsal
    )
    return next((record for _, record in passes), None)


def _as_run(scenario: ScenarioRecord) -> Fingerprint:
    """With the models that really answered, since an alias can move while its name stays."""
    trials, fingerprint = [each for each in scenario.trials if not each.fault], scenario.fingerprint
    judgements = (each.judgement for trial in trials for each in trial.criteria if each.judgement)
    answered = {
        "agent": {trial.agent.model for trial in trials if trial.agent and trial.agent.model},
        "judge": {each.model for each in judgements if not each.rehearsal},
    }
    profiles = {
        role: profile | {"model": ", ".join(sorted(models))}
        for role, models in answered.items()
        if models and (profile := getattr(fingerprint, role))
    }
    return structs.replace(fingerprint, **profiles)


def _changes(before: Fingerprint, after: Fingerprint) -> Iterator[tuple[str, str, str | None, str | None]]:
    from deepdiff import DeepDiff

    old, new = structs.asdict(before), structs.asdict(after)
    # Left to itself, deepdiff reports two mappings with few keys in common as one changed value.
    found = DeepDiff(msgspec.to_builtins(old), msgspec.to_builtins(new), view="tree", threshold_to_diff_deeper=0)
    for level in chain.from_iterable(found.values()):
        group, key = level.path(output_format="list")
        yield group, key, old[group].get(key), new[group].get(key)


def _rank(change: tuple[str, str, str | None, str | None]) -> tuple[int, str]:
    return _ORDER.index(change[0]), change[1]


def _worded(group: str, key: str, old: str | None, new: str | None, after: Fingerprint) -> str:
    move = f"{old or 'none'} → {new or 'none'}"
    if group in _ROLES:
        whose, kind = "" if group == "agent" else f"{group}'s ", getattr(after, group).get("type", "")
        if key == "env":
            return f"{whose}env: changed"
        return f"{whose}CLI: {kind} {move}" if key == "version" else f"{whose}{key}: {move}"
    if group == "scenario" and key in _READABLE:
        return f"{key}: {move}"
    what = "was added" if old is None else "was removed" if new is None else "changed"
    return f"{group}: {'its steps' if (group, key) == ('scenario', 'steps') else key} {what}"
