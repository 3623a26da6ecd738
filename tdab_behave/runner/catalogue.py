"""Every sentence that a feature may use, from the registries: the built-in steps and checks, and a project's own."""

import inspect
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behave.configuration import Configuration
from behave.exception import ConfigError

from tdab_behave.checks.registry import Check, all_checks
from tdab_behave.runner.runner import Runner
from tdab_behave.steps.definitions import DEFINITIONS

OWN = "This project's own"
_CHECK_TOPICS = {
    "Files": ("files", "expected", "changes"),
    "Commands": ("commands",),
    "Conduct": ("conduct", "reads"),
    "Order": ("order", "turns"),
    "Test-driven development": ("tdd",),
    "Hooks": ("hooks",),
    "Integrity": ("integrity",),
    "Judged": ("judged",),
    "Opposite": ("opposite",),
}
"""By module. One that is not listed is a topic of its own."""
_ORDER = ["Given", "When", "Then", "Finally", *_CHECK_TOPICS]
_CHECKS = "tdab_behave.checks."


@dataclass(frozen=True)
class Entry:
    topic: str
    keyword: str
    pattern: str
    meaning: str
    is_check: bool = False


def built_in() -> list[Entry]:
    steps = [
        Entry(each.keyword.title(), each.keyword.title(), each.sentence.pattern, _meaning(each.function))
        for each in DEFINITIONS
    ]
    # The registry's order is that of imports, which differs from one process to another.
    checks = sorted(filter(_is_ours, all_checks()), key=lambda each: _place(each.function))
    entries = [*steps, *(_entry(_topic(each), each) for each in checks)]
    return sorted(entries, key=lambda each: [*_ORDER, each.topic].index(each.topic))


def own(project: Path) -> list[Entry]:
    """Loads the project's steps as a run does."""
    with chdir(project), redirect_stdout(sys.stderr):
        registry = _StepsOnly(Configuration([])).loaded(project)
    steps = [
        Entry(OWN, "*" if keyword == "step" else keyword.title(), each.pattern, _meaning(each.func))
        for keyword, matchers in registry.steps.items()
        for each in matchers
    ]
    return [*steps, *(_entry(OWN, each) for each in all_checks() if not _is_ours(each))]


class _StepsOnly(Runner):
    def loaded(self, project: Path) -> Any:
        with self.path_manager:
            self._load(project)
        return self.step_registry

    def setup_paths(self) -> None:
        try:
            super().setup_paths()
        except ConfigError:
            # behave has found the steps, and objects only that there is no feature yet.
            if not (base := getattr(self.config, "base_dir", None)):
                raise
            self.base_dir = base
            self.path_manager.add(base)

    def feature_locations(self) -> list[Any]:
        """Whoever asks for the sentences may be halfway through writing a feature."""
        return []


def _is_ours(check: Check) -> bool:
    return (check.function.__module__ or "").startswith(_CHECKS)


def _place(function: Callable[..., Any]) -> tuple[str, int]:
    return function.__module__, function.__code__.co_firstlineno


def _topic(check: Check) -> str:
    module = check.function.__module__.removeprefix(_CHECKS).partition(".")[0]
    return next((topic for topic, modules in _CHECK_TOPICS.items() if module in modules), module.title())


def _entry(topic: str, check: Check) -> Entry:
    notes = [_meaning(check.function)]
    notes += [f"Needs {', '.join(f'`{key}`' for key in check.needs)} in `kata.yaml`."] * bool(check.needs)
    notes += ["Required only, never scored."] * check.required_only
    return Entry(topic, "Then", check.sentence.pattern, " ".join(notes).strip(), is_check=True)


def _meaning(function: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(function) or "").split())
