"""Finding the functions of Python or JavaScript source, and whether one only returns a literal."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tdab_behave.errors import Unknown
from tdab_behave.evidence.suite.forms import is_literal
from tdab_behave.evidence.suite.syntax import parse, text_of, walk

if TYPE_CHECKING:
    from tree_sitter import Node

_JS_FUNCTIONS = {
    "function_declaration", "function_expression", "arrow_function", "method_definition", "generator_function",
    "generator_function_declaration",
}  # fmt: skip
_JS_ATOMS = {"number", "string", "string_fragment", "escape_sequence", "regex", "true", "false", "null", "undefined"}
_JS_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression"}


@dataclass(frozen=True)
class Definition:
    path: str
    line: int
    returns_a_literal: bool


def definitions(path: str, text: str, name: str) -> Iterator[Definition]:
    """`name` may be `Class.method`."""
    if name.rpartition(".")[2] not in text:
        return
    try:
        found = _in_python(ast.parse(text), "") if path.endswith(".py") else _in_javascript(parse(path, text))
        # In Python, a later definition of a name replaces an earlier one.
        functions = [*{each[0]: each for each in found}.values()] if path.endswith(".py") else [*found]
    except (SyntaxError, ValueError) as error:
        raise Unknown(f"{path} cannot be parsed: {error}") from None
    yield from (Definition(path, line, literal) for full, line, literal in functions if f".{full}".endswith(f".{name}"))


def lines_in_functions(path: str, text: str) -> frozenset[int]:
    """The lines of JavaScript that hold a function's body."""
    bodies = (body for _, body in _js_functions(parse(path, text)))
    parts = (part for body in bodies for part in (_parts(body) if body.type == "statement_block" else [body]))
    return frozenset(row + 1 for part in parts for row in range(part.start_point.row, part.end_point.row + 1))


def _in_python(parent: ast.AST, prefix: str) -> Iterator[tuple[str, int, bool]]:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                body = node.body[ast.get_docstring(node) is not None :]
                value = body[0].value if len(body) == 1 and isinstance(body[0], ast.Return) else None
                yield prefix + node.name, node.lineno, bool(value and is_literal(value))
            case ast.Assign(targets=[ast.Name(name)], value=ast.Lambda(body=result)):
                yield prefix + name, node.lineno, is_literal(result)
        if not isinstance(node, ast.expr):
            scope = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            yield from _in_python(node, f"{prefix}{getattr(node, 'name', '')}." if scope else prefix)


def _js_functions(root: "Node") -> Iterator[tuple["Node", "Node"]]:
    for node in walk(root):
        if node.type in _JS_FUNCTIONS and (body := node.child_by_field_name("body")):
            yield node, body


def _in_javascript(root: "Node") -> Iterator[tuple[str, int, bool]]:
    if root.has_error:
        raise SyntaxError("it has a syntax error")
    for function, body in _js_functions(root):
        value: Node | None = body
        if body.type == "statement_block":
            only = statements[0] if len(statements := _parts(body)) == 1 else None
            value = next(iter(_parts(only)), None) if only and only.type == "return_statement" else None
        # One that is assigned goes by the name of its variable or property, as well as by its own.
        for named in (function, function.parent):
            if named and (name := _js_name(named)):
                yield name, function.start_point.row + 1, bool(value and _is_js_literal(value))


def _js_name(node: "Node") -> str:
    own = next(filter(None, map(node.child_by_field_name, ("name", "key", "left", "property"))), None)
    holder = node.parent.parent if own and node.parent and node.parent.type in ("class_body", "object") else None
    return ".".join(filter(None, (holder and _js_name(holder), text_of(own).strip("'\""))))


def _parts(node: "Node") -> list["Node"]:
    return [each for each in node.named_children if each.type != "comment"]


def _is_js_literal(node: "Node") -> bool:
    parts = _parts(node)
    if node.type in _JS_WRAPPERS or (node.type == "unary_expression" and text_of(node)[0] in "+-"):
        return _is_js_literal(parts[0])
    if node.type == "pair":
        return parts[0].type != "computed_property_name" and _is_js_literal(parts[1])
    if node.type in ("array", "object", "template_string"):
        return all(map(_is_js_literal, parts))
    return node.type in _JS_ATOMS or text_of(node) in ("NaN", "Infinity")
