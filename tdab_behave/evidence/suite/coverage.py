"""Which lines of source the tests execute."""

import ast
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from tdab_behave.errors import Unknown
from tdab_behave.evidence.changes import without_moves
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.functions import lines_in_functions
from tdab_behave.evidence.suite.languages import Language, language_of
from tdab_behave.evidence.suite.outcomes import Execution, Plan, execute
from tdab_behave.evidence.suite.roles import Role, role_of
from tdab_behave.evidence.suite.witness import MAX_LOG_BYTES
from tdab_behave.workspace.store import Files

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NO_JS_CODE = re.compile(r"[\s{}()\[\];,]*((else|finally|try)[\s{]*)?(//.*|/\*.*)?|\s*\*([ /].*)?")


@dataclass(frozen=True)
class Lines:
    """Of one file. A line with nothing to execute is in neither set."""

    executed: frozenset[int]
    missed: frozenset[int]
    in_functions: frozenset[int]
    """Those that do not run merely because the file is loaded."""


def new_code(evidence: Evidence) -> dict[str, Lines]:
    """The lines of source that the agent added, in each file that has any to execute."""
    spec = evidence.kata.spec
    written = without_moves(evidence.changes)
    changes = [each for each in written if role_of(each.path, spec) is Role.SOURCE and language_of(each.path)]
    added = {change.path: {number for number, text in change.added_lines if text.strip()} for change in changes}
    whole = line_coverage(evidence, evidence.files, [path for path, numbers in added.items() if numbers])
    return {
        path: Lines(lines.executed & added[path], lines.missed & added[path], lines.in_functions & added[path])
        for path, lines in whole.items()
        if (lines.executed | lines.missed) & added[path]
    }


def line_coverage(evidence: Evidence, files: Files, paths: list[str]) -> dict[str, Lines]:
    """What the kata's tests execute of these Python or JavaScript files."""
    if not paths:
        return {}
    if foreign := [path for path in paths if language_of(path) is Language.OTHER]:
        raise Unknown(f"coverage is measured for Python and JavaScript only, and {foreign[0]} is neither")
    run = execute(evidence, files, Plan(lines=True))
    if unfinished := run.known().unfinished:
        raise Unknown(f"coverage could not be measured: {unfinished}")
    notes = {name: evidence.scratch.store.get(digest) for name, digest in run.notes.items()}
    python = [path for path in paths if language_of(path) is Language.PYTHON]
    traced = _traced(notes.pop("python.jsonl", b"")) if python else {}
    reports = [json.loads(content) for name, content in notes.items() if name.endswith(".json")]
    return {
        path: _python(files[path], traced.get(path, set())) if path in python else _js(path, files[path], reports, run)
        for path in paths
    }


def _traced(notes: bytes) -> dict[str, set[int]]:
    read = [json.loads(line) for line in notes.splitlines() if line.endswith(b"}")]
    if len(notes) >= MAX_LOG_BYTES:
        raise Unknown("coverage could not be measured: the tests' processes ran more lines than can be noted")
    if {note["displaced"] for note in read if "displaced" in note} != {False}:
        raise Unknown("coverage could not be measured: the tests ran without our tracer, or with one of their own")
    hits: dict[str, set[int]] = defaultdict(set)
    for note in (note for note in read if "line" in note):
        hits[note["file"]].add(note["line"])
    return hits


def _python(text: str, hits: set[int]) -> Lines:
    """A statement is executed if any line of it is, as coverage.py has it. `# pragma: no cover` is not honoured."""
    try:
        statements = list(_statements(ast.parse(text), inner=False))
    except (SyntaxError, ValueError):
        written = frozenset(number for number, line in enumerate(text.splitlines(), 1) if line.strip())
        return Lines(frozenset(), written, written)
    executed: set[int] = set()
    missed: set[int] = set()
    for span, inner in statements:
        (executed if any((-line if inner else line) in hits for line in span) else missed).update(span)
    in_functions = frozenset(line for span, inner in statements if inner for line in span)
    return Lines(frozenset(executed - missed), frozenset(missed), in_functions)


