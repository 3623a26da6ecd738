"""Join the run folders of a suite's shards into one verdict and report."""

import argparse
import sys
from pathlib import Path

from tdab_behave.errors import Fault, Refusal
from tdab_behave.records.folder import RunFolder
from tdab_behave.report.site import write_report
from tdab_behave.runner.programmes.merging import merge
from tdab_behave.runner.programmes.programme import Programme
from tdab_behave.settings import find_project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="the run folder of each shard")
    parser.add_argument("--out", metavar="DIR", help="the merged run's folder; by default a new one under .tdab/runs/")


def run(args: argparse.Namespace) -> int:
    try:
        project = find_project(Path.cwd())
    except Refusal:
        project = Path.cwd()  # The job that merges needs no checkout.
    folder = merge([RunFolder.named(name, project) for name in args.runs], project, args.out)
    record, programme = folder.read(), Programme()
    try:
        report = write_report(folder, record, project)
    except OSError as error:
        raise Fault(f"the report cannot be written: {error}") from None
    print(programme.summary(record, report, sys.stdout.isatty()))
    if record.troubled:
        print("A hook outside any trial failed in one of the shards. Its job's output says how.")
    return programme.exit_code(record)
