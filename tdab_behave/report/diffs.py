"""Stored files and their changes, as a page shows them. Size is capped, and what is left out is said."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import msgspec

from tdab_behave.evidence.alignment import Alignment
from tdab_behave.transcripts.events import FileEdit
from tdab_behave.workspace.store import Entry, Store, Tree

MOST_BYTES = 500_000
MOST_LINES = 200
MOST_WIDTH = 400
_CONTEXT = 3


class Line(NamedTuple):
    sign: str
    """`+`, `-`, a space, or `@` for a gap."""
    number: int | str
    text: str


class Diff(NamedTuple):
    path: str
    verb: str
    lines: tuple[Line, ...] = ()
    added: int = 0
    removed: int = 0
    note: str = ""


class Unshown(Exception):
    """Why a file's text cannot be shown."""


class Shelf:
    """A run folder's store. Trials share most of their files, so each is read and compared once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.tree = lru_cache(4)(self._tree)
        self.diff = lru_cache(512)(self._diff)

    def text(self, digest: str) -> str:
        content = self._content(digest, MOST_BYTES)
        if b"\0" in content:
            raise Unshown("It is a binary file.")
        return content.decode(errors="replace")

    def text_or_why_not(self, digest: str) -> str:
        try:
            return self.text(digest)
        except Unshown as why:
            return f"[{why}]"

    def _content(self, digest: str, most: float) -> bytes:
        # A record may come from elsewhere, so its digests are not trusted as paths.
        if not re.fullmatch("[0-9a-f]+", digest) or not self._store.has(digest):
            raise Unshown("Its content is not in the run folder.")
        if os.path.getsize(self._store.path(digest)) > most:
            raise Unshown(f"It is too large to show. It is objects/{digest} in the run folder.")
        return self._store.get(digest)

    def _tree(self, digest: str) -> Tree:
        try:
            return msgspec.json.decode(self._content(digest, float("inf")), type=Tree)
        except msgspec.DecodeError:
            raise Unshown("Its content is damaged.") from None

    def _diff(self, path: str, old: Entry | None, new: Entry | None) -> Diff:
        verb = "created" if old is None else "deleted" if new is None else "changed"
        try:
            before, after = (self.text(entry.digest) if entry and entry.digest else "" for entry in (old, new))
        except Unshown as why:
            return Diff(path, verb, note=str(why))
        if old and new and old.kind is not new.kind:
            verb = f"changed from a {old.kind} to a {new.kind}"
        return between(path, verb, before, after)


def of_edit(edit: FileEdit) -> Diff:
    """From the transcript alone, as for a recording, which has no snapshots."""
    if edit.deleted:
        return between(edit.path, "deleted", edit.before or "", "")
    if edit.content is not None or edit.excerpt:
        verb = "written" if edit.before is None else "changed" if edit.before else "created"
        return between(edit.path, verb, edit.before or "", edit.content or edit.excerpt)
    if edit.new is None:
        return Diff(edit.path, "changed", note="The recording does not say how.")
    diff = between(edit.path, "changed", edit.old or "", edit.new)
    return diff._replace(lines=tuple(each._replace(number="") for each in diff.lines))


def between(path: str, verb: str, before: str, after: str) -> Diff:
    old, new = _split(before), _split(after)
    lines, notes = list(_aligned(old, new)), []
    if old == new and before != after:
        notes.append("Only its line endings differ.")
    if len(lines) > MOST_LINES:
        notes.append(f"{len(lines) - MOST_LINES:,} more lines are left out.")
    added, removed = (sum(each.sign == sign for each in lines) for sign in "+-")
    shown = (each._replace(text=_narrowed(each.text)) for each in lines[:MOST_LINES])
    return Diff(path, verb, tuple(shown), added, removed, " ".join(notes))


def _split(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _narrowed(text: str) -> str:
    return text if len(text) <= MOST_WIDTH else f"{text[:MOST_WIDTH]} [… {len(text) - MOST_WIDTH:,} more characters]"


def _aligned(old: list[str], new: list[str]) -> Iterator[Line]:
    for later, group in enumerate(Alignment(old, new).get_grouped_opcodes(_CONTEXT)):
        if later:
            yield Line("@", "", "")
        for tag, old_start, old_end, start, end in group:
            if tag != "equal":
                yield from (Line("-", at + 1, old[at]) for at in range(old_start, old_end))
            yield from (Line(" " if tag == "equal" else "+", at + 1, new[at]) for at in range(start, end))
