"""Lining up two versions of a text, however long."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

_MOST_PAIRS = 200 * 200


class Alignment(SequenceMatcher[str]):
    """difflib is cubic at worst, and in a long text it reports the commonest lines as changed where they are not.

    So it gets only short stretches. A long one is first split at lines that both versions have equally often.
    """

    def __init__(self, old: list[str], new: list[str]) -> None:
        self.old, self.new, self.opcodes = old, new, None

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for a, b, size in sorted(self._matches()):
            if blocks and (last := blocks[-1]).a + last.size == a and last.b + last.size == b:
                blocks[-1] = Match(last.a, last.b, last.size + size)
            elif size:
                blocks.append(Match(a, b, size))
        return [*blocks, Match(len(self.old), len(self.new), 0)]

    def _matches(self) -> Iterator[tuple[int, int, int]]:
        stretches = [(0, 0, self.old, self.new)]
        while stretches:
            a, b, old, new = stretches.pop()
            if not (old and new):
                continue
            if len(old) * len(new) <= _MOST_PAIRS:
                blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
                yield from ((a + each.a, b + each.b, each.size) for each in blocks)
                continue
            head = _agreeing(old, new)
            tail = _agreeing(old[head:][::-1], new[head:][::-1])
            if head or tail:
                yield from ((a, b, head), (a + len(old) - tail, b + len(new) - tail, tail))
                stretches.append((a + head, b + head, old[head : len(old) - tail], new[head : len(new) - tail]))
            elif anchors := _anchors(old, new):
                yield from ((a + i, b + j, 1) for i, j in anchors)
                for (i, j), (k, m) in zip([(-1, -1), *anchors], [*anchors, (len(old), len(new))], strict=True):
                    stretches.append((a + i + 1, b + j + 1, old[i + 1 : k], new[j + 1 : m]))


def _agreeing(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run in order of the lines that are surest to be the same: the first with the first, and so on."""
    was, now = Counter(old), Counter(new)
    shared = was.keys() & now.keys()
    even = {line for line in shared if was[line] == now[line]}
    chosen = {line for line in even if was[line] == 1} or even or shared
    places = defaultdict(list)
    for j in reversed(range(len(new))):
        if new[j] in chosen:
            places[new[j]].append(j)
    ends: list[int] = []
    pairs = []
    for i, line in enumerate(old):
        if places.get(line):
            length = bisect_left(ends, j := places[line].pop())
            ends[length : length + 1] = [j]
            pairs.append((length, i, j))
    run: list[tuple[int, int]] = []
    for length, i, j in reversed(pairs):
        if length == len(ends) - 1 - len(run):
            run.append((i, j))
    return run[::-1]
