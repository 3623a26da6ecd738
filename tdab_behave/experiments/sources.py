"""Guidance other than the working tree's: another folder, a commit, or one file rewritten. The project is only read."""

import os
import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from posixpath import dirname, normpath

from tdab_behave.errors import Refusal
from tdab_behave.workspace.git import listing_at, stored
from tdab_behave.workspace.guidance import Source, existing
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.store import Entry, Files, Kind, Tree


class Swapped(Source):
    """One folder stands in for the one that a step names. It may be empty, to compare with no guidance at all."""

    def __init__(self, scratch: Scratch, named: str | None, folder: Path) -> None:
        super().__init__(scratch)
        self._named, self._folder = named, folder

    def named(self, folder: str | None) -> Path:
        return self._folder if folder == self._named else super().named(folder)

    def plugin(self, folder: str) -> Path:
        return self._folder if folder == self._named else super().plugin(folder)

    def read(self, folder: str | None) -> Files:
        return self.of_folder(self._folder) if folder == self._named else super().read(folder)


class Rewritten(Source):
    """One file has other content, under whichever name or link a step reaches it."""

    def __init__(self, scratch: Scratch, file: Path, content: bytes) -> None:
        super().__init__(scratch)
        self._file, self._digest = file.resolve(), scratch.store.put(content)
        self._plugins: dict[str, Path] = {}

    def plugin(self, folder: str) -> Path:
        if folder not in self._plugins:
            place = super().plugin(folder)
            self._plugins[folder] = copy = Path(tempfile.mkdtemp(dir=self.scratch.private)) / place.name
            copy.mkdir()
            Scanner(copy, self.scratch.store).lay(self.files(folder).tree)
        return self._plugins[folder]

    def read(self, folder: str | None) -> Files:
        files, place = super().read(folder), self.named(folder)
        same = (path for path in files if (place / path).resolve() == self._file)
        return Files(files.tree | {path: Entry(self._digest, files.tree[path].kind) for path in same}, files.store)


class AtCommit(Source):
    """As a commit has it. Only the files that steps ask for are taken out of git, into a temporary folder."""

    def __init__(self, scratch: Scratch, top: Path, commit: str) -> None:
        """`top` is the repository's own folder, at or above the project's."""
        super().__init__(scratch)
        self._top, self._commit = top, commit
        self._copy = Path(tempfile.mkdtemp(dir=scratch.private))
        self.root = self._copy / scratch.project.resolve().relative_to(top)
        self.root.mkdir(parents=True, exist_ok=True)
        self._absent: set[str] = set()
        self._files: set[str] = set()
        self._folders: set[str] = set()
        """What has been asked for. A folder ends in a slash, and each path's parents are among the files, as links."""
        self._laid: set[str] = set()

    def rests_on(self, paths: Iterable[str]) -> bool:
        """Whether a change to one of these files of the repository could change what has been read so far."""
        return bool(self._asked_for(paths))

    def absences(self, ref: str) -> list[str]:
        """A note on each guidance that a step names and the commit lacks."""
        return [f"At {ref}, {name} is missing, which counts as no guidance." for name in sorted(self._absent)]

    def plugin(self, folder: str) -> Path:
        if self._inside(folder) is None:
            return existing(self.scratch.project, folder, "plugin")
        self.fetch([folder])
        if not (place := self._place(folder)).is_dir():
            raise Refusal(f'the commit has no plugin "{folder}".')
        return place

    def read(self, folder: str | None) -> Files:
        if folder is not None and self._inside(folder) is None:
            return Source(self.scratch).read(folder)
        if folder is None:
            files = self.of_project()
        else:
            self.fetch([folder])
            place = self._place(folder)
            files = self.of_folder(place) if place.is_dir() else Files({}, self.scratch.store)
        self._absent |= set() if files else {folder or "the project's guidance"}
        return files

    def fetch(self, paths: Iterable[str], *, folders: bool = True) -> None:
        wanted = {inside for path in paths if (inside := self._inside(path)) is not None}
        while wanted:
            self._files |= wanted | {str(parent) for each in wanted for parent in Path(each).parents}
            self._folders |= {f"{each}/".removeprefix("./") for each in wanted if folders}
            new = {path: self._listing[path] for path in self._asked_for(self._listing) if path not in self._laid}
            self._laid |= new.keys()
            wanted, folders = self._lay(stored(self._top, new, self.scratch.store)) if new else set(), True

    def _asked_for(self, paths: Iterable[str]) -> list[str]:
        folders = tuple(self._folders)
        return [path for path in paths if path in self._files or path.startswith(folders)]

    @cached_property
    def _listing(self) -> Tree:
        return listing_at(self._top, self._commit)

    def _inside(self, path: str) -> str | None:
        """A path of the project's, from the top of the repository. None if it lies outside, where no commit has it."""
        place = Path(os.path.normpath(self.scratch.project.resolve() / path))
        return place.relative_to(self._top).as_posix() if place.is_relative_to(self._top) else None

    def _place(self, folder: str) -> Path:
        return Path(os.path.realpath(self._copy / str(self._inside(folder))))

    def _lay(self, tree: Tree) -> set[str]:
        """Gives the paths in the repository to which its links lead."""
        store, targets = self.scratch.store, set()
        for path, entry in tree.items():
            if entry.kind is Kind.LINK:
                target = Path(normpath(self._top / dirname(path) / os.fsdecode(store.get(entry.digest))))
                if target.is_relative_to(self._top):
                    targets.add(inside := target.relative_to(self._top).as_posix())
                    target = self._copy / inside
                tree[path] = Entry(store.put(os.fsencode(target)), Kind.LINK)
        Scanner(self._copy, store).lay(tree)
        return targets
