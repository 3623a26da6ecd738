"""An experiment's findings for a program to read: the exit code, and what `--json` prints."""

from collections import Counter
from typing import Any

import msgspec

from tdab_behave.records.findings import Ablated, Compared, Contrast, Findings, Hunt
from tdab_behave.records.results import RunRecord
from tdab_behave.scoring.ablation import Worth
from tdab_behave.scoring.bisection import Search
from tdab_behave.scoring.differences import Change, Difference
from tdab_behave.scoring.figures import Figures

Json = dict[str, Any]


def exit_code(findings: Findings) -> int:
    """1: worse, a section does harm, or no regression. 2: nothing was tried. 3: something is inconclusive."""
    if isinstance(findings, Compared):
        changes = {each.difference.verdict for each in findings.contrasts}
        return 1 if Change.WORSE in changes else 3 if Change.INCONCLUSIVE in changes else 0 if changes else 2
    if isinstance(findings, Ablated):
        worths = {each.worth for each in findings.sections if each.contrasts}
        return 1 if worths & {Worth.HARMS, Worth.MIXED} else 3 if Worth.INCONCLUSIVE in worths else 0 if worths else 2
    ends = {each.verdict for each in findings.hunts}
    return 3 if Search.INCONCLUSIVE in ends else 0 if Search.FOUND in ends else 1 if ends else 2


def as_json(findings: Findings, run: RunRecord | None, folder: str | None, report: str | None) -> bytes:
    """`run` is None where stored runs were compared."""
    attempts: Counter[str] = Counter()
    for scenario in run.scenarios if run else ():
        attempts[scenario.id] += len(scenario.trials) + len(scenario.abandoned)
    if isinstance(findings, Compared):
        scenarios = [_contrast(each) | {"started": attempts[each.scenario]} for each in findings.contrasts]
        own: Json = {"subject": findings.subject, "a": findings.arms[0], "b": findings.arms[1], "scenarios": scenarios}
    elif isinstance(findings, Ablated):
        sections = [
            {key: getattr(each, key) for key in ("heading", "lines", "tokens", "worth")}
            | {"scenarios": list(map(_contrast, each.contrasts))}
            for each in findings.sections
        ]
        own = {"file": findings.file, "sections": sections}
    else:
        own = {"good": findings.good, "bad": findings.bad, "scenarios": list(map(_hunt, findings.hunts))}
    shared = {
        "rehearsal": any(each.rehearsal for each in contrasts_in(findings)),
        "left_out": findings.left_out,
        "started": attempts.total(),
        "stopped": run and run.stopped,
        "run": folder,
        "report": report,
    }
    return msgspec.json.format(msgspec.json.encode(own | shared))


def contrasts_in(findings: Findings) -> list[Contrast]:
    if isinstance(findings, Ablated):
        return [contrast for section in findings.sections for contrast in section.contrasts]
    return list(findings.contrasts) if isinstance(findings, Compared) else [hunt.ends for hunt in findings.hunts]


def _hunt(hunt: Hunt) -> Json:
    suspects = [each.hash for each in hunt.commits if each.suspect]
    commits = [
        {key: getattr(each, key) for key in ("hash", "subject", "chance", "untestable")} | _figures(each.figures)
        for each in hunt.commits
    ]
    return {
        "name": hunt.ends.name,
        "verdict": hunt.verdict,
        "commit": suspects[0] if hunt.verdict is Search.FOUND else None,
        "confidence": hunt.confidence,
        "suspects": suspects,
        "trials": sum(each.figures.trials for each in hunt.commits),
        "reason": hunt.reason,
        "ends": _contrast(hunt.ends),
        "commits": commits,
    }


def _contrast(contrast: Contrast) -> Json:
    difference = contrast.difference
    found = _difference(difference)
    for side, outlay in zip("ab", contrast.outlays, strict=True):
        found[side]["per_trial"] = outlay
    return {
        "name": contrast.name,
        "trials": difference.a.trials + difference.b.trials,
        **found,
        "margin": difference.margin,
        "reason": contrast.reason,
        "criteria": [{"text": each.text, **_difference(each.difference)} for each in contrast.criteria],
        "rehearsal": contrast.rehearsal,
    }


def _difference(difference: Difference) -> Json:
    return {
        "verdict": difference.verdict,
        "difference": difference.estimate,
        "interval": difference.interval,
        "a": _figures(difference.a),
        "b": _figures(difference.b),
    }


def _figures(figures: Figures) -> Json:
    return {key: getattr(figures, key) for key in ("trials", "passes", "failures", "doubts", "faults")}
