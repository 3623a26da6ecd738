"""Finish an interrupted or capped run in place, repeating no trial that passed or failed."""

import argparse

from tdab_behave.cli import main
from tdab_behave.cli._stored import entered
from tdab_behave.runner.programmes.resuming import Resuming
from tdab_behave.runner.runner import run_behave


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", help="the run's folder or id")
    parser.epilog = "Other arguments are added to the run's own, as in: tdab resume RUN -D budget=20"
    parser.set_defaults(behave=[])


def run(args: argparse.Namespace) -> int:
    folder, words = entered(args.folder, args.behave)
    if (record := folder.read()).command:
        return main([*record.command, f"--resume={folder.path}", *record.arguments, *words])
    programme = Resuming(folder)
    return run_behave([*programme.arguments, *words], programme)
