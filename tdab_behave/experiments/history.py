"""The commits between two refs."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tdab_behave.errors import Refusal
from tdab_behave.workspace.git import commit_named, git


class Commit(NamedTuple):
    hash: str
    subject: str
    changed: tuple[str, ...] = ()
    """The files in which it differs from the commit before it in the line."""

    @property
    def short(self) -> str:
        return self.hash[:10]


def top_of(project: Path) -> Path:
    """The folder of the repository that holds the project."""
    return Path(_text(git(project, "rev-parse", "--show-toplevel")).removesuffix("\n")).resolve()


def line_between(top: Path, good: str, bad: str) -> list[Commit]:
    """From GOOD to BAD, both included. It keeps to first parents where it can, so a merged branch is one commit."""
    first, last = commit_named(top, good), commit_named(top, bad)
    if first == last:
        raise Refusal(f'"{good}" and "{bad}" are the same commit.')
    log = git(top, "rev-list", "--ancestry-path", "--parents", f"{first}..{last}")
    parents = {row[0]: row[1:] for row in map(str.split, _text(log).splitlines())}
    if not parents:
        raise Refusal(f'"{bad}" does not descend from "{good}". Give the older commit first.')
    line = [last]
    while line[-1] != first:
        line.append(next(parent for parent in parents[line[-1]] if parent == first or parent in parents))
    line.reverse()
    subjects, changed = _subjects(top, line), _changes(top, line)
    return [Commit(each, subjects[each], tuple(changed[each])) for each in line]


def _subjects(top: Path, line: list[str]) -> dict[str, str]:
    arguments = ("log", "--no-walk", "--no-show-signature", "--encoding=UTF-8", "--format=%H %s", "--stdin")
    rows = _text(git(top, *arguments, stdin="\n".join(line).encode())).split("\n")
    return dict(row.partition(" ")[::2] for row in rows)


def _changes(top: Path, line: list[str]) -> dict[str, list[str]]:
    pairs = "".join(f"{later} {earlier}\n" for earlier, later in pairwise(line))
    changed: dict[str, list[str]] = {each: [] for each in line}
    files: list[str] = []
    # Each commit that changed anything is named, and then its files.
    for word in _text(git(top, "diff-tree", "--stdin", "-r", "-z", "--name-only", stdin=pairs.encode())).split("\0"):
        if word in changed:
            files = changed[word]
        elif word:
            files.append(word)
    return changed


def _text(output: bytes) -> str:
    return output.decode(errors="backslashreplace")
