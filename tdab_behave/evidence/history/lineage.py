"""Following each test from one snapshot to the next, through renames and moves."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from tdab_behave.evidence.history.declared import Declared
from tdab_behave.evidence.history.wording import Renaming, Words, words


@dataclass(eq=False)
class Test:
    """One test, whatever it is called and wherever it lives."""

    declared: Declared
    """As it was last seen."""
    added: int | None = None
    """The step in which the agent added it; None if it is not new."""
    successor: "Test | None" = None
    """The test that the agent wrote in its place, if it was the agent's own."""

    def __str__(self) -> str:
        return str(self.declared)


Roll = dict[Declared, Test]
"""The tests of one snapshot."""


Inventory = dict[str, tuple[Declared, ...]]
"""The tests of some files, by the file's path."""


class Lineage:
    """The roll of each snapshot. It is kept file by file, so that a step costs only as much as the files it changed."""

    def __init__(self, inventories: Sequence[Inventory], by_agent: Sequence[bool], renamed: Sequence[Renaming]) -> None:
        """From the files at the start and those that each step changed, and the names in source changed by then."""
        self.tests: dict[Test, set[str]] = {}
        """In the order in which they came, each with the files that ever held it."""
        self._inventories = inventories
        self._files: dict[str, list[tuple[int, Roll]]] = {}
        self._standing: dict[Test, list[Declared]] = {}
        self._by_body: dict[Words | None, Roll] = {}
        self._gone: list[Test] = []
        self._enter(0, {}, {declared: Test(declared) for tests in inventories[0].values() for declared in tests})
        for step, inventory in enumerate(inventories[1:]):
            if inventory:
                self._follow(step, by_agent[step], renamed[step])

    @property
    def paths(self) -> list[str]:
        return list(self._files)

    def roll(self, at: int, paths: Iterable[str] | None = None) -> Roll:
        """The tests of a snapshot, or of some of its files."""
        roll: Roll = {}
        for path in self._files if paths is None else paths:
            versions = self._files.get(path, [])
            if made := bisect_right(versions, at, key=itemgetter(0)):
                roll |= versions[made - 1][1]
        return roll

    def has(self, test: Test, at: int) -> bool:
        return test in self.roll(at, self.tests.get(test, ())).values()

    def _follow(self, step: int, by_agent: bool, renamed: Renaming) -> None:
        changed = self._inventories[step + 1]
        before, inventory = self.roll(step, changed), [declared for tests in changed.values() for declared in tests]
        present = [test for test in dict.fromkeys(before.values()) if before.keys() >= set(self._standing[test])]
        roll = {declared: before[declared] for declared in inventory if declared in before}
        for pool in (present, self._gone) if len(roll) < len(inventory) else ():
            for likeness in _likenesses(renamed):
                _pair(inventory, pool, likeness, roll)
        for declared in (each for each in inventory if each not in roll):
            roll[declared] = self._original(declared, step + 1) or Test(declared, step if by_agent else None)
        self._enter(step + 1, before, roll)
        left = [test for test in present if not self._standing[test]]
        _link_rewrite(left, [test for test in roll.values() if test.added == step])
        self._gone = left + [test for test in self._gone if not self._standing[test]]

    def _enter(self, at: int, before: Roll, roll: Roll) -> None:
        for path, tests in self._inventories[at].items():
            self._files.setdefault(path, []).append((at, {declared: roll[declared] for declared in tests}))
        for declared, test in before.items():
            self._standing[test].remove(declared)
            del self._by_body[declared.body][declared]
        for declared, test in roll.items():
            self._standing.setdefault(test, []).append(declared)
            self._by_body.setdefault(declared.body, {})[declared] = test
            self.tests.setdefault(test, set()).add(declared.path)
        for test in (*before.values(), *roll.values()):
            test.declared = (self._standing[test] or [test.declared])[-1]

    def _original(self, copy: Declared, at: int) -> Test | None:
        """A move may take two actions: one writes the copy, and a later one removes the original."""
        if not (copy.body and (originals := self._by_body.get(copy.body))):
            return None
        twins = list(originals)
        for later, changed in enumerate(self._inventories[at:]):
            if changed:
                twins = [each for each in twins if each.path not in changed]
                twins += (each for tests in changed.values() for each in tests if each.body == copy.body)
                if later and [each.key for each in twins] == [copy.key]:
                    return next(iter(originals.values()))
        return None


def _likenesses(renamed: Renaming) -> list[Callable[[Declared], Hashable | None]]:
    """Ways in which two declarations are the same test, the surest first."""

    def today(names: Words) -> Words:
        return tuple(renamed.get(name, name) for name in names)

    def body(test: Declared) -> Hashable | None:
        return today(test.body) if test.body else None

    return [
        lambda test: (test.key, body(test)),
        lambda test: (test.name, body(test)) if test.body else None,
        body,
        lambda test: test.key,
        lambda test: None if test.body else today(words(test.name)),
    ]


def _pair(inventory: list[Declared], pool: list[Test], likeness: Callable[[Declared], Hashable], roll: Roll) -> None:
    taken = set(roll.values())
    free: dict[Hashable, list[Test]] = {}
    for test in pool:
        if test not in taken:
            free.setdefault(likeness(test.declared), []).append(test)
    for declared in inventory:
        if declared not in roll and (mark := likeness(declared)) is not None and free.get(mark):
            roll[declared] = free[mark].pop(0)


def _link_rewrite(left: list[Test], added: list[Test]) -> None:
    if len(left) == len(added) == 1 and left[0].added is not None and left[0].declared.path == added[0].declared.path:
        left[0].successor = added[0]
