"""Take out each section of a guidance file in turn, and say which earn their tokens."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tdab_behave.cli._experiments import conduct, margin_in, shared_arguments
from tdab_behave.experiments.ablate import Ablate
from tdab_behave.scoring.ablation import MARGIN, ROUNDS


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a rules file or skill that the scenarios deliver")
    parser.add_argument(
        "--level", metavar="N", type=int, choices=range(1, 7), help="split at headings down to this level, 1 to 6"
    )
    parser.add_argument("--section", metavar="HEADING", action="append", help="try only this one; may be repeated")
    shared_arguments(parser, MARGIN, f"the most trials of the whole file, and without each section (default: {ROUNDS})")


def run(args: Namespace) -> int:
    file, sections = args.file.expanduser(), args.section or []
    options = [*(f"--section={each}" for each in sections), *([f"--level={args.level}"] if args.level else [])]
    return conduct(Ablate(file, margin_in(args), args.level, sections), args, str(file), *options)
