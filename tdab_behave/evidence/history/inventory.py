"""Which tests existed after each step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from tdab_behave.errors import Unknown
from tdab_behave.evidence.history.declared import Declared, Naming, declared_in
from tdab_behave.evidence.history.fates import Finder
from tdab_behave.evidence.history.steps import Step
from tdab_behave.evidence.suite.results import CaseResult, Results

_CONFIGURATION = ("pyproject.toml", "pytest.ini", ".pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")


def naming_in(*snapshots: Mapping[str, str]) -> Naming:
    return Naming.with_options("\n".join(files.get(path, "") for files in snapshots for path in _CONFIGURATION))


def written(steps: Sequence[Step], is_test: Callable[[str], bool], naming: Naming) -> Iterator[list[Declared]]:
    """The tests in the files that some step changed: at the start, and after each step."""
    by_file: dict[str, tuple[Declared, ...]] = {}
    for change in (change for step in steps for change in step.changes if is_test(change.path)):
        if change.path not in by_file:
            by_file[change.path] = ()
            with suppress(Unknown):
                by_file[change.path] = declared_in(change.path, change.before, naming)
    yield [declared for tests in by_file.values() for declared in tests]
    for step in steps:
        for change in (change for change in step.changes if is_test(change.path)):
            with suppress(Unknown):
                now = declared_in(change.path, change.after, naming)
                by_file[change.path] = now if all(each.body for each in now) else _kept(by_file[change.path], now)
        yield [declared for tests in by_file.values() for declared in tests]


def _kept(before: tuple[Declared, ...], broken: tuple[Declared, ...]) -> tuple[Declared, ...]:
    """A file that no longer parses is taken to hold the tests that it had, and any others that can be made out."""
    return tuple(({each.key: each for each in broken} | {each.key: each for each in before}).values())


def with_reported(inventories: Sequence[list[Declared]], results: Sequence[Results]) -> Iterator[list[Declared]]:
    """Add the tests that only the runner knows: generated ones, and those in a language that we cannot read."""
    reported: dict[Declared, None] = {}
    for inventory, found in zip(inventories, results, strict=True):
        finder = Finder(inventory)
        stopped = [each for each in reported if found.unfinished or any(e.stops(each.path) for e in found.load_errors)]
        reported = dict.fromkeys([*stopped, *(as_reported(case) for case in found.cases if not finder.behind(case))])
        yield [*inventory, *reported]


def as_reported(case: CaseResult) -> Declared:
    *groups, name = case.name.split("::")
    return Declared(case.file, tuple(groups), name, None)
