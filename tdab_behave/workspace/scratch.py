"""A run's temporary folders, and the work in them that is done once for all of its trials."""

import fcntl
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tdab_behave.processes.confinement import Confinement, Reach, bubblewrap
from tdab_behave.workspace import secrecy
from tdab_behave.workspace.blindness import is_neutral
from tdab_behave.workspace.environment import neutral_environment
from tdab_behave.workspace.python import make_neutral_python
from tdab_behave.workspace.snapshots import Scanner, remove
from tdab_behave.workspace.store import Entry, Files, Kind, Store, Tree, digest_of, write_atomically


class Scratch:
    """Two neutral folders outside the project: `private` is ours, and agents work in `public`.

    It is made before any trial is forked, and each method may be called from any of the run's processes.
    """

    def __init__(self, project: Path, *, confine: bool = True, secret: Sequence[Path] = ()) -> None:
        """`secret` names folders outside the project that an agent must not read. `create` makes the folders."""
        base = Path(tempfile.gettempdir()).resolve()
        if not is_neutral(str(base)) or base.is_relative_to(project):
            base = Path("/tmp").resolve()
        self.project = project
        self.private, self.public = (base / f"tmp{os.urandom(6).hex()}" for _ in range(2))
        self.shared = self.public / "opt"
        """Read-only to agents: the neutral Python, and what katas' set-up made."""
        self.store = Store(self.private / "objects")
        self.python = self.shared / "python"
        self.environment = neutral_environment(self.python, project)
        program = bubblewrap() if confine else None
        self.confinement = Confinement(program, self.private / "rules") if program else None
        self._captured: dict[Path, Tree] = {}
        self._secret = secret

    def create(self) -> "Scratch":
        for folder in (self.private, self.public):
            folder.mkdir(mode=0o700)
        for folder in (self.store.folder, self.private / "once", self.shared):
            folder.mkdir()
        if self.confinement:
            self.confinement.decree(Reach.READABLE, [self.shared])
            self.hide(self.public.parent, Path("/tmp"), self.project, *filter(os.path.exists, secrecy.of_the_user()))
            self.keep_secret(self.private, self.public, *secrecy.of_the_test(self.project), *self._secret)
        return self

    def hide(self, *places: Path) -> None:
        """Put these out of a confined program's view, unless its profile opens them."""
        if self.confinement:
            real = [Path(os.path.realpath(place)) for place in places]
            tools = [each for place in real for each in secrecy.tools_within(place, self.environment["PATH"])]
            self.confinement.decree(Reach.HIDDEN, real)
            self.confinement.decree(Reach.READABLE, tools)

    def keep_secret(self, *places: Path) -> None:
        """Put these out of view even where a profile opens them, or a folder around them."""
        if self.confinement:
            self.confinement.decree(Reach.SECRET, (Path(os.path.realpath(place)) for place in places))

    def openable(self, places: Iterable[Path]) -> list[Path]:
        """Those that are no part of a secret. Merely naming a hidden test to a program does not put it in view."""
        return [place for place in places if not (self.confinement and self.confinement.keeps_secret(place))]

    def provide_python(self) -> None:
        def make() -> bytes:
            remove(self.python)  # Whoever began it may have been killed.
            make_neutral_python(self.python, self.environment["PATH"])
            return b""

        self.once("python", make)

    def capture(self, folder: Path) -> Files:
        """A folder of the project's, read once a run, so that an edit in mid-run cannot mix two versions."""
        if folder not in self._captured:
            # A kata is read after its start/, which may be a whole repository.
            read = {each.name: self._captured[each] for each in folder.glob("*") if self._captured.get(each)}
            rest = Scanner(folder.resolve(), self.store).scan(leave_out=read.__contains__ if read else None)
            self._captured[folder] = rest | {f"{top}/{path}": tree[path] for top, tree in read.items() for path in tree}
        return Files(self._captured[folder], self.store)

    def capture_file(self, file: Path) -> Entry:
        return Entry(self.store.put(file.read_bytes()), Kind.PROGRAM if os.access(file, os.X_OK) else Kind.FILE)

    def once(self, key: str, make: Callable[[], bytes]) -> bytes:
        """What `make` returns, made by the first process that asks for this key while the others wait."""
        place = self.private / "once" / digest_of(key.encode())
        if not place.exists():
            with locked(place.with_suffix(".lock")):
                if not place.exists():
                    write_atomically(place, make())
        return place.read_bytes()

    def remove(self) -> None:
        remove(self.public)
        remove(self.private)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
