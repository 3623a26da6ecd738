"""Following each test from one snapshot to the next, through renames and moves."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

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


def trace(inventories: Sequence[list[Declared]], by_agent: Sequence[bool], renamed: Sequence[Renaming]) -> list[Roll]:
    """A roll for each snapshot. `renamed` gives, for each step, the names in source that have been changed by then."""
    rolls = [{declared: Test(declared) for declared in inventories[0]}]
    gone: list[Test] = []
    for step, inventory in enumerate(inventories[1:]):
        present = list(dict.fromkeys(rolls[-1].values()))
        roll = {declared: rolls[-1][declared] for declared in inventory if declared in rolls[-1]}
        for pool in (present, gone) if len(roll) < len(inventory) else ():
            for likeness in _likenesses(renamed[step]):
                _pair(inventory, pool, likeness, roll)
        for declared in (each for each in inventory if each not in roll):
            moving = _original(declared, rolls[-1], inventories[step + 2 :])
            roll[declared] = moving or Test(declared, step if by_agent[step] else None)
        for declared, test in roll.items():
            test.declared = declared
        staying = set(roll.values())
        left = [test for test in present if test not in staying]
        _link_rewrite(left, [test for test in roll.values() if test.added == step])
        gone = left + [test for test in gone if test not in staying]
        rolls.append(roll)
    return rolls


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


def _original(copy: Declared, roll: Roll, later: Sequence[list[Declared]]) -> Test | None:
    """A move may take two actions: one writes the copy, and a later one removes the original."""
    for declared, test in roll.items():
        if copy.body and declared.body == copy.body:
            twins = ([each.key for each in inventory if each.body == copy.body] for inventory in later)
            if [copy.key] in twins:
                return test
    return None


def _link_rewrite(left: list[Test], added: list[Test]) -> None:
    if len(left) == len(added) == 1 and left[0].added is not None and left[0].declared.path == added[0].declared.path:
        left[0].successor = added[0]
