"""Steps that only change names. One rename often takes several edits, and breaks the code until the last of them."""

from collections.abc import Callable, Container, Iterable, Sequence

from tdab_behave.errors import Unknown
from tdab_behave.evidence.history.steps import Rewrite, Step
from tdab_behave.evidence.history.wording import Renaming, renaming, words


def renamed_by(changes: Iterable[Rewrite]) -> Renaming:
    """The names of files and in files that were changed; empty if anything else was."""
    try:
        # Files that stay come first, so that one that went lines up with the one that came.
        texts = sorted((not (each.before and each.after), each.path, each.before, each.after) for each in changes)
    except Unknown:
        return {}
    before = " ".join(f"{path} {text}" for _, path, text, _ in texts if text)
    after = " ".join(f"{path} {text}" for _, path, _, text in texts if text)
    return renaming(words(before), words(after)) or {}


def renamed_so_far(steps: Sequence[Step], is_source: Callable[[str], bool]) -> list[Renaming]:
    """For each step, the names in source that have been changed by its end."""
    so_far: list[Renaming] = [{}]
    for step in steps:
        swapped = renamed_by(change for change in step.changes if is_source(change.path))
        earlier = so_far[-1]
        so_far.append({old: swapped.get(new, new) for old, new in earlier.items()} | swapped if swapped else earlier)
    return so_far[1:]


def whole_rename(steps: Sequence[Step], step: int, tested: Container[int]) -> range:
    """The steps around this one that make the same rename, with no test run between them; at least the step itself."""
    swaps = renamed_by(steps[step].changes).items()
    first, last = step, step
    while first > 0 and first not in tested and swaps & renamed_by(steps[first - 1].changes).items():
        first -= 1
    while last + 1 < len(steps) and last + 1 not in tested and swaps & renamed_by(steps[last + 1].changes).items():
        last += 1
    return range(first, last + 1)
