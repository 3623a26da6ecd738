"""An experiment's findings, for the terminal."""

from collections.abc import Iterator

from tdab_behave.experiments.outcome import contrasts_in
from tdab_behave.reading.abridging import abridged
from tdab_behave.records.findings import Ablated, Bisected, Compared, Contrast, Findings, Outlay
from tdab_behave.records.results import RunRecord
from tdab_behave.report import wording
from tdab_behave.report.plain import plain
from tdab_behave.report.terminal import spending
from tdab_behave.scoring.ablation import Worth
from tdab_behave.scoring.bisection import Search
from tdab_behave.scoring.differences import Change
from tdab_behave.transcripts.events import Usage

_MOST_CRITERIA = 5
_MOST_SUSPECTS = 10
_MOST_CAUSES = 3
_GOOD, _BAD, _OPEN = ("✓", 32), ("✗", 31), ("?", 33)
_MARKS: dict[str, tuple[str, int]] = {
    Change.BETTER: ("▲", 32),
    Change.WORSE: ("▼", 31),
    Change.SAME: ("=", 39),
    Worth.EARNS: _GOOD,
    Worth.HARMS: _BAD,
    Worth.MIXED: _BAD,
    Worth.NOTHING: ("=", 39),
    Search.FOUND: _BAD,
    Search.NO_REGRESSION: ("=", 39),
}

_Entry = tuple[str, str, list[str]]
"""A verdict, what it is about, and the lines that explain it."""


def summary(findings: Findings, run: RunRecord | None, report: str | None, colour: bool) -> str:
    if isinstance(findings, Compared):
        heading = f"{findings.arms[1]} (B) against {findings.arms[0]} (A)"
        entries = [
            (each.difference.verdict.value, each.name, [each.reason, *_moved(each)]) for each in findings.contrasts
        ]
    elif isinstance(findings, Ablated):
        heading, entries = f"{findings.file}: without each section, against the whole file", list(_sections(findings))
    else:
        heading, entries = f"From {findings.good} (GOOD) to {findings.bad} (BAD)", list(_hunts(findings))
    lines = ["", plain(heading), ""]
    for verdict, subject, details in entries:
        mark, code = _MARKS.get(verdict, _OPEN)
        title = plain(f"{mark} {verdict}: {subject}")
        lines += [f"\x1b[1;{code}m{title}\x1b[0m" if colour else title, *(plain(f"    {line}") for line in details)]
    return "\n".join([*lines, "", *map(plain, _closing(findings, run, report))])


def _sections(findings: Ablated) -> Iterator[_Entry]:
    for section in findings.sections:
        first, last = section.lines
        place = f"line {first}" if first == last else f"lines {first} to {last}"
        details = []
        for each in section.contrasts:
            details.append(f"{each.name}: {each.reason}")
            details += [f"  {line}" for line in _moved(each) if each.difference.verdict is not Change.SAME]
        yield section.worth, f"{section.heading}  ({place}, about {wording.counted(section.tokens, 'token')})", details


def _hunts(findings: Bisected) -> Iterator[_Entry]:
    for hunt in findings.hunts:
        suspects = [each for each in hunt.commits if each.suspect]
        named = (
            f"{each.hash[:10]} {each.subject}" + (f"  ({each.untestable})" if each.untestable else "")
            for each in suspects
        )
        details = [hunt.reason, *(f"  {line}" for line in abridged(named, _MOST_SUSPECTS))]
        details += [f"At BAD, {hunt.ends.reason}"] if suspects else []
        yield hunt.verdict, hunt.ends.name, [*details, *_moved(hunt.ends)]


def _moved(contrast: Contrast) -> list[str]:
    lines = []
    for shift in contrast.criteria[:_MOST_CRITERIA]:
        a, b = shift.difference.a, shift.difference.b
        sure = shift.difference.verdict in (Change.BETTER, Change.WORSE)
        counts = f"met in {b.passes} of {b.trials}, against {a.passes} of {a.trials}"
        arrow = "↑" if (shift.difference.estimate or 0) > 0 else "↓"
        lines.append(f"{arrow} {shift.text}: {counts}{'' if sure else ', which by itself may be chance'}")
    lines += [f"and {more} more criteria"] if (more := len(contrast.criteria) - _MOST_CRITERIA) > 0 else []
    if (before := contrast.outlays[0]) and (after := contrast.outlays[1]):
        lines.append(f"A trial took {_outlay(after)}, against {_outlay(before)}.")
    return lines


def _outlay(outlay: Outlay) -> str:
    facts = [wording.cost(Usage(cost=outlay.cost))] if outlay.cost else []
    facts += [f"{outlay.tokens:,.0f} tokens"] if outlay.tokens else []
    return " and ".join(filter(None, [", ".join(facts), wording.duration(outlay.seconds)]))


def _closing(findings: Findings, run: RunRecord | None, report: str | None) -> Iterator[str]:
    if findings.left_out:
        yield f"Left out: {wording.counted(len(findings.left_out), 'scenario')}."
        if run is None:
            yield from (f'  "{each.name}": {each.reason}.' for each in findings.left_out)
    if run:
        errors = (trial for each in run.scenarios for trial in each.trials if trial.verdict == "error" and trial.reason)
        yield from list(dict.fromkeys(f"! {wording.line(trial.reason, 400)}" for trial in errors))[:_MOST_CAUSES]
        yield f"{spending(run)}."
    if any(each.rehearsal for each in contrasts_in(findings)):
        yield "This rests on a rehearsal: a script made the choices. That tests hooks and checks, and not a model."
    if run and run.stopped:
        yield f"Stopped early: {run.stopped}. To finish it: tdab resume {run.id}"
    if report:
        yield f"Report: {report}"
