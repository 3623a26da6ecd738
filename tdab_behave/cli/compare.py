"""Say whether B is better than A, worse, or the same: two agents, two guidances or two stored runs."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from tdab_behave.cli._experiments import behave_arguments, conduct, margin_in, shared_arguments
from tdab_behave.cli.report import side_by_side
from tdab_behave.errors import Refusal
from tdab_behave.experiments.compare import CompareAgents, CompareGuidance
from tdab_behave.experiments.outcome import as_json, exit_code
from tdab_behave.experiments.stored import compare_runs
from tdab_behave.experiments.summary import summary
from tdab_behave.reading.text import shown
from tdab_behave.records.folder import RESULTS, RunFolder
from tdab_behave.scoring.comparison import MOST_TRIALS
from tdab_behave.scoring.differences import MARGIN
from tdab_behave.settings import find_project

_SUBJECTS = {
    "agent": ("PROFILE", "a profile of tdab.yaml"),
    "guidance": ("DIR|REF", 'a folder, a git ref, or "." for the working tree'),
    "stored": ("RUN", "a stored run's folder or id"),
}


def arguments(parser: ArgumentParser) -> None:
    for subject, (metavar, meaning) in _SUBJECTS.items():
        option = "--run" if subject == "stored" else f"--{subject}"
        parser.add_argument(option, dest=subject, metavar=metavar, action="append", help=f"{meaning}; first A, then B")
    shared_arguments(parser, MARGIN, f"the most trials of each arm (default: {MOST_TRIALS // 2})")


def run(args: Namespace) -> int:
    given = {subject: names for subject in _SUBJECTS if (names := getattr(args, subject))}
    if not given and len(args.behave) == 2 and all(Path(each, RESULTS).is_file() for each in args.behave):
        given, args.behave = {"stored": args.behave}, []
    if [len(names) for names in given.values()] != [2]:
        raise Refusal(
            "give one of --agent, --guidance and --run, exactly twice: first A, then B. "
            "To choose the agent while comparing guidance, add -D agent=PROFILE."
        )
    [(subject, (a, b))] = given.items()
    if subject == "stored":
        return _stored((a, b), args)
    experiment = (CompareAgents if subject == "agent" else CompareGuidance)((a, b), margin_in(args))
    return conduct(experiment, args, f"--{subject}={a}", f"--{subject}={b}")


def _stored(names: tuple[str, str], args: Namespace) -> int:
    if others := behave_arguments(args):
        raise Refusal(f"stored runs are compared whole, and behave is not run. Take out: {' '.join(others)}")
    project = None
    with suppress(Refusal):
        project = find_project(Path.cwd())
    a, b = (RunFolder.named(name, project) for name in names)
    findings = compare_runs(a.read(), b.read(), names, margin_in(args))
    try:
        report = side_by_side([a, b], project, findings=findings)
    except OSError as error:
        print(f"The report could not be written: {error}", file=sys.stderr)
        report = None
    if args.json:
        print(as_json(findings, None, None, str(report) if report else None).decode())
    else:
        print(summary(findings, None, shown(report) if report else None, sys.stdout.isatty()))
    return exit_code(findings)
