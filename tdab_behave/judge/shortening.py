"""Fitting exhibits into the judge's context, by a rule that can be stated."""

from bisect import bisect_right
from dataclasses import replace

from tdab_behave.judge.exhibits import Exhibit

LEAST_BYTES = 300
"""An exhibit is cut no shorter than this. Past that point, whole exhibits go."""
_MARK_BYTES = 40


def size(exhibit: Exhibit) -> int:
    """In bytes, which follow tokens more closely than characters do, with the blank line after it."""
    return len(exhibit.text.encode()) + 2


def shortened(exhibits: list[Exhibit], room: int) -> tuple[list[Exhibit], str | None]:
    """Exhibits that fit in `room` bytes, and the rule that was applied, if one was."""
    whole = sum(map(size, exhibits))
    if whole <= room:
        return exhibits, None
    kept, dropped = _ends(exhibits, room)
    sizes = [size(each) for each in kept]
    limits = range(LEAST_BYTES, max(room, LEAST_BYTES) + 1)
    limit = limits[max(0, bisect_right(limits, room, key=lambda cap: sum(min(each, cap) for each in sizes)) - 1)]
    rules = []
    if cut := sum(each > limit for each in sizes):
        rules.append(f"each item longer than {limit} bytes ({cut} of them) keeps only its start and its end")
    if dropped:
        rules.append(f"{dropped} of the {len(exhibits)} items, from the middle, are left out")
    note = f"The evidence was shortened from {whole} bytes to fit the judge's context: {'; '.join(rules)}."
    return [_cut(each, limit) for each in kept], note


def _ends(exhibits: list[Exhibit], room: int) -> tuple[list[Exhibit], int]:
    """As many of the first and last as would fit at their shortest, and how many others there are."""
    least = [min(size(each), LEAST_BYTES) for each in exhibits]
    if sum(least) <= room:
        return exhibits, 0
    head, tail, left = 0, len(exhibits), room - _MARK_BYTES
    while True:
        from_head = head <= len(exhibits) - tail
        left -= least[head if from_head else tail - 1]
        if left < 0:
            gap = Exhibit("a gap", f"[… {tail - head} items left out …]")
            return [*exhibits[:head], gap, *exhibits[tail:]], tail - head
        head, tail = (head + 1, tail) if from_head else (head, tail - 1)


def _cut(exhibit: Exhibit, limit: int) -> Exhibit:
    if size(exhibit) <= limit:
        return exhibit
    content, half = exhibit.text.encode(), (limit - _MARK_BYTES) // 2
    start, end = (part.decode(errors="ignore") for part in (content[:half], content[-half:]))
    return replace(exhibit, text=f"{start}\n[… {len(content) - 2 * half} bytes left out …]\n{end}")
