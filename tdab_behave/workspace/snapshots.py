"""Keeping a folder and a tree in step: a stat cache over the content store."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from tdab_behave.errors import Overrun
from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.store import Entry, Kind, Store, Tree

CACHES = frozenset({
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".venv", ".coverage",
    "node_modules", ".nyc_output", ".gradle", ".DS_Store", ".idea",
})  # fmt: skip
CACHE_SUFFIXES = (".pyc", ".egg-info", ".swp", ".swo", ".swx", "___jb_tmp___", "___jb_old___")
MAX_FILES = 200_000
MAX_FILE_BYTES = 100_000_000
MAX_NEW_BYTES = 2_000_000_000
MAX_DEPTH = 100

# File times move in ticks, so a file that changed this recently could change again and keep its stamp.
_TICK_NS = 20_000_000

Stamp = tuple[int, int, int, int]
StatCache = dict[str, tuple[Stamp, Entry]]


def is_cache(name: str) -> bool:
    return name in CACHES or name.endswith(CACHE_SUFFIXES)


def _stamp(status: os.stat_result) -> Stamp:
    return (status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)


class Scanner:
    """Reads a folder into trees, and lays trees over it. It never follows a link.

    Caches, virtual environments, `.git` and ignored paths are no part of a tree; `passed_over` lists those last met.
    """

    def __init__(
        self, folder: Path, store: Store, ignore: Collection[str] = (), known: StatCache | None = None
    ) -> None:
        self.folder = folder
        self.known = known or {}
        self.passed_over: list[str] = []
        self._store = store
        self._ignored = Globs(ignore) if ignore else None

    def scan(self, leave_out: Callable[[str], bool] | None = None) -> Tree:
        """The folder's content now. Raises Overrun past the limits of size, count and nesting."""
        tree: Tree = {}
        self.passed_over = []
        self._new_bytes = 0
        settled = time.time_ns() - _TICK_NS
        pending = [] if self.folder.is_symlink() else [(str(self.folder), "")]
        while pending:
            folder, prefix = pending.pop()
            items = _listed(folder)
            if not items and prefix:
                tree[prefix[:-1]] = Entry("", Kind.FOLDER)
            elif prefix and any(item.name == "pyvenv.cfg" for item in items):
                self.passed_over.append(prefix[:-1])
                continue
            for item in items:
                name = item.name
                # JSON cannot hold a name that is not UTF-8, so its odd bytes are spelt out.
                path = prefix + (name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace"))
                if name == ".git" or (leave_out and leave_out(path)):
                    continue
                if is_cache(name) or (self._ignored and path in self._ignored):
                    self.passed_over.append(path)
                elif item.is_dir(follow_symlinks=False):
                    if path.count("/") >= MAX_DEPTH:
                        raise Overrun(f"folders are nested past the limit of {MAX_DEPTH}, in {path[:80]}")
                    pending.append((item.path, path + "/"))
                else:
                    with suppress(FileNotFoundError):
                        tree[path] = self._entry(path, item, settled)
            if len(tree) + len(pending) > MAX_FILES:
                raise Overrun(f"there are more files than the limit of {MAX_FILES:,}")
        return tree

    def _entry(self, path: str, item: os.DirEntry[str], settled: int) -> Entry:
        status = item.stat(follow_symlinks=False)
        stamp = _stamp(status)
        if (known := self.known.get(path)) and known[0] == stamp:
            return known[1]
        entry = self._read(path, item.path, status)
        if status.st_ctime_ns < settled:
            self.known[path] = (stamp, entry)
        return entry

    def _read(self, path: str, place: str, status: os.stat_result) -> Entry:
        if stat.S_ISLNK(status.st_mode):
            return Entry(self._store.put(os.fsencode(os.readlink(place))), Kind.LINK)
        if not stat.S_ISREG(status.st_mode):
            return Entry("", Kind.SPECIAL)
        self._new_bytes += status.st_size
        if status.st_size > MAX_FILE_BYTES:
            raise Overrun(f"{path} is larger than the file size limit of {MAX_FILE_BYTES // 10**6} MB")
        if self._new_bytes > MAX_NEW_BYTES:
            raise Overrun(f"the files are larger than the limit of {MAX_NEW_BYTES // 10**9} GB in all")
        try:
            descriptor = os.open(place, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except PermissionError:
            return Entry("", Kind.SPECIAL)
        try:
            content = os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
        return Entry(self._store.put(content), Kind.PROGRAM if status.st_mode & stat.S_IXUSR else Kind.FILE)

    def lay(self, tree: Tree) -> None:
        """Write the tree over the folder, replacing whatever stands in its way."""
        if self.folder.is_symlink():
            self.folder.unlink()
            self.folder.mkdir()
        made = {""}
        root = f"{self.folder}/"
        written: StatCache = {}
        for path, entry in tree.items():
            parent = path if entry.kind is Kind.FOLDER else path.rpartition("/")[0]
            if parent not in made:
                self._make_folder(parent, made)
            if entry.kind is Kind.LINK:
                remove(root + path)
                os.symlink(self._store.get(entry.digest), root + path)
            elif entry.kind in (Kind.FILE, Kind.PROGRAM):
                written[path] = (self._write(root + path, entry), entry)
        settled = time.time_ns() - _TICK_NS
        self.known |= {path: known for path, known in written.items() if known[0][0] < settled}

    def restore(self, tree: Tree) -> None:
        """Make the folder hold this tree and nothing else, but for what a scan passes over."""
        if not self.folder.is_dir():
            remove(self.folder)
            self.folder.mkdir(parents=True)
        present = self.scan()
        for path in present.keys() - tree.keys():
            remove(self.folder / path)
            with suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    (self.folder / parent).rmdir()
        self.lay({path: entry for path, entry in tree.items() if present.get(path) != entry or not entry.digest})

    def _make_folder(self, path: str, made: set[str]) -> None:
        if (parent := path.rpartition("/")[0]) not in made:
            self._make_folder(parent, made)
        place = f"{self.folder}/{path}"
        try:
            os.mkdir(place)
        except FileExistsError:
            if not stat.S_ISDIR(os.lstat(place).st_mode):
                os.unlink(place)
                os.mkdir(place)
        made.add(path)

    def _write(self, place: str, entry: Entry) -> Stamp:
        flags, mode = os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755 if entry.kind is Kind.PROGRAM else 0o644
        try:
            descriptor = os.open(place, flags, mode)
        except FileExistsError:
            remove(place)
            descriptor = os.open(place, flags, mode)
        try:
            unwritten = memoryview(self._store.get(entry.digest))
            while unwritten:
                unwritten = unwritten[os.write(descriptor, unwritten) :]
            return _stamp(os.fstat(descriptor))
        finally:
            os.close(descriptor)


def _listed(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as items:
            return list(items)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def remove(place: Path | str) -> None:
    """Remove a file, link or folder, also one that is read-only or nested past Python's own reach."""
    if not os.path.isdir(place) or os.path.islink(place):
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(place)
        return
    try:
        shutil.rmtree(place)
    except (OSError, RecursionError):
        import subprocess

        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, os.fspath(place)], capture_output=True, check=False)
