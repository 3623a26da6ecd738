"""What a build leaves in a project. Tests are run without it, since a stale class or report would give old results."""

import re
from pathlib import PurePosixPath

from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.kata import KataSpec
from tdab_behave.workspace.store import Files

_OUTPUTS = {
    r"pom\.xml|Cargo\.toml|build\.sbt": ("target",),
    r"build\.gradle(\.kts)?": ("build",),
    r".+\.(cs|fs|vb)proj": ("bin", "obj"),
}
_BUILD_FILE = re.compile(rf"(^|/)({'|'.join(_OUTPUTS)})$")


def output_folders(files: Files) -> list[str]:
    found = (PurePosixPath(path) for path in files.tree if _BUILD_FILE.search(path))
    return [
        str(file.parent / folder)
        for file in found
        for name, folders in _OUTPUTS.items()
        if re.fullmatch(name, file.name)
        for folder in folders
    ]


def unbuilt(files: Files, spec: KataSpec) -> Files:
    if not (made := Globs([*output_folders(files), *filter(None, [spec.junit])])):
        return files
    return Files({path: entry for path, entry in files.tree.items() if path not in made}, files.store)
