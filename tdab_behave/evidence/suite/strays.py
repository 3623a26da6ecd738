"""Code that the agent wrote where the kata expects neither tests nor source, and that either of them imports."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.roles import Role, is_code, role_of


def require_no_stray_code(evidence: Evidence, paths: Iterable[str]) -> None:
    """It may be production code or a helper of the tests, so no check on source is met while there is any."""
    spec = evidence.kata.spec
    strays = [path for path in paths if is_code(path) and role_of(path, spec) is Role.OTHER]
    if not strays or evidence.dossier.timeline is None:
        return
    files = evidence.files
    users = [path for path in files if is_code(path) and role_of(path, spec) in (Role.TEST, Role.SOURCE)]
    for stray in map(PurePosixPath, strays):
        name = stray.parent.name if stray.stem in ("__init__", "index") else stray.stem
        imported = re.compile(rf"\b(import|from|require)\b.*\b{re.escape(name)}\b")
        if user := next((path for path in users if imported.search(files[path])), None):
            raise Unknown(f'the agent wrote {stray}, which {user} imports, outside the kata\'s "tests" and "source"')
