"""What is in the workspace when the agent has finished."""

from tdab_behave.checks.arguments import Text
from tdab_behave.checks.paths import a_kept_path, is_plain, require_no_link_above, require_plain
from tdab_behave.checks.registry import check
from tdab_behave.checks.searching import counted, search, some
from tdab_behave.errors import nearest
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.workspace.globs import Globs


@check('the file "{path}" exists', validate=a_kept_path)
def exists(evidence: Evidence, path: Globs) -> Verdict:
    """Met when at least one file matches the path."""
    found = files_at(evidence, path)
    return met(*some(f"{each} exists" for each in found)) if found else unmet(no_file(evidence, path))


@check('the file "{path}" does not exist', validate=a_kept_path)
def does_not_exist(evidence: Evidence, path: Globs) -> Verdict:
    """Met when no file, link or folder matches the path."""
    found = files_at(evidence, path) or [each for each in evidence.files.tree if each in path]
    return unmet(*some(f"{each} exists" for each in found)) if found else met(no_file(evidence, path))


@check('the file "{path}" contains "{text}"', validate=a_kept_path)
def contains(evidence: Evidence, path: Globs, text: Text) -> Verdict:
    """Met when a file that matches the path holds the text."""
    if not (found := files_at(evidence, path)):
        return unmet(no_file(evidence, path))
    lines = _lines_with(evidence, found, text)
    return met(*some(lines)) if lines else unmet(_absent(found, text))


@check('the file "{path}" does not contain "{text}"', validate=a_kept_path)
def does_not_contain(evidence: Evidence, path: Globs, text: Text) -> Verdict:
    """Met when at least one file matches the path, and none that does holds the text."""
    if not (found := files_at(evidence, path)):
        return unmet(no_file(evidence, path))
    lines = _lines_with(evidence, found, text)
    return unmet(*some(lines)) if lines else met(_absent(found, text))


@check('the file "{path}" is unchanged', validate=a_kept_path)
def is_unchanged(evidence: Evidence, path: Globs) -> Verdict:
    """Met when the files that match the path are as the agent got them. Undecided if there never was one."""
    if changes := [change for change in evidence.changes if change.path in path]:
        from tdab_behave.checks.edits import calls_behind  # It brings the shell's parser, which a pass never needs.

        at = calls_behind(evidence, (change.path for change in changes))
        return unmet(*some(f"{change.path} was {change.verb}" for change in changes), at=at)
    if not (found := files_at(evidence, path)):
        return undecided(f"{no_file(evidence, path)}, and none did at the start")
    require_plain(evidence.files, found[:1] if len(found) == 1 else [])
    return met(*some(f"{each} is as it was" for each in found))


def files_at(evidence: Evidence, path: Globs) -> list[str]:
    require_no_link_above(evidence.files, path)
    return evidence.files.matching(path)


def no_file(evidence: Evidence, path: Globs) -> str:
    guess = nearest(str(path), evidence.files, cutoff=0.8) if len(evidence.files.tree) < 2000 else None
    return f'no file matches "{path}"' + (f" (the nearest is {guess})" if guess else "")


def _lines_with(evidence: Evidence, paths: list[str], text: Text) -> list[str]:
    files = evidence.files
    hits = search(evidence, text, ((path, files[path]) for path in paths if is_plain(files, path)))
    if not hits:
        require_plain(files, paths)
    return [f"{hit.source}:{hit.line}: {hit.quote}" for hit in hits]


def _absent(paths: list[str], text: Text) -> str:
    return f"{text} is not in {paths[0] if len(paths) == 1 else 'any of ' + counted(len(paths), 'file')}"
