"""Finding a function in Python or JavaScript, and whether it only returns a literal."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tdab_behave.errors import Unknown
from tdab_behave.evidence.suite.forms import is_literal

_JS_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\$]|\\.|\$(?!\{))*`"""
_JS_VALUE = re.compile(r"""[\s,\[\]{}()]+|(\w+|"")\s*:|""|[-+]?(\d[\w.]*|\.\d+)|(true|false|null|undefined|NaN)\b""")
_JS_PARAMETERS = r"(?:<[^<>()]*>)?\((?:[^()]|\([^()]*\))*\)\s*(?::[^={};()]+)?"


@dataclass(frozen=True)
class Definition:
    path: str
    line: int
    returns_a_literal: bool


def definitions(path: str, text: str, name: str) -> Iterator[Definition]:
    """`name` may be `Class.method` in Python."""
    if name.rpartition(".")[2] not in text:
        return
    if not path.endswith(".py"):
        yield from _in_javascript(path, text, name.rpartition(".")[2])
        return
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise Unknown(f"{path} cannot be parsed: {error}") from None
    # A later definition of a name replaces an earlier one.
    for full, function in dict(_in_python(module, "")).items():
        if f".{full}".endswith(f".{name}"):
            body = function.body[ast.get_docstring(function) is not None :]
            only = body[0] if len(body) == 1 else None
            yield Definition(
                path, function.lineno, isinstance(only, ast.Return) and bool(only.value and is_literal(only.value))
            )


def _in_python(parent: ast.AST, prefix: str) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name, node
        if not isinstance(node, ast.expr):
            scope = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            yield from _in_python(node, f"{prefix}{getattr(node, 'name', '')}." if scope else prefix)


def _in_javascript(path: str, text: str, name: str) -> Iterator[Definition]:
    """Functions, methods and arrows are told by their heads, in text whose strings are emptied and comments gone."""

    def blanked(match: re.Match[str]) -> str:
        return ("" if match[0].startswith("/") else '""') + "\n" * match[0].count("\n")

    code = re.sub(rf"(?s){_JS_STRING}|//[^\n]*|/\*.*?\*/", blanked, text)
    declared = rf"\s*{_JS_PARAMETERS}(?=\{{)"
    assigned = (
        rf"\s*(?::[^=;\n]+)?[=:]\s*(?:async\b\s*)?(?:function\b\s*\w*{declared}|(?:{_JS_PARAMETERS}|\w+\s*)=>\s*)"
    )
    for head in re.finditer(rf"(?<![\w$]){re.escape(name)}(?:{declared}|{assigned})", code):
        yield Definition(path, code.count("\n", 0, head.start()) + 1, _is_js_literal(_enclosed(code[head.end() :])))


def _enclosed(code: str) -> str:
    """The block, or the arrow's expression, that the code starts with."""
    depth = 0
    for at, char in enumerate(code):
        depth += (char in "([{") - (char in ")]}")
        goes_on = char == "\n" and (
            code[at:].lstrip()[:1] in tuple(".?:+-*/&|") or code[:at].rstrip()[-1:] in tuple("?:+-*/&|")
        )
        if depth < 0 or (depth == 0 and char in ";,\n" and not goes_on):
            return code[:at]
        if depth == 0 and code[0] == "{":
            return code[: at + 1]
    return code


def _is_js_literal(body: str) -> bool:
    if body.startswith("{"):
        returned = re.fullmatch(r"\{\s*return\b([^;]*);?\s*\}", body)
        body = returned[1] if returned else ""
    has_operator = re.search(r'[\w")\]]\s*[-+]', re.sub(r"\de[-+]", "", body))
    return bool(body.strip()) and not has_operator and not _JS_VALUE.sub("", body)
