"""A kata's `setup`: run once a run, and what it makes is copied to every workspace."""

import os
import shutil
from pathlib import Path

import msgspec

from tdab_behave.errors import Fault
from tdab_behave.processes.deadline import Deadline
from tdab_behave.workspace.kata import KataSpec
from tdab_behave.workspace.python import carry_probes
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import Scanner, remove
from tdab_behave.workspace.store import Delta, Tree, delta, tree_digest
from tdab_behave.workspace.workspace import Workspace

SETUP_SECONDS = 1800
_LARGEST_LAUNCHER = 100_000


class Made(msgspec.Struct, frozen=True):
    """What a set-up command made."""

    folder: str = ""
    changes: Delta = {}
    caches: tuple[str, ...] = ()
    """Such as `node_modules` and `.venv`, which no tree holds."""
    rooted: tuple[str, ...] = ()
    """Files in the caches that name the folder they were made in, as launchers and editable installs do."""

    def copy_caches(self, workspace: Path) -> None:
        for path in self.caches:
            source, target = Path(self.folder, path), workspace / path
            remove(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir() and not source.is_symlink():
                shutil.copytree(source, target, symlinks=True)
            else:
                shutil.copy2(source, target, follow_symlinks=False)
        for path in self.rooted:
            file = workspace / path
            file.write_bytes(file.read_bytes().replace(os.fsencode(self.folder), os.fsencode(workspace)))


def set_up(spec: KataSpec, start: Tree, scratch: Scratch) -> Made:
    """The result of the kata's `setup` on these files. A failure is a Fault, and is not tried again."""
    if not spec.setup:
        return Made()
    key = f"setup {spec.setup} {spec.env} {tree_digest(start)}"
    result: Made | str = msgspec.json.decode(
        scratch.once(key, lambda: msgspec.json.encode(_run(spec, start, scratch))), type=Made | str
    )
    if isinstance(result, str):
        raise Fault(result)
    return result


def _run(spec: KataSpec, start: Tree, scratch: Scratch) -> Made | str:
    assert spec.setup
    workspace = Workspace.allot(scratch, within=scratch.shared).create()
    scanner = Scanner(workspace.path, scratch.store, spec.ignore)
    scanner.lay(start)
    # This is the team's own command, and installing needs their registries and caches: it gets their environment.
    theirs = {name: value for name, value in os.environ.items() if name not in ("PATH", "VIRTUAL_ENV")}
    done = workspace.unconfined().with_env(theirs).for_kata(spec).shell(spec.setup, Deadline(SETUP_SECONDS))
    if done.exit_code != 0:
        return f'the kata\'s setup "{spec.setup}" {done.complaint}'
    changes = delta(start, scanner.scan())
    for cache in scanner.passed_over:
        carry_probes(workspace.path / cache, scratch.python)
    rooted = [path for cache in scanner.passed_over for path in _rooted(workspace.path, cache)]
    return Made(str(workspace.path), changes, tuple(scanner.passed_over), tuple(rooted))


def _rooted(folder: Path, cache: str) -> list[str]:
    files = (Path(parent, name) for parent, _, names in os.walk(folder / cache) for name in names)
    small = (
        file for file in files if file.is_file() and not file.is_symlink() and file.stat().st_size < _LARGEST_LAUNCHER
    )
    return [
        str(file.relative_to(folder))
        for file in small
        if os.fsencode(folder) in (content := file.read_bytes()) and b"\0" not in content
    ]
