"""Measure a judge on a run's stored trials, against your labels or the verdicts of checks in code."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from tdab_behave.errors import located
from tdab_behave.experiments.agreement import Bar
from tdab_behave.experiments.calibrate import Calibration, calibrate
from tdab_behave.experiments.labels import labels_from_checks, labels_from_file
from tdab_behave.reading.text import share
from tdab_behave.records.folder import RunFolder
from tdab_behave.report.plain import plain
from tdab_behave.scoring.figures import Figures
from tdab_behave.scoring.verdicts import Outcome, ScenarioVerdict
from tdab_behave.settings import find_project, load_settings
from tdab_behave.stage.production import Production
from tdab_behave.workspace.janitor import Janitor
from tdab_behave.workspace.scratch import Scratch

_EXIT_CODES = {ScenarioVerdict.PASSED: 0, ScenarioVerdict.FAILED: 1, ScenarioVerdict.INCONCLUSIVE: 3}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", help="a run's folder or id")
    parser.add_argument("--judge", metavar="PROFILE", help="the judge to measure (default: that of tdab.yaml)")
    parser.add_argument(
        "--labels",
        metavar="FILE",
        type=Path,
        help="the right verdicts, in YAML (default: those of the run's checks in code)",
    )
    parser.add_argument(
        "--kappa",
        metavar="LEAST",
        default=str(Bar.kappa),
        help="the Cohen's kappa that it must reach (default: %(default)s)",
    )
    parser.add_argument(
        "--false-passes",
        metavar="MOST",
        default=str(Bar.false_passes),
        help="the share of unmet cases that it may call met (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the figures and disagreements as JSON")
    parser.add_argument(
        "-D", dest="defines", metavar="KEY=VALUE", action="append", default=[], help="override a setting of tdab.yaml"
    )


def run(args: Namespace) -> int:
    with located("the bar"):
        bar = Bar(share(args.kappa), share(args.false_passes))
    project = find_project(Path.cwd())
    defines = dict(each.partition("=")[::2] for each in args.defines) | ({"judge": args.judge} if args.judge else {})
    settings = load_settings(project, defines)
    folder = RunFolder.named(args.folder, project)
    labels = labels_from_file(args.labels, folder.read()) if args.labels else labels_from_checks(folder.read())
    with Janitor(Scratch(project, confine=settings.confine)) as scratch:
        production = Production(settings, scratch)
        name = production.casting("judge").name
        print(f"Judge: {name}. Labels: {len(labels)}. Budget: ${settings.budget:g}.", file=sys.stderr)
        found = calibrate(production, folder, labels)
    verdict, reason = (ScenarioVerdict.INCONCLUSIVE, found.stopped) if found.stopped else found.agreement.against(bar)
    if args.json:
        print(json.dumps({"judge": name, "verdict": verdict, "reason": reason, **_as_data(found)}, indent=1))
    else:
        print(*_as_lines(found), f"{verdict}: {reason}", sep="\n")
    return _EXIT_CODES[verdict]


def _as_data(found: Calibration) -> dict[str, object]:
    agreement = found.agreement
    return {
        "cases": agreement.cases,
        "labels": agreement.labels,
        "agreement": agreement.agreed.rate,
        "kappa": agreement.kappa,
        "false_passes": agreement.false_passes.passes,
        "undecided": agreement.verdicts[Outcome.UNDECIDED],
        "cost": found.usage.cost,
        "disagreements": [
            {
                "scenario": label.scenario,
                "trial": label.trial.number,
                "criterion": label.criterion,
                "label": label.outcome,
                "verdict": verdict.outcome,
                "evidence": verdict.evidence,
            }
            for label, verdict in found.disagreements
        ],
    }


def _as_lines(found: Calibration) -> Iterator[str]:
    for label, verdict in found.disagreements:
        yield plain(f"✗ {label.criterion}   (labelled {label.outcome}, judged {verdict.outcome})")
        yield from (
            f"    {plain(line)}" for line in (f"{label.scenario}, trial {label.trial.number}", *verdict.evidence)
        )
    agreement, cost = found.agreement, found.usage.cost
    met, unmet = agreement.labels[Outcome.MET], agreement.labels[Outcome.UNMET]
    yield ""
    yield f"cases          {agreement.cases}: {met} met, {unmet} unmet"
    yield f"agreement      {_share(agreement.agreed)}"
    yield f"Cohen's kappa  {'undefined' if agreement.kappa is None else format(agreement.kappa, '.2f')}"
    yield f"false passes   {_share(agreement.false_passes)}"
    yield f"undecided      {agreement.verdicts[Outcome.UNDECIDED]}"
    yield f"cost           {'unknown' if cost is None else f'${cost:.2f}'}"


def _share(figures: Figures) -> str:
    return f"{figures.passes} of {figures.trials} (95% interval {figures.interval})"
