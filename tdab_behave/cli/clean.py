"""Remove old run folders from .tdab/runs, and nothing else."""

import argparse
import shutil
from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.reading.text import shown
from tdab_behave.records.folder import RunFolder
from tdab_behave.settings import find_project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep", type=int, default=10, metavar="N", help="how many of the newest runs stay (default: %(default)s)"
    )
    parser.add_argument("--dry-run", action="store_true", help="only list what would go")


def run(args: argparse.Namespace) -> int:
    if args.keep < 0:
        raise Refusal("--keep must be 0 or more.")
    runs = RunFolder.all_in(find_project(Path.cwd()))
    removed = 0
    for folder in runs[args.keep :]:
        try:
            folder.read()
            with folder.held():
                if not args.dry_run:
                    # A link stands for a run that was written elsewhere by `out`. That folder is the user's.
                    folder.path.unlink() if folder.path.is_symlink() else shutil.rmtree(folder.path)
        except (Refusal, OSError) as problem:
            print(f"Kept: {problem}")
        else:
            removed += 1
            print(f"{'Would remove' if args.dry_run else 'Removed'} {shown(folder.path)}")
    print(f"{len(runs) - removed} of {len(runs)} runs {'would stay' if args.dry_run else 'stay'}.")
    return 0
