"""Running a command on a copy of a snapshot."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.running import Completed
from tdab_behave.workspace.kata import KataSpec
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.setup import set_up
from tdab_behave.workspace.snapshots import Scanner, remove
from tdab_behave.workspace.store import Files, Tree
from tdab_behave.workspace.workspace import Workspace


class Bench:
    """A confined workspace of the critic's, with what `setup` made and the agent's `.git`. It is made on first use."""

    def __init__(self, scratch: Scratch, spec: KataSpec, origin: Tree, git: Tree) -> None:
        self.scratch = scratch
        self._spec, self._origin, self._git = spec, origin, git
        self._workspace = Workspace.allot(scratch).for_kata(spec)
        self._scanner = Scanner(self._workspace.path, scratch.store, spec.ignore)
        self._lock = threading.RLock()

    @contextmanager
    def holding(self, files: Files) -> Iterator[Workspace]:
        """The bench with exactly these files in it, for one user at a time."""
        with self._lock:
            if not self._workspace.room.exists():
                self.scratch.provide_python()
                self._workspace.create()
                set_up(self._spec, self._origin, self.scratch).copy_caches(self._workspace.path)
            self._scanner.restore(files.tree)
            if self._git:
                Scanner(self._workspace.path / ".git", self.scratch.store).restore(self._git)
            yield self._workspace

    def furnish(self, folder: Path, files: Files) -> None:
        """Make another folder a copy of the bench."""
        with self.holding(files) as workspace:
            remove(folder)
            shutil.copytree(workspace.path, folder, symlinks=True)
        self.remove()

    def run(self, command: str, files: Files) -> Completed:
        with self.holding(files) as workspace:
            return workspace.shell(command, Deadline(self._spec.test_timeout))

    def remove(self) -> None:
        self._workspace.remove()
