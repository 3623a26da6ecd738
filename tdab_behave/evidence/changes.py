"""What differs between two snapshots."""

from dataclasses import dataclass

from tdab_behave.workspace.store import Files, delta

MAX_DIFF_LINES = 20_000


@dataclass(frozen=True)
class Change:
    path: str
    old: Files
    new: Files

    @property
    def verb(self) -> str:
        return "created" if self.path not in self.old else "deleted" if self.path not in self.new else "changed"

    @property
    def before(self) -> str:
        return self.old.get(self.path, "")

    @property
    def after(self) -> str:
        return self.new.get(self.path, "")

    @property
    def added_lines(self) -> list[tuple[int, str]]:
        """Each line that is new in the file, with its number from 1."""
        import difflib

        before, after = self.before.splitlines(), self.after.splitlines()
        if max(len(before), len(after)) > MAX_DIFF_LINES:
            # Aligning is quadratic at worst, so in a huge file a line is new if the old file lacks it.
            old = set(before)
            return [(number, line) for number, line in enumerate(after, 1) if line not in old]
        blocks = difflib.SequenceMatcher(None, before, after).get_opcodes()
        return [(n + 1, after[n]) for tag, _, _, start, end in blocks if tag != "equal" for n in range(start, end)]

    @property
    def diff(self) -> str:
        import difflib

        before, after = self.before.splitlines(), self.after.splitlines()
        if max(len(before), len(after)) > MAX_DIFF_LINES or "\0" in self.before or "\0" in self.after:
            return f"{self.path} was {self.verb}; it is binary or too long to show"
        return "\n".join(difflib.unified_diff(before, after, f"a/{self.path}", f"b/{self.path}", lineterm=""))


def changes_between(old: Files, new: Files) -> list[Change]:
    return [Change(path, old, new) for path in sorted(delta(old.tree, new.tree)) if path in old or path in new]


def without_moves(changes: list[Change]) -> list[Change]:
    """Less the files that were created by moving another, unchanged, since those have no new line."""
    gone = [change.old.tree[change.path] for change in changes if change.verb == "deleted"]
    kept = []
    for change in changes:
        if change.verb == "created" and (entry := change.new.tree[change.path]) in gone:
            gone.remove(entry)
        else:
            kept.append(change)
    return kept
