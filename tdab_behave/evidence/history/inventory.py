"""Which tests existed after each step."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from operator import or_

from tdab_behave.errors import Unknown
from tdab_behave.evidence.history.declared import Declared, Naming, declared_in, is_readable
from tdab_behave.evidence.history.fates import Finder
from tdab_behave.evidence.history.lineage import Inventory
from tdab_behave.evidence.history.steps import Rewrite, Step
from tdab_behave.evidence.suite.results import CaseResult, Results, State

_CONFIGURATION = ("pyproject.toml", "pytest.ini", ".pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")


def naming_in(*snapshots: Mapping[str, str]) -> Naming:
    return Naming.with_options("\n".join(files.get(path, "") for files in snapshots for path in _CONFIGURATION))


def written(steps: Sequence[Step], is_test: Callable[[str], bool], naming: Naming) -> Iterator[Inventory]:
    """The tests in the files that some step changed: all at the start, and then those that each step changed."""
    by_file: Inventory = {}
    for change in (change for step in steps for change in step.changes if is_test(change.path)):
        if change.path not in by_file:
            by_file[change.path] = ()
            with suppress(Unknown):
                by_file[change.path] = declared_in(change.path, change.before, naming)
    yield dict(by_file)
    for step in steps:
        for change in (change for change in step.changes if is_test(change.path)):
            with suppress(Unknown):
                now = declared_in(change.path, change.after, naming)
                by_file[change.path] = now if all(each.body for each in now) else _kept(by_file[change.path], now)
        yield {change.path: by_file[change.path] for change in step.changes if is_test(change.path)}


def _kept(before: tuple[Declared, ...], broken: tuple[Declared, ...]) -> tuple[Declared, ...]:
    """A file that no longer parses is taken to hold the tests that it had, and any others that can be made out."""
    return tuple(({each.key: each for each in broken} | {each.key: each for each in before}).values())


def tests_in(*inventories: Inventory) -> list[Declared]:
    return list(dict.fromkeys(declared for each in inventories for tests in each.values() for declared in tests))


def with_reported(
    inventories: Sequence[Inventory],
    untouched: Iterable[Declared],
    results: Sequence[Results],
    changes: Sequence[Sequence[Rewrite]],
) -> list[Inventory]:
    """Add the tests that only the runner knows: generated ones, and those in a language that we cannot read.

    While its file does not load, a test is still there, and is there already from the change to tests that wrote it.
    """
    reported: list[list[Declared]] = []
    read = list(accumulate(inventories, or_))
    for inventory, found in zip(read, results, strict=True):
        stopped = [each for each in (reported[-1] if reported else ()) if _is_stopped(each, found)]
        reported.append([*dict.fromkeys([*stopped, *undeclared(found, Finder([*untouched, *tests_in(inventory)]))])])
    for at in reversed(range(len(changes))):
        earlier = (
            each for each in reported[at + 1] if _is_stopped(each, results[at]) and not _wrote(changes[at], each)
        )
        reported[at] = [*dict.fromkeys([*reported[at], *earlier])]
    emptied: Inventory = {each.path: () for more in reported for each in more}
    whole = [emptied | inventory for inventory in read]
    for inventory, more in zip(whole, reported, strict=True):
        for each in more:
            inventory[each.path] += (each,)
    return whole


def undeclared(results: Results, finder: Finder) -> list[Declared]:
    """A skipped case that a readable file does not declare is only a name, as from `test.todo`."""
    cases = (case for case in results.cases if not (case.state is State.SKIPPED and is_readable(case.file)))
    return [as_reported(case) for case in cases if not finder.behind(case)]


def _is_stopped(test: Declared, results: Results) -> bool:
    return bool(results.unfinished) or any(error.stops(test.path) for error in results.load_errors)


def _wrote(changes: Sequence[Rewrite], test: Declared) -> bool:
    return any(
        test.name not in change.before and (test.name in change.after or test.path in ("", change.path))
        for change in changes
    )


def as_reported(case: CaseResult) -> Declared:
    *groups, name = case.name.split("::")
    return Declared(case.file, tuple(groups), name, None)
