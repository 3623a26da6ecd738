"""Write a project that passes as it is. Nothing is overwritten."""

import argparse
import configparser
import io
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from behave.configuration import SPECIAL_CONFIG_SECTIONS, read_configuration

from tdab_behave.errors import Refusal
from tdab_behave.reading.abridging import abridged
from tdab_behave.reading.text import shown
from tdab_behave.report.wording import counted

_PACKAGE = Path(__file__).parent.parent
_EXAMPLES = ("katas/miles-to-km", "guidance/tdd")
_WORKSHOP_EXAMPLES = ("katas/invoice", "recordings")
_RUNNER = "tdab_behave:Runner"
_BEHAVE_SETTINGS = ("pyproject.toml", "tox.ini", "setup.cfg", ".behaverc", "behave.ini")
"""In the order in which behave reads them. A later one overrules an earlier."""


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", default=".", help="a new folder, or an existing project (default: .)"
    )
    parser.add_argument("--workshop", action="store_true", help="add the exercises and guide of a 90-minute workshop")


def run(args: argparse.Namespace) -> int:
    project = Path(args.folder).expanduser()
    try:
        settings, files = _behave_settings(project), dict(_files(project, args.workshop))
        kept = [path for path in files if (project / path).exists() or (project / path).is_symlink()]
        for path in files.keys() - kept:
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(files[path], project / path)
        for name, text in settings.items():
            (project / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise Refusal(f"{error.filename} cannot be written: {error.strerror}.") from None
    here = project.resolve() == Path.cwd()
    where = "this folder" if here else shown(project.absolute())
    print(f"Wrote {counted(len(files) - len(kept) + len(settings), 'file')} in {where}.")
    if kept:
        print(f"Kept yours: {', '.join(abridged(kept, 5))}.")
    step_in = "" if here else f"cd {shlex.quote(str(project))} && "
    print(f"\nRehearse, for free:  {step_in}behave features/\nGo live:             behave features/ -D agent=opus")
    if args.workshop:
        print(f"The workshop:        {shown(project.absolute() / 'workshop' / 'README.md')}")
    return 0


def _files(project: Path, workshop: bool) -> Iterator[tuple[str, Path]]:
    """Each file to write, by its path in the project."""
    # behave looks for steps in features/ first, so a project that keeps its own there gets ours there.
    nested = any((project / "features" / name).exists() for name in ("steps", "environment.py"))
    if nested and workshop:
        raise Refusal("behave would not find this project's steps from workshop/. Lay it out in a new folder.")
    for path, file in _within(_PACKAGE / "starter", ""):
        if path.startswith("katas/") and (project / "katas").exists():
            continue  # It would hide from pytest what the team keeps there.
        yield ("features/" + path if nested and path.startswith(("steps/", "environment.py")) else path), file
    for example in _EXAMPLES + _WORKSHOP_EXAMPLES * workshop:
        yield from _within(_PACKAGE / "examples", example)
    if workshop:
        yield from _within(_PACKAGE, "workshop")


def _within(root: Path, folder: str) -> Iterator[tuple[str, Path]]:
    for file in sorted((root / folder).rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            yield file.relative_to(root).as_posix(), file


def _behave_settings(project: Path) -> dict[str, str]:
    """The file that selects our runner, by name; none if the project's settings do that already."""
    present = [name for name in _BEHAVE_SETTINGS if (project / name).is_file()]
    theirs: dict[str, Any] = {}
    for name in present:
        try:
            theirs |= read_configuration(str(project / name))
        except (ValueError, configparser.Error) as error:
            raise Refusal(f"{shown(project / name)}: behave cannot read it: {error}") from None
    if theirs.get("runner") == _RUNNER:
        return {}
    free = [name for name in reversed(_BEHAVE_SETTINGS[2:]) if name not in present]
    if "runner" in theirs or not free:
        raise Refusal(f'set "runner = {_RUNNER}" in behave\'s settings, in {present[-1]}, and run this again.')
    ours = configparser.ConfigParser(interpolation=None)
    ours.optionxform = str  # type: ignore[assignment, method-assign]
    ours["behave"] = {"runner": _RUNNER} | ({} if theirs.get("paths") else {"paths": "features"})
    if all(_BEHAVE_SETTINGS.index(name) < _BEHAVE_SETTINGS.index(free[0]) for name in present):
        # behave takes these sections from the last file alone, even if it has none.
        for section, key in SPECIAL_CONFIG_SECTIONS.items():
            if theirs.get(key):
                ours[section] = {name: value.replace("%", "%%") for name, value in theirs[key].items()}
    ours.write(text := io.StringIO())
    return {free[0]: text.getvalue().rstrip() + "\n"}
