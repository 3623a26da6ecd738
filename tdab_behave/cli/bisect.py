"""Find the commit whose change to the guidance broke a scenario, even if trials are flaky."""

from argparse import ArgumentParser, Namespace

from tdab_behave.cli._experiments import conduct, margin_in, shared_arguments
from tdab_behave.experiments.bisect import Bisect
from tdab_behave.scoring.bisection import MARGIN
from tdab_behave.scoring.comparison import MOST_TRIALS


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("good", metavar="GOOD", help="a commit with whose guidance the scenario did well")
    parser.add_argument("bad", metavar="BAD", help="a later commit, with whose guidance it does worse")
    shared_arguments(parser, MARGIN, f"the most trials of a scenario in all (default: {MOST_TRIALS})")


def run(args: Namespace) -> int:
    return conduct(Bisect(args.good, args.bad, margin_in(args)), args, args.good, args.bad)
