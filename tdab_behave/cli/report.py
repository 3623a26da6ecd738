"""Write a run's report again, or set several runs side by side."""

import argparse
import webbrowser
from contextlib import suppress
from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.experiments.stored import compare_runs
from tdab_behave.reading.text import shown
from tdab_behave.records.findings import Compared
from tdab_behave.records.folder import RunFolder, own_folder
from tdab_behave.report.beside import write_beside
from tdab_behave.report.outline import Outline
from tdab_behave.report.plain import plain
from tdab_behave.report.press import STYLE
from tdab_behave.report.site import write_pages, write_report
from tdab_behave.scoring.differences import MARGIN
from tdab_behave.settings import find_project
from tdab_behave.workspace.store import digest_of

MOST_RUNS = 6


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's folder or id; by default, the latest run")
    parser.add_argument("--out", metavar="DIR", help="where to write the pages: a new folder, or an earlier report")
    parser.add_argument("--open", action="store_true", help="open the report in a browser")


def run(args: argparse.Namespace) -> int:
    if len(args.runs) > MOST_RUNS:
        raise Refusal(f"at most {MOST_RUNS} runs fit side by side, and {len(args.runs)} were named.")
    project = None
    with suppress(Refusal):
        project = find_project(Path.cwd())
    folders = [RunFolder.named(name, project) for name in args.runs] or [_latest(project)]
    try:
        index = _write(folders, _vacant(Path(args.out).expanduser()) if args.out else None, project)
    except OSError as error:
        raise Refusal(f"the report cannot be written: {error}. Name another folder with --out.") from None
    print(plain(shown(index)))
    if args.open and not webbrowser.open(index.absolute().as_uri()):
        print("No browser was found. Open that file yourself.")
    return 0


def side_by_side(
    folders: list[RunFolder], project: Path | None, out: Path | None = None, findings: Compared | None = None
) -> Path:
    """Two runs are compared as `tdab compare` does it, unless the `findings` are given."""
    if findings is None and len(folders) == 2:
        with suppress(Refusal):
            findings = compare_runs(folders[0].read(), folders[1].read(), ("A", "B"), MARGIN)
    name = digest_of(repr([each.path for each in folders]).encode())[:8]
    return write_beside(out or own_folder(project or Path.cwd(), ".tdab/reports") / name, folders, project, findings)


def _write(folders: list[RunFolder], out: Path | None, project: Path | None) -> Path:
    if len(folders) > 1:
        return side_by_side(folders, project, out)
    [folder] = folders
    record = folder.read()
    return write_pages(out, folder, Outline(record), project) if out else write_report(folder, record, project)


def _latest(project: Path | None) -> RunFolder:
    if project and (runs := RunFolder.all_in(project)):
        return runs[0]
    raise Refusal("there is no run here to report on. Name a run folder, or make one with: behave features/")


def _vacant(out: Path) -> Path:
    if out.exists() and not (out / STYLE).is_file() and (not out.is_dir() or any(out.iterdir())):
        raise Refusal(f"--out: {shown(out)} is neither empty nor an earlier report. Name a new folder.")
    return out
