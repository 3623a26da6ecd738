"""Telling tests, their set-up and production code apart."""

import re
from enum import StrEnum

from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.kata import KataSpec

_SET_UP = re.compile(
    r"(^|/)(conftest\.py|(site|user)customize\.py|[^/]+\.pth|\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini"
    r"|noxfile\.py|package\.json|(jest|vitest|vite|babel)\.(config|setup|workspace)\.\w+|\.babelrc|\.npmrc"
    r"|(GNUm|M|m)akefile|pom\.xml|(build|settings)\.gradle(\.kts)?|[^/]+\.runsettings)$"
    r"|(^|/)__mocks__/|^(_?pytest|unittest|pluggy)(\.py$|/)|\.dist-info/"
    r"|(^|/)(__snapshots__|testdata)/|\.(snap|ambr|golden)$|\.approved\.\w+$"
)
_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*\.py|tests?\.py|[^/]*_(test|spec)\.\w+|[^/]*[.-](test|spec)\.[cm]?[jt]sx?"
    r"|[^/]*Tests?\.(java|kt|cs))$"
)
_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|spec)/")
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|rb|php|swift|exs?|c|cc|cpp|h|hpp)$")


class Role(StrEnum):
    TEST = "test"
    SET_UP = "test set-up"
    SOURCE = "source"
    OTHER = "other"


def named_as_test(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def is_code(path: str) -> bool:
    return _CODE.search(path) is not None


def role_of(path: str, spec: KataSpec) -> Role:
    """By the kata's `tests` and `source`, or by convention where it lacks the key. Set-up is told by its name."""
    if _SET_UP.search(path):
        return Role.SET_UP
    if path in Globs(spec.tests) if spec.tests else named_as_test(path) or _TEST_FOLDER.search(path):
        return Role.TEST
    if path in Globs(spec.source) if spec.source else is_code(path):
        return Role.SOURCE
    run_by_the_command = path in {word.removeprefix("./") for word in (spec.test or "").split()}
    return Role.SET_UP if run_by_the_command else Role.OTHER