def _statements(parent: ast.AST, inner: bool) -> Iterator[tuple[range, bool]]:
    """The lines of each statement, without those of its body, and whether it is within a function."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.stmt) and not _does_nothing(node):
            start = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", []))])
            body = [case.pattern for case in node.cases] if isinstance(node, ast.Match) else getattr(node, "body", [])
            yield range(start, max(node.lineno + 1, body[0].lineno) if body else (node.end_lineno or start) + 1), inner
        if not (isinstance(node, ast.expr) or (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test))):
            yield from _statements(node, inner or isinstance(node, _FUNCTIONS))


def _does_nothing(node: ast.stmt) -> bool:
    is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return (
        is_constant
        or isinstance(node, ast.Global | ast.Nonlocal)
        or (isinstance(node, ast.AnnAssign) and not node.value)
    )


def _js(path: str, text: str, reports: list[dict[str, Any]], run: Execution) -> Lines:
    if not reports:
        raise Unknown("the runner gave no coverage. Use node --test, Jest, or Vitest with @vitest/coverage-v8")
    place = os.path.join(run.root, path)
    lines = dict(enumerate(text.split("\n"), 1))
    code = frozenset(number for number, line in lines.items() if not _NO_JS_CODE.fullmatch(line))
    in_functions = code & lines_in_functions(path, text)
    if istanbul := next((report[place] for report in reports if place in report), None):
        return _istanbul(istanbul, in_functions)
    scripts = [each for report in reports for each in report.get("result", []) if unquote(each["url"]).endswith(place)]
    if scripts and not re.search(r"\.[cm]?js$", path):
        raise Unknown(f"node --test gives no coverage by line for {path}, which is compiled as it is loaded")
    executed = code & {number for script in scripts for number in _v8(text, script["functions"])}
    if not scripts and not re.search(r"\b(function|const|let|var|class|enum)\b|=>|exports", text):
        return Lines(frozenset(), frozenset(), frozenset())  # Only types, which are never loaded.
    return Lines(executed, code - executed, in_functions)


def _istanbul(report: dict[str, Any], in_functions: frozenset[int]) -> Lines:
    """A line is missed if no statement that starts on it ran, or if the body of an uncalled function is all on it."""
    ran: dict[int, bool] = defaultdict(bool)
    for key, statement in report["statementMap"].items():
        ran[statement["start"]["line"]] |= report["s"][key] > 0
    for key, function in report["fnMap"].items():
        first, last = function["loc"]["start"]["line"], function["loc"]["end"]["line"]
        if first == last and not report["f"][key]:
            ran[first] = False
    executed = frozenset(line for line in ran if ran[line])
    return Lines(executed, frozenset(ran) - executed, in_functions.intersection(ran))


def _v8(text: str, functions: list[dict[str, Any]]) -> Iterator[int]:
    """The lines whose first code ran. V8's ranges nest, and count UTF-16 units."""
    narrow = re.sub(r"[^\0-\uffff]", "??", text)
    ranges = sorted(
        (each for function in functions for each in function["ranges"]),
        key=lambda r: -r["endOffset"] + r["startOffset"],
    )
    ran = bytearray(len(narrow))
    for each in ranges:
        start, end = min(each["startOffset"], len(ran)), min(each["endOffset"], len(ran))
        ran[start:end] = bytes([each["count"] > 0]) * (end - start)
    uncalled = [function["ranges"][0] for function in functions if not function["ranges"][0]["count"]]
    offset = 0
    for number, line in enumerate(narrow.split("\n"), 1):
        first, end = offset + len(line) - len(line.lstrip(" \t})];")), offset + len(line)
        holds_uncalled = any(offset <= each["startOffset"] and each["endOffset"] <= end for each in uncalled)
        if first < end and ran[first] and not holds_uncalled:
            yield number
        offset = end + 1
