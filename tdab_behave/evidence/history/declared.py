"""The tests that a file declares, read from its text."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath

from tdab_behave.evidence.history.wording import Words, words
from tdab_behave.evidence.suite.syntax import GRAMMARS


@dataclass(frozen=True)
class Declared:
    """One test as it is written. A parametrised test is one."""

    path: str
    groups: tuple[str, ...]
    """The classes or `describe` blocks around it, outermost first."""
    name: str
    body: Words | None
    """None where the file does not parse."""
    pattern: str | None = None
    """A regular expression for the names that a runner reports, where they are not `name` itself."""
    line: int = field(default=0, compare=False)
    repeat: int = 0
    """How many tests before it have the same name, as JavaScript allows."""

    @property
    def key(self) -> tuple[str | int, ...]:
        return (self.path, *self.groups, self.name, self.repeat)

    def __str__(self) -> str:
        return "::".join(filter(None, (self.path, *self.groups, self.name)))


@dataclass(frozen=True)
class Naming:
    """How pytest and unittest tell a test by its name: a prefix or a glob for each of file, class and function."""

    files: tuple[str, ...] = ("test*.py", "*_test.py")
    classes: tuple[str, ...] = ("Test",)
    functions: tuple[str, ...] = ("test",)

    @classmethod
    def with_options(cls, configuration: str) -> "Naming":
        """The defaults, and whatever `python_files` and its like add to them in TOML or INI."""

        def option(name: str) -> tuple[str, ...]:
            values = re.findall(
                rf"^python_{name}\s*[=:]\s*(\[.*?^\s*\]|[^\n]*(?:\n[ \t]+[^\n]*)*)", configuration, re.M
            )
            return (*getattr(cls, name), *re.findall(r"[\w*?./-]+", " ".join(values)))

        return cls(option("files"), option("classes"), option("functions"))


def _fits(name: str, choices: tuple[str, ...]) -> bool:
    return any(name.startswith(choice) or fnmatchcase(name, choice) for choice in choices)


def is_readable(path: str) -> bool:
    return path.endswith((".py", *GRAMMARS))


@lru_cache(maxsize=4096)
def declared_in(path: str, text: str, naming: Naming) -> tuple[Declared, ...]:
    if not path.endswith(".py"):
        from tdab_behave.evidence.history.grammars import declared_by_grammar

        found = list(declared_by_grammar(path, text))
        keys = [test.key for test in found]
        return tuple(replace(test, repeat=keys[:place].count(test.key)) for place, test in enumerate(found))
    if not any(PurePosixPath(path).match(pattern) for pattern in naming.files):
        return ()
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return tuple(_in_broken_python(path, text, naming))
    inherited = {
        base.id for node in ast.walk(module) for base in getattr(node, "bases", ()) if isinstance(base, ast.Name)
    }
    # A later definition replaces an earlier one of the same name.
    return tuple({test.key: test for test in _in_python(path, module, (), naming, inherited)}.values())


def _in_python(
    path: str, scope: ast.AST, groups: tuple[str, ...], naming: Naming, inherited: set[str]
) -> Iterator[Declared]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.ClassDef):
            is_case = any(re.search("Test|Case", ast.unparse(base)) for base in node.bases)
            if _fits(node.name, naming.classes) or is_case or node.name in inherited:
                yield from _in_python(path, node, (*groups, node.name), naming, inherited)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            is_fixture = any("fixture" in ast.unparse(each).partition("(")[0] for each in node.decorator_list)
            if _fits(node.name, naming.functions) and not is_fixture:
                statements = node.body[ast.get_docstring(node) is not None :]
                yield Declared(path, groups, node.name, words("\n".join(map(ast.unparse, statements)) or "pass"))
        elif isinstance(node, ast.stmt):
            yield from _in_python(path, node, groups, naming, inherited)


def _in_broken_python(path: str, text: str, naming: Naming) -> Iterator[Declared]:
    group: tuple[str, ...] = ()
    for indent, keyword, name in re.findall(r"^([ \t]*)(?:async )?(class|def) +(\w+)", text, re.M):
        if not indent:
            group = (name,) if keyword == "class" else ()
        if keyword == "def" and _fits(name, naming.functions):
            yield Declared(path, group, name, None)
