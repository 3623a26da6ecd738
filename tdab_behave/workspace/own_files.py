"""Leaving this framework's own files out of a copy of a repository or of a project's guidance."""

import re
from posixpath import basename, dirname

from tdab_behave.settings import FILE
from tdab_behave.workspace.blindness import FRAMEWORK
from tdab_behave.workspace.store import Files

_OURS = re.compile(r"(^|/)(\.tdab(/|$)|tdab-run/|tdab\.[^/]*$)")
_OUR_STEPS = re.compile(r"\bthe (agent|kata|recording|scorecard|judge)\b|@prose\b", re.IGNORECASE)
_BEHAVES = re.compile(r"(features|steps)/|(environment\.py|behave\.ini|\.behaverc)$")


def without_own_files(files: Files, project: str | None = None) -> Files:
    """`project` is the prefix, such as "" or "qa/", of a project that may have no tdab.yaml among these files."""
    roots = {dirname(path) + "/" * ("/" in path) for path in files.tree if basename(path) == FILE}
    ours = {path for path in files.tree if _OURS.search(path)}
    for root in roots | ({project} if project is not None else set()):
        inside = {path: path.removeprefix(root) for path in files.tree if path.startswith(root)}
        behaves = {path: files.get(path, "") for path, relative in inside.items() if _BEHAVES.match(relative)}
        features = {path for path in behaves if path.endswith(".feature")}
        our_features = {path for path in features if _OUR_STEPS.search(behaves[path])}
        ours |= {path for path, relative in inside.items() if relative.startswith("katas/")}
        if features == our_features and (features or root in roots):
            ours |= {path for path in behaves if not _is_application_code(inside[path])}
        else:
            # The team has a behave suite of its own here, which is part of the program.
            ours |= our_features | {path for path, text in behaves.items() if FRAMEWORK.search(text)}
    return Files({path: entry for path, entry in files.tree.items() if path not in ours}, files.store)


def _is_application_code(path: str) -> bool:
    """A web application may keep its own source in a folder named features."""
    in_features = path.startswith("features/") and not path.startswith(("features/steps/", "features/environment.py"))
    return in_features and not path.endswith((".feature", ".yaml"))
