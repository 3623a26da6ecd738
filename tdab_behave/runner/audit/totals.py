"""What an audit found, as `audit.json` and `--json` give it."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from tdab_behave.checks.scorecards import Scorecard
from tdab_behave.records.results import ScenarioRecord
from tdab_behave.runner.audit.review import Claim
from tdab_behave.scoring.scorecard import Weight
from tdab_behave.scoring.verdicts import Outcome, ScenarioVerdict


class Row(Struct, frozen=True):
    """In how many recordings a criterion came out each way."""

    text: str
    weight: Weight
    met: int
    unmet: int
    undecided: int
    did_not_arise: int


class Totals(Struct, frozen=True):
    verdict: ScenarioVerdict
    recordings: int
    """Those that were graded."""
    criteria: list[Row]
    claims: list[Claim]
    not_graded: dict[str, str]
    """Why, by the recording."""
    skipped: list[str]
    """Files that are no transcript."""
    run: str


def totals_of(
    scenario: ScenarioRecord, scorecard: Scorecard, claims: list[Claim], skipped: Iterable[str], run: str
) -> Totals:
    graded = [trial for trial in scenario.trials if not trial.fault]
    counts = Counter(pair for trial in graded for pair in {(each.text, each.verdict) for each in trial.criteria})
    rows = []
    for line in scorecard.lines:
        met, unmet, undecided = (counts[line.text, outcome] for outcome in Outcome)
        rows.append(Row(line.text, line.weight, met, unmet, undecided, len(graded) - met - unmet - undecided))
    broken = {str(trial.recording): trial.reason for trial in scenario.trials if trial.fault}
    return Totals(scenario.verdict, len(graded), rows, claims, broken, list(skipped), run)
