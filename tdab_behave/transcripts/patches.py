"""The `*** Begin Patch` format, in which Codex edits files."""

import re

from tdab_behave.transcripts.events import FileEdit

_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?", re.MULTILINE)


def edits_in_patch(patch: str) -> tuple[FileEdit, ...]:
    """One edit for each hunk. A patch that is cut short gives little more than its paths."""
    edits: list[FileEdit] = []
    parts = _HEADER.split(patch)
    for action, path, moved_to, body in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        path = path.strip()
        if action == "Delete" or moved_to:
            edits.append(FileEdit(path, deleted=True))
            edits += [FileEdit(moved_to.strip())] if moved_to else []
        elif "*** End Patch" not in patch:
            edits.append(FileEdit(path, before="", excerpt=_side(body, "+")) if action == "Add" else FileEdit(path))
        elif action == "Add":
            edits.append(FileEdit(path, content=_side(body, "+"), before=""))
        else:
            hunks = filter(str.strip, re.split(r"(?m)^@@.*\n", body))
            edits += [FileEdit(path, old=_side(hunk, " -") or None, new=_side(hunk, " +")) for hunk in hunks]
    return tuple(edits)


def _side(hunk: str, marks: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.removesuffix("\n").split("\n") if line[:1] in marks)
