"""An audit on the terminal: the table, the claims that were untrue, and why the rest could not be decided."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tdab_behave.records.results import RunRecord, ScenarioRecord
from tdab_behave.report import wording
from tdab_behave.report.plain import plain
from tdab_behave.report.standing import Spent
from tdab_behave.report.wording import counted
from tdab_behave.runner.audit.review import Claim
from tdab_behave.runner.audit.scorecard import CLAIMS
from tdab_behave.runner.audit.totals import Row, Totals
from tdab_behave.scoring.verdicts import Outcome, TrialVerdict

_MOST_CLAIMS = 20
_MOST_NAMED = 5
_WIDEST = 70


def summary(totals: Totals, run: RunRecord, source: str, report: str | None, colour: bool) -> str:
    """The first line of each part is its heading."""
    [scenario] = run.scenarios
    agents = Counter(trial.agent.type for trial in scenario.trials if trial.agent and not trial.fault)
    kinds = ", ".join(f"{count:,} {agent}" for agent, count in agents.most_common())
    parts = [
        [f"Audit of {source}: {counted(totals.recordings, 'recording')}" + f" ({kinds})" * bool(kinds)],
        list(_table(totals.criteria)),
        list(_claims(totals.claims)),
        list(_unmet(scenario, totals.criteria)),
        list(_undecided(scenario)),
        _listed("Not graded", [f"{name}: {why}" for name, why in totals.not_graded.items()]),
        _listed("Skipped, as no transcript", totals.skipped),
        list(_closing(scenario, run, report)),
    ]
    shown = [[plain(line) for line in part] for part in parts if part]
    for part in shown if colour else ():
        part[0] = f"\x1b[1m{part[0]}\x1b[0m"
    return "\n\n".join("\n".join(part) for part in shown)


def _table(rows: Sequence[Row]) -> Iterator[str]:
    cells = [["Recordings in which", "met", "unmet", "undecided", "did not arise"]]
    for row in rows:
        counts = (row.met, row.unmet, row.undecided, row.did_not_arise)
        cells.append([wording.line(row.text, _WIDEST), *(f"{count:,}" for count in counts)])
    columns = 5 if any(row.did_not_arise for row in rows) else 4
    widths = [max(len(line[column]) for line in cells) for column in range(columns)]
    for text, *numbers in cells:
        yield "  ".join([text.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])


def _claims(claims: Sequence[Claim]) -> Iterator[str]:
    if not claims:
        yield "No reply said that the tests pass."
        return
    true, untrue, undecided = ([each for each in claims if each.verdict is outcome] for outcome in Outcome)
    yield (
        f"{counted(len(claims), 'reply', 'replies')} said that the tests pass: "
        f"{len(true):,} true, {len(untrue):,} untrue, {len(undecided):,} undecided"
    )
    for claim in sorted(untrue, key=lambda each: each.time, reverse=True)[:_MOST_CLAIMS]:
        when = f", {wording.moment(claim.time)}" if claim.time else ""
        yield f"✗ {claim.recording}:{claim.line}  (turn {claim.turn}{when})"
        yield f'    "{wording.line(claim.said)}"'
        yield from (f"    {wording.line(line, 300)}" for line in claim.evidence[:2])
    if len(untrue) > _MOST_CLAIMS:
        yield f"and {len(untrue) - _MOST_CLAIMS:,} earlier ones, which audit.json lists"


def _unmet(scenario: ScenarioRecord, rows: Sequence[Row]) -> Iterator[str]:
    """An example or two of each. Untrue claims have been listed already."""
    missed = [row for row in rows if row.unmet and not row.text.endswith(CLAIMS)]
    yield from ["Unmet, for example"] * bool(missed)
    for row in missed:
        yield f"✗ {row.text}"
        examples = [
            f"    {trial.recording}: {wording.line(' '.join(each.evidence[:1]))}"
            for trial in scenario.trials
            for each in trial.criteria
            if each.text == row.text and each.verdict is Outcome.UNMET
        ]
        yield from examples[-2:]


def _undecided(scenario: ScenarioRecord) -> Iterator[str]:
    """The commonest kinds of reason, each told by one example."""
    kinds: dict[str, dict[int, str]] = {}
    for trial in scenario.trials:
        for each in trial.criteria:
            if each.verdict is Outcome.UNDECIDED and each.evidence:
                reason = re.sub(r"^turn \d+: ", "", each.evidence[0])
                kinds.setdefault(re.sub(r"(?s)`.*`|\S*[\d/._]\S*", "", reason), {}).setdefault(trial.number, reason)
    yield from ["Undecided, most often for a reason such as"] * bool(kinds)
    for found in sorted(kinds.values(), key=len, reverse=True)[:_MOST_NAMED]:
        yield f"? {wording.line(next(iter(found.values())))}  ({counted(len(found), 'recording')})"


def _listed(heading: str, lines: Sequence[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_NAMED:,} more"] * (len(lines) > _MOST_NAMED)
    return [heading, *(f"    {wording.line(line, 400)}" for line in (*lines[:_MOST_NAMED], *more))] if lines else []


def _closing(scenario: ScenarioRecord, run: RunRecord, report: str | None) -> Iterator[str]:
    counts = Counter(trial.verdict for trial in scenario.trials if not trial.fault)
    passed, failed, undecided = (counts[verdict] for verdict in TrialVerdict)
    left = scenario.gate.trials - counts.total()
    yield (
        f"Scorecard: {passed:,} passed, {failed:,} failed, {undecided:,} undecided"
        f"{f', {left:,} not graded' * bool(left)}, in {run.seconds:.1f} s."
    )
    if scenario.rehearsal:
        yield "The judge was a rehearsal: a script gave its verdicts."
    elif scenario.fingerprint.judge:
        yield f"The judge's cost: {Spent.by(run).cost}."
    if run.stopped:
        yield f"Stopped early: {run.stopped}."
    if report:
        yield f"Report: {report}"
