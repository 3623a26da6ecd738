"""Decide today's Then steps on the trials of a stored run, as a new run. No agent is started."""

import argparse
import os
from pathlib import Path

from tdab_behave.cli._stored import entered, parsed, paths_in
from tdab_behave.runner.programmes.rescoring import Rescoring
from tdab_behave.runner.runner import run_behave
from tdab_behave.settings import find_project

_OF_THAT_RUN_ALONE = ("out", "changed", "shard")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", help="the run's folder or id")
    parser.epilog = "Other arguments go to behave. Without a path, the run's own feature files are read."
    parser.set_defaults(behave=[])


def run(args: argparse.Namespace) -> int:
    folder, words = entered(args.folder, args.behave)
    programme, project = Rescoring(folder), find_project(Path.cwd())
    defines = parsed(list(programme.stored.arguments)).userdata_defines or ()
    inherited = [f"--define={key}={value}" for key, value in defines if key not in _OF_THAT_RUN_ALONE]
    files = [project / feature.file for feature in programme.stored.features]
    paths = [os.path.relpath(file) for file in files] if all(map(os.path.isfile, files)) else []
    return run_behave([*inherited, *words, *([] if paths_in(words) else paths)], programme)
