"""The folder that an agent works in, with its home, its environment and its confinement."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tdab_behave.processes.confinement import Confinement
from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.running import Completed, run
from tdab_behave.settings import expanded
from tdab_behave.workspace.kata import KataSpec
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import remove


@dataclass(frozen=True)
class Workspace:
    room: Path
    """Holds the workspace, a home and a temporary folder, and is all that a confined program can write to."""
    env: Mapping[str, str]
    confinement: Confinement | None
    tenant: str = ""
    """Sets apart the home and temporary folder of a second agent, of which nothing may reach the first."""

    @classmethod
    def allot(cls, scratch: Scratch, within: Path | None = None) -> "Workspace":
        """A workspace at a path of its own, which `create` then makes."""
        room = (within or scratch.public) / os.urandom(5).hex()
        env = scratch.environment | {"HOME": str(room / "home"), "TMPDIR": str(room / "tmp")}
        return cls(room, env, scratch.confinement and scratch.confinement.opened(writable=[room]))

    @property
    def path(self) -> Path:
        return self.room / "project"

    @property
    def home(self) -> Path:
        return self.room / f"home{self.tenant}"

    @property
    def tmp(self) -> Path:
        return self.room / f"tmp{self.tenant}"

    def create(self) -> "Workspace":
        for folder in (self.room, self.path, self.home, self.tmp):
            folder.mkdir()
        return self

    def remove(self) -> None:
        remove(self.room)

    @contextmanager
    def visited(self) -> Iterator["Workspace"]:
        """The same files, with a home and a temporary folder that are removed afterwards."""
        visit = replace(self, tenant="2")
        visit.home.mkdir()
        visit.tmp.mkdir()
        try:
            yield visit.with_env({"HOME": str(visit.home), "TMPDIR": str(visit.tmp)})
        finally:
            remove(visit.home)
            remove(visit.tmp)

    def reclaim(self) -> None:
        """An agent may have swapped one of its folders for a link, which unconfined steps would follow."""
        for folder in filter(Path.is_symlink, (self.path, self.home, self.tmp)):
            self.vacated(folder).mkdir()

    def vacated(self, file: Path) -> Path:
        """Make way for a file in the room, so that writing it follows no link that an agent has left."""
        for folder in reversed(file.relative_to(self.room).parents[:-1]):
            if (self.room / folder).is_symlink():
                remove(self.room / folder)
            (self.room / folder).mkdir(exist_ok=True)
        remove(file)
        return file

    def put(self, file: Path, content: str | bytes) -> None:
        with self.vacated(file).open("xb") as written:
            written.write(content.encode() if isinstance(content, str) else content)

    def for_kata(self, spec: KataSpec) -> "Workspace":
        return self.with_env({name: expanded(value) for name, value in spec.env.items()})

    def with_env(self, env: Mapping[str, str]) -> "Workspace":
        return replace(self, env={**self.env, **env})

    def opened(self, readable: Sequence[Path] = (), writable: Sequence[Path] = ()) -> "Workspace":
        """The same workspace, whose programs may also reach these paths."""
        return replace(self, confinement=self.confinement and self.confinement.opened(readable, writable))

    def keeping_tmp_in(self, folder: Path) -> "Workspace":
        """The same workspace, where what one confined program leaves in /tmp is there for the next."""
        folder.mkdir(exist_ok=True)
        return replace(self, confinement=self.confinement and replace(self.confinement, tmp=folder))

    def unconfined(self) -> "Workspace":
        return replace(self, confinement=None)

    def command_line(self, argv: Sequence[str]) -> list[str]:
        return self.confinement.wrap(argv, self.path) if self.confinement else list(argv)

    def run(
        self,
        argv: Sequence[str],
        deadline: Deadline,
        stdin: str = "",
        on_line: Callable[[bytes], bool] | None = None,
        on_stderr: Callable[[bytes], None] | None = None,
    ) -> Completed:
        line, env = self.command_line(argv), self.env
        return run(line, cwd=self.path, env=env, deadline=deadline, stdin=stdin, on_line=on_line, on_stderr=on_stderr)

    def shell(self, command: str, deadline: Deadline) -> Completed:
        return self.run(["bash", "-c", command], deadline)
