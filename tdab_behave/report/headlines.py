"""The one line that opens a report, for each kind of run."""

from collections import Counter
from pathlib import PurePath
from typing import NamedTuple

from tdab_behave.records.findings import Ablated, Bisected, Compared, Findings
from tdab_behave.records.results import RunRecord
from tdab_behave.report.recordings import recordings_of
from tdab_behave.report.wording import arm, counted
from tdab_behave.scoring.ablation import Worth
from tdab_behave.scoring.bisection import Search
from tdab_behave.scoring.differences import Change
from tdab_behave.scoring.verdicts import ScenarioVerdict, TrialVerdict

FAILED, ERROR, INCONCLUSIVE, PASSED, SKIPPED = WORST_FIRST = tuple(
    map(ScenarioVerdict, ("failed", "error", "inconclusive", "passed", "skipped"))
)


class Headline(NamedTuple):
    verdict: ScenarioVerdict
    """Whose sign and colour it takes."""
    text: str


def unfinished(run: RunRecord) -> str:
    """Why the run ended early, if it did."""
    return run.stopped or ("" if run.finished else "it is still going, or it was killed")


def headline_of(run: RunRecord) -> Headline:
    """A run that was cut short has not passed, whatever it got through."""
    if run.findings:
        headline = _of_findings(run.findings)
    else:
        headline = (run.kind == "audit" and _of_recordings(run)) or _of_scenarios(run)
    if unfinished(run) and headline.verdict in (PASSED, SKIPPED):
        return Headline(INCONCLUSIVE, f"Unfinished. So far: {headline.text}")
    if run.troubled and headline.verdict in (PASSED, SKIPPED):
        return Headline(ERROR, f"{headline.text}, but a hook failed")
    return headline


def _of_scenarios(run: RunRecord) -> Headline:
    counts = Counter(scenario.verdict for scenario in run.scenarios)
    worst = next((verdict for verdict in WORST_FIRST if counts[verdict]), SKIPPED)
    count, ran = counts[worst], counts.total() - counts[SKIPPED]
    if worst is SKIPPED:
        return Headline(worst, "No scenario ran")
    if worst is PASSED:
        return Headline(worst, f"{'All ' if 1 < count == counts.total() else ''}{counted(count, 'scenario')} passed")
    predicate = {FAILED: "failed", ERROR: "ended in error"}.get(worst, f"{'is' if count == 1 else 'are'} inconclusive")
    return Headline(worst, f"{count:,} of {counted(ran, 'scenario')} {predicate}")


def _of_recordings(run: RunRecord) -> Headline | None:
    counts = Counter(recording.verdict for recording in recordings_of(run))
    verdict, all_of_them = _of_scenarios(run).verdict, counted(counts.total(), "recording")
    if counts[TrialVerdict.FAILED]:
        return Headline(verdict, f"{counts[TrialVerdict.FAILED]:,} of {all_of_them} failed")
    if counts[TrialVerdict.ERROR]:
        return Headline(verdict, f"{counts[TrialVerdict.ERROR]:,} of {all_of_them} could not be decided")
    return Headline(verdict, f"{all_of_them} passed") if verdict is PASSED else None


def _of_findings(findings: Findings) -> Headline:
    if isinstance(findings, Compared):
        return _of_comparison(findings)
    return _of_ablation(findings) if isinstance(findings, Ablated) else _of_bisection(findings)


def _of_comparison(findings: Compared) -> Headline:
    counts = Counter(contrast.difference.verdict for contrast in findings.contrasts)
    a, b = (arm(name) if name == "." else f"“{arm(name)}”" for name in findings.arms)
    b, scenarios = b[0].upper() + b[1:], counted(counts.total(), "scenario")
    for change, verdict, text in (
        (Change.WORSE, FAILED, f"{b} is worse than {a}"),
        (Change.INCONCLUSIVE, INCONCLUSIVE, f"{b} against {a} is inconclusive"),
        (Change.BETTER, PASSED, f"{b} is better than {a}"),
        (Change.SAME, PASSED, f"{b} does the same as {a}"),
    ):
        if counts[change]:
            return Headline(verdict, text if counts.total() == 1 else f"{text} in {counts[change]} of {scenarios}")
    return Headline(SKIPPED, "No scenario could be compared")


def _of_ablation(findings: Ablated) -> Headline:
    counts = Counter(section.worth for section in findings.sections if section.contrasts)
    if not counts:
        return Headline(SKIPPED, "No section could be tried")
    of = f"of {counted(counts.total(), 'section')} of {PurePath(findings.file).name}"
    if harm := counts[Worth.HARMS] + counts[Worth.MIXED]:
        return Headline(FAILED, f"{harm} {of} {'does' if harm == 1 else 'do'} harm")
    earn, open_ = counts[Worth.EARNS], counts[Worth.INCONCLUSIVE]
    text = f"{earn} {of} {'earns its' if earn == 1 else 'earn their'} tokens"
    return Headline(INCONCLUSIVE, f"{text}; {open_} inconclusive") if open_ else Headline(PASSED, text)


def _of_bisection(findings: Bisected) -> Headline:
    found = [hunt for hunt in findings.hunts if hunt.verdict is Search.FOUND]
    culprits = list(dict.fromkeys(each.hash[:7] for hunt in found for each in hunt.commits if each.suspect))
    if culprits:
        where = f"commit {culprits[0]}" if len(culprits) == 1 else counted(len(culprits), "commit")
        return Headline(FAILED, f"The pass rate fell at {where}")
    if findings.hunts and all(hunt.verdict is Search.NO_REGRESSION for hunt in findings.hunts):
        return Headline(PASSED, f"No regression from {findings.good} to {findings.bad}")
    return Headline(INCONCLUSIVE, "No one commit is shown to be the cause")
