"""A user's own program, as a profile's `command` names it."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.settings import Profile
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import digest_of
from tdab_behave.workspace.workspace import Workspace

_LARGEST_HASHED = 5_000_000
_INTERPRETER = re.compile(r"python[\d.]*|(ba|z|da)?sh|node|ruby|perl")
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".jar")


@dataclass(frozen=True)
class OwnProgram:
    argv: tuple[str, ...]
    """With the program found, and each argument that names a file of the project's made absolute."""
    readable: tuple[Path, ...]
    writable: tuple[Path, ...]

    @classmethod
    def of(cls, profile: Profile, scratch: Scratch) -> "OwnProgram":
        """Under confinement it keeps what the profile hands it: its own files to read, and other paths to write."""
        if not profile.command:
            raise Refusal('this type needs a "command", such as [my-agent, --quiet].')
        name, *arguments = profile.command
        project = scratch.project
        # `python` and `pytest` are the workspace's own, as they are for any other command in it.
        neutral = name in ("python", "python3", "pytest")
        found = str(project / name) if "/" in name else shutil.which(name) or shutil.which(project / name)
        if not neutral and not (found and os.path.isfile(found) and os.access(found, os.X_OK)):
            hint = " Write the command as a list: [program, argument]." if " " in name else ""
            raise Refusal(f'the program "{name}" was not found, or may not be run.{hint}')
        program = name if neutral else os.path.abspath(str(found))
        words = [
            str(project / each) if os.path.isfile(project / each) and each != "TASK.md" else each for each in arguments
        ]
        files = [Path(word) for word in (program, *words) if os.path.isabs(word) and os.path.isfile(word)]
        folders = [_home_of(file) for file in [*files, *(file.resolve() for file in files)]]
        readable = [*files, *(folder for folder in folders if not _holds_secrets(folder, scratch))]
        data = [word for word in words if not word.endswith(_SCRIPTS) and not (Path(word) in files and _runs(word))]
        handed = [word.rpartition("=")[2] for word in (*data, *profile.environment().values())]
        places = [Path(word) for word in handed if os.path.isabs(word) and os.path.isdir(os.path.dirname(word))]
        writable = [place if place.exists() else place.parent for place in places]
        return cls((program, *words), tuple(readable), tuple(each for each in writable if len(each.parts) > 2))

    @property
    def version(self) -> str:
        """A digest of the program's files, so that a change to them is seen as drift."""
        # Any other file that it is handed may be its own notes or log, which change with every start.
        code = [self.argv[0], *self.argv[1:2] * bool(_INTERPRETER.fullmatch(os.path.basename(self.argv[0])))]
        code += [word for word in self.argv[1:] if word.endswith(_SCRIPTS) or _runs(word)]
        files = [Path(word) for word in dict.fromkeys(code) if os.path.isabs(word) and os.path.isfile(word)]
        parts = [f.read_bytes() if (size := f.stat().st_size) < _LARGEST_HASHED else str(size).encode() for f in files]
        return digest_of(b"\0".join(parts))[:12]

    def within(self, workspace: Workspace) -> Workspace:
        return workspace.opened(self.readable, self.writable)


def _runs(path: str) -> bool:
    return os.access(path, os.X_OK)


def _home_of(file: Path) -> Path:
    """The folder that a program needs around it: for one in `bin`, the whole installation."""
    return file.parent.parent if file.parent.name in ("bin", ".bin") else file.parent


def _holds_secrets(folder: Path, scratch: Scratch) -> bool:
    return scratch.project.is_relative_to(folder) or scratch.private.is_relative_to(folder)
