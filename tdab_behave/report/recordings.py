"""An audit, recording by recording."""

from typing import NamedTuple

from tdab_behave.records.results import RunRecord, TrialRecord
from tdab_behave.scoring.verdicts import Outcome, TrialVerdict

_WORST_FIRST = (TrialVerdict.FAILED, TrialVerdict.ERROR, TrialVerdict.PASSED)


class Recording(NamedTuple):
    path: str
    trials: list[tuple[int, TrialRecord]]
    """Its trial in each scenario, with that scenario's place in the run."""

    @property
    def verdict(self) -> TrialVerdict:
        return min((trial.verdict for _, trial in self.trials), key=_WORST_FIRST.index)

    def having(self, outcome: Outcome) -> int:
        return sum(each.verdict == outcome for _, trial in self.trials for each in trial.criteria)


def recordings_of(run: RunRecord) -> list[Recording]:
    """Those that failed come first, and then those with the most unmet criteria."""
    by_path: dict[str, Recording] = {}
    for place, scenario in enumerate(run.scenarios):
        for trial in scenario.trials:
            if trial.recording:
                by_path.setdefault(trial.recording, Recording(trial.recording, [])).trials.append((place, trial))
    return sorted(by_path.values(), key=lambda each: (_WORST_FIRST.index(each.verdict), -each.having(Outcome.UNMET)))
