"""What the commands compare, ablate and bisect share."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tdab_behave.errors import Refusal, located
from tdab_behave.experiments.earlier import Earlier
from tdab_behave.experiments.experiment import Experiment
from tdab_behave.experiments.outcome import as_json
from tdab_behave.reading.text import share
from tdab_behave.records.folder import RunFolder
from tdab_behave.report.site import INDEX
from tdab_behave.runner.runner import run_behave

_VALUED = {"-D": "define", "-n": "name", "-t": "tags"}


def shared_arguments(parser: ArgumentParser, margin: float, trials: str) -> None:
    parser.add_argument(
        "--margin",
        metavar="SHARE",
        default=str(margin),
        help="pass rates that are shown to lie closer than this are the same (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the findings as JSON, and nothing else")
    parser.epilog = f"Other arguments go to behave, such as features/tdd.feature or -n NAME. -D trials=N is {trials}."
    parser.set_defaults(behave=[])
    parser.add_argument("--resume", type=Path, help=SUPPRESS)  # For `tdab resume`.
    # Declared, so that their values are not taken for the command's own arguments when they come first.
    for short, long in _VALUED.items():
        parser.add_argument(short, f"--{long}", action="append", default=[], help=SUPPRESS)


def margin_in(args: Namespace) -> float:
    with located("--margin"):
        return share(args.margin)


def behave_arguments(args: Namespace) -> list[str]:
    return [*(f"--{long}={value}" for long in _VALUED.values() for value in getattr(args, long)), *args.behave]


def conduct(experiment: Experiment[Any], args: Namespace, *own: str) -> int:
    """`own` are the command's own arguments, with which it can be resumed."""
    experiment.command = (args.subcommand, *own, f"--margin={args.margin}")
    experiment.earlier = Earlier(RunFolder.open(args.resume)) if args.resume else None
    with _output_diverted() if args.json else nullcontext():
        code = run_behave(behave_arguments(args), experiment)
    if args.json and (folder := experiment.folder):
        record = folder.read()
        if record.findings is None:
            raise Refusal("the findings could not be written to the run folder.")
        print(as_json(record.findings, record, str(folder.path), str(folder.path / "report" / INDEX)).decode())
    return code


@contextmanager
def _output_diverted() -> Iterator[None]:
    """To standard error, with whatever a team's hooks and their child processes print."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
