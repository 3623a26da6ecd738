"""What the commands share that take up a stored run."""

import argparse
import os
import re
from contextlib import suppress
from pathlib import Path

from behave.configuration import setup_parser

from tdab_behave.errors import Refusal
from tdab_behave.records.folder import RunFolder
from tdab_behave.settings import find_project


def entered(name: str, words: list[str]) -> tuple[RunFolder, list[str]]:
    """Go to the folder in which behave was started for that run. Paths of features in `words` are kept good."""
    here, project = Path.cwd(), None
    with suppress(Refusal):
        project = find_project(here)
    folder = RunFolder.named(name, project)
    with suppress(Refusal):
        project = project or find_project(folder.path)
    project = project or find_project(here)
    start = project / folder.read().started_in
    os.chdir(start if start.is_dir() and start.resolve().is_relative_to(project) else project)
    if Path.cwd() == here:
        return folder, words
    paths = [word for word in paths_in(words) if (here / re.sub(r":\d+$", "", word)).exists()]
    return folder, [os.path.relpath(here / word) if word in paths else word for word in words]


def paths_in(words: list[str]) -> list[str]:
    return list(parsed(words).paths or ())


def parsed(words: list[str]) -> argparse.Namespace:
    """behave's arguments, with nothing from its settings files."""
    found: argparse.Namespace = setup_parser().parse_known_args(words)[0]
    return found
