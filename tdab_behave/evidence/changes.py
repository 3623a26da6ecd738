"""What differs between two snapshots."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from posixpath import basename

from tdab_behave.workspace.store import Files, delta

_MOST_COMPARED = 100


@dataclass(frozen=True)
class Change:
    path: str
    old: Files
    new: Files
    moved_from: str | None = None

    @property
    def verb(self) -> str:
        return "created" if self.path not in self.old else "deleted" if self.path not in self.new else "changed"

    @property
    def before(self) -> str:
        return self.old.get(self.moved_from or self.path, "")

    @property
    def after(self) -> str:
        return self.new.get(self.path, "")

    @property
    def added_lines(self) -> list[tuple[int, str]]:
        """Each line that is new in the file, with its number from 1."""
        from tdab_behave.evidence.alignment import Alignment

        lines = Alignment(self.before.splitlines(), after := self.after.splitlines())
        blocks = lines.get_opcodes()
        return [(n + 1, after[n]) for tag, _, _, start, end in blocks if tag != "equal" for n in range(start, end)]

    @cached_property
    def diff(self) -> str:
        """In the unified format."""
        from tdab_behave.evidence.alignment import Alignment

        if "\0" in self.before or "\0" in self.after:
            return f"{self.path} was {self.verb}; it is binary"
        before, after = self.before.splitlines(), self.after.splitlines()
        lines = []
        for hunk in Alignment(before, after).get_grouped_opcodes():
            lines.append(f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@")
            for tag, old_start, old_end, start, end in hunk:
                lines += [f"-{line}" for line in before[old_start:old_end] if tag != "equal"]
                lines += [f"{' ' if tag == 'equal' else '+'}{line}" for line in after[start:end]]
        return "\n".join([f"--- a/{self.path}", f"+++ b/{self.path}", *lines]) if lines else ""


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def changes_between(old: Files, new: Files) -> list[Change]:
    return [Change(path, old, new) for path in sorted(delta(old.tree, new.tree)) if path in old or path in new]


def without_moves(changes: list[Change]) -> list[Change]:
    """A file that was only moved is left out. One that was moved and edited is held against what it was."""
    gone = {change.path: change for change in changes if change.verb == "deleted"}
    by_content, by_name = defaultdict(list), defaultdict(list)
    for path, change in gone.items():
        by_content[change.old.tree[path].digest].append(path)
        by_name[basename(path)].append(path)
    kept = []
    for change in changes:
        if change.verb == "created" and (same := by_content.get(change.new.tree[change.path].digest)):
            del gone[same.pop()]
        else:
            kept.append(change)

    lines_of = cache(lambda path: _lines(gone[path].before))
    for at, change in enumerate(kept):
        if gone and change.verb == "created":
            lines, namesakes = _lines(change.after), by_name[basename(change.path)][:_MOST_COMPARED]
            likely = gone if len(gone) <= _MOST_COMPARED else filter(gone.__contains__, namesakes)
            shared, source = max(((len(lines & lines_of(path)), path) for path in likely), default=(0, ""))
            if shared and 2 * shared > len(lines_of(source)):
                kept[at] = replace(change, moved_from=gone.pop(source).path)
    return kept


def _lines(text: str) -> set[str]:
    return set(filter(str.strip, text.splitlines()))
