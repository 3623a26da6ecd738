"""Which languages a kata is in, and so which checks can be decided for it."""

import os
import re
from collections.abc import Callable
from enum import StrEnum
from typing import Protocol

from tdab_behave.errors import Refusal
from tdab_behave.evidence.suite.roles import Role, is_code, role_of
from tdab_behave.workspace.kata import Kata
from tdab_behave.workspace.snapshots import is_cache


class Language(StrEnum):
    PYTHON = "Python"
    JAVASCRIPT = "JavaScript or TypeScript"
    OTHER = "another language"


_COMMANDS = {
    Language.PYTHON: r"\b(python[\d.]*|pytest|tox|nox|uv|poetry)\b",
    Language.JAVASCRIPT: r"\b(node|npm|npx|pnpm|yarn|jest|vitest)\b",
    Language.OTHER: r"\b(mvnw?|gradlew?|go|gotestsum|dotnet|cargo|mix|rspec|phpunit)\b",
}


class _Setting(Protocol):
    @property
    def kata(self) -> Kata: ...


def language_of(path: str) -> Language | None:
    """None for a file that is not code."""
    if path.endswith(".py"):
        return Language.PYTHON
    if re.search(r"\.[cm]?[jt]sx?$", path):
        return Language.JAVASCRIPT
    return Language.OTHER if is_code(path) else None


def languages_of(kata: Kata) -> set[Language]:
    """By the source and tests that it starts with, or else by its test command. Empty if neither tells."""
    found: set[Language | None] = set()
    if start := kata.optional("start"):
        for folder, inner, names in os.walk(start):
            inner[:] = [name for name in inner if not is_cache(name) and not name.startswith(".")]
            paths = (os.path.relpath(f"{folder}/{name}", start) for name in names)
            found |= {language_of(path) for path in paths if role_of(path, kata.spec) in (Role.SOURCE, Role.TEST)}
    by_command = {language for language, sign in _COMMANDS.items() if re.search(sign, kata.spec.test or "")}
    return {language for language in found if language} or by_command


def only_in(*supported: Language) -> Callable[..., None]:
    """A check's `validate`, which refuses a kata in none of these languages."""

    def validate(setting: _Setting, **arguments: object) -> None:
        if (found := languages_of(setting.kata)) and found.isdisjoint(supported):
            raise Refusal(
                f'this check reads only {" and ".join(supported)}, and the kata "{setting.kata.name}" is in '
                f"{' and '.join(sorted(found))}. Leave it out, or ask the judge: the judge finds that …"
            )

    return validate
