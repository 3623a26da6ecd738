"""Files by content: a store of blobs, and trees that name them."""

import hashlib
import os
import threading
from collections.abc import Iterator, Mapping
from enum import StrEnum
from pathlib import Path

import msgspec

from tdab_behave.workspace.globs import Globs


class Kind(StrEnum):
    FILE = "file"
    PROGRAM = "program"
    LINK = "link"
    """Its content is its target, which is never followed."""
    FOLDER = "folder"
    """An empty one; any other folder is implied by what it holds."""
    SPECIAL = "special"
    """A FIFO, socket, device or unreadable file. It has no content."""


class Entry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    digest: str
    kind: Kind = Kind.FILE


Tree = dict[str, Entry]
"""A folder's content, by path relative to it."""
Delta = dict[str, Entry | None]
"""What turns one tree into another; None deletes."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def tree_digest(tree: Tree) -> str:
    return digest_of(encoded(tree))


def encoded(tree: Tree) -> bytes:
    return msgspec.json.encode(tree, order="sorted")


def delta(before: Tree, after: Tree) -> Delta:
    changed: Delta = {path: entry for path, entry in after.items() if before.get(path) != entry}
    return changed | dict.fromkeys(before.keys() - after.keys())


def applied(tree: Tree, change: Delta) -> Tree:
    if not change:
        return tree
    result = dict(tree)
    for path, entry in change.items():
        if entry is None:
            result.pop(path, None)
        else:
            result[path] = entry
    return result


def write_atomically(path: Path | str, content: bytes | Iterator[bytes]) -> None:
    """A reader sees the whole file or none of it, whenever the writer is killed."""
    partial = f"{path}.{os.getpid()}-{threading.get_ident()}.partial"
    try:
        with open(partial, "wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        os.replace(partial, path)
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise


class Store:
    """A folder of blobs named by digest. Any number of processes may use it at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, digest: str) -> str:
        return f"{self.folder}/{digest}"

    def has(self, digest: str) -> bool:
        return os.path.exists(self.path(digest))

    def put(self, content: bytes) -> str:
        digest = digest_of(content)
        if not self.has(digest):
            write_atomically(self.path(digest), content)
        return digest

    def get(self, digest: str) -> bytes:
        with open(self.path(digest), "rb") as file:
            return file.read()

    def put_tree(self, tree: Tree) -> str:
        return self.put(encoded(tree))

    def get_tree(self, digest: str) -> Tree:
        return msgspec.json.decode(self.get(digest), type=Tree)


class Files(Mapping[str, str]):
    """A tree with its content: the text of each file, by path. Folders are not listed, and links are not followed."""

    def __init__(self, tree: Tree, store: Store) -> None:
        self.tree = tree
        self.store = store

    def __getitem__(self, path: str) -> str:
        return self.content(path).decode("utf-8-sig", errors="replace")

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and path in self.tree and self.tree[path].kind is not Kind.FOLDER

    def __iter__(self) -> Iterator[str]:
        return (path for path, entry in self.tree.items() if entry.kind is not Kind.FOLDER)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def content(self, path: str) -> bytes:
        if path not in self:
            raise KeyError(path)
        entry = self.tree[path]
        return self.store.get(entry.digest) if entry.digest else b""

    def matching(self, globs: Globs) -> list[str]:
        return sorted(path for path in self if path in globs)

    def with_texts(self, texts: Mapping[str, str]) -> "Files":
        written = {path: Entry(self.store.put(text.encode())) for path, text in texts.items()}
        return Files(self.tree | written, self.store)
