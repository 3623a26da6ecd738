"""Grade the agent sessions that you already have, for free unless you add a judge."""

import argparse
import time
from contextlib import suppress
from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.report.wording import counted
from tdab_behave.runner.audit.programme import Request, run_audit
from tdab_behave.settings import find_project
from tdab_behave.transcripts.recordings import find_recordings, stored_sessions

_MOST_NAMED = 3


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a transcript, a folder or a glob; by default, the sessions that agents have stored of this repository",
    )
    parser.add_argument("--scorecard", metavar="FILE", help="a scorecard in YAML, in place of the default")
    parser.add_argument("--kata", metavar="NAME", help="tell tests from source by this kata's globs")
    parser.add_argument("--days", type=int, metavar="N", help="only files that were written in the last N days")
    parser.add_argument("--out", metavar="DIR", help="the run folder; by default, a new one under .tdab/runs/")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument(
        "-D",
        dest="defines",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a setting, such as judge or jobs",
    )


def run(args: argparse.Namespace) -> int:
    here = Path.cwd()
    project = repository = _repository(here)
    with suppress(Refusal):
        project = find_project(here)
    if args.paths:
        recordings, skipped = find_recordings(here, *args.paths)
        more = len(args.paths) - _MOST_NAMED
        source = ", ".join(args.paths[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)
    else:
        root = min(project, repository, key=lambda folder: len(folder.parts))
        recordings, skipped, source = stored_sessions(root), [], f"the sessions in {root}"
    if args.days is not None:
        recordings = _recent(recordings, args.days)
    scorecard = Path(args.scorecard).expanduser().absolute() if args.scorecard else None
    request = Request(project, source, recordings, skipped, scorecard, args.kata, args.json)
    return run_audit(request, [*args.defines, *([f"out={args.out}"] if args.out else [])])


def _repository(here: Path) -> Path:
    """A home that is kept in git is no project: it would take in every session of the user's."""
    roots = (folder for folder in (here, *here.parents) if (folder / ".git").exists())
    return next((root for root in roots if root != Path.home().resolve()), here)


def _recent(recordings: list[Path], days: int) -> list[Path]:
    if days < 1:
        raise Refusal(f"--days {days} would take in nothing. Give 1 or more.")
    if not (recent := [file for file in recordings if (time.time() - file.stat().st_mtime) / 86400 <= days]):
        raise Refusal(
            f"of {counted(len(recordings), 'recording')}, none was written in the last {counted(days, 'day')}."
        )
    return recent
