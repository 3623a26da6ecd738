"""Finding an agent's CLI, giving it a neutral path, and asking its version."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.workspace.blindness import is_neutral
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import digest_of
from tdab_behave.workspace.workspace import Workspace

_VERSION_SECONDS = 120


@dataclass(frozen=True)
class Program:
    argv: tuple[str, ...]
    readable: tuple[Path, ...]
    """What confinement must leave in view for it to start."""

    def version(self, scratch: Scratch, env: dict[str, str]) -> str:
        workspace = Workspace.allot(scratch).create().opened(self.readable).with_env(env)
        try:
            done = workspace.run([*self.argv, "--version"], Deadline(_VERSION_SECONDS))
        finally:
            workspace.remove()
        if done.exit_code != 0 or not (found := re.search(r"\d+\.\d+\.\d+(-[\w.]+)?", done.stdout)):
            raise Refusal(f"{Path(self.argv[0]).name} --version gave no version. It {done.complaint}")
        return found[0]


def find_program(profile: Profile, scratch: Scratch, name: str, install: str, bundled: Path | None = None) -> Program:
    """The profile's `command`, else the bundled program, else the one on the user's PATH."""
    first, *arguments = profile.command or (str(bundled or name),)
    found = shutil.which(scratch.project / os.path.expanduser(first) if os.sep in first else first)
    if found is None:
        fix = "Correct `command` in its profile." if profile.command else f"Install it with: {install}"
        raise Refusal(f'the program "{first}" was not found, or lacks the run bit. {fix}')
    file = Path(found).resolve()
    # An npm package needs its neighbours.
    root = next((folder for folder in reversed(file.parents) if folder.name == "node_modules"), file)
    if not is_neutral(str(file)) or (first == str(bundled) and file.is_relative_to(scratch.project)):
        moved = _at_a_neutral_path(root, scratch)
        file, root = moved / file.relative_to(root), moved
    scripts = {each: scratch.project / each for each in arguments if os.path.isfile(scratch.project / each)}
    return Program((str(file), *(str(scripts.get(each, each)) for each in arguments)), (root, *scripts.values()))


def _at_a_neutral_path(source: Path, scratch: Scratch) -> Path:
    """A CLI shows its own real path to its agent, in variables and shell functions, so a symbolic link will not do."""
    target = scratch.shared / digest_of(os.fsencode(source))[:8] / source.name

    def place() -> bytes:
        target.parent.mkdir(exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True, copy_function=_link, dirs_exist_ok=True)
        else:
            _link(str(source), str(target))
        return b""

    scratch.once(f"program {source}", place)
    return target


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
