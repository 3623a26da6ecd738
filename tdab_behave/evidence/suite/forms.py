"""The simpler forms of a Python file: each drops one branch, operand or statement, or makes one expression constant."""

import ast
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NO_BEHAVIOUR = (ast.Import, ast.ImportFrom, ast.Pass, ast.Global, ast.Nonlocal)
_MADE_OF_VALUES = (ast.BinOp, ast.Call, ast.keyword, ast.Tuple, ast.List, ast.Dict)
_USE_A_VALUE = (ast.Return, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)
_ANNOTATIONS = ("annotation", "returns", "type_params")

_Simplification = tuple[ast.AST, ast.AST | list[ast.stmt], str]
"""A node, what takes its place, and that in words."""


@dataclass(frozen=True)
class Form:
    line: int
    change: str
    text: str


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return False
    return True


class Simplifier:
    """Only what starts on one of the `written` lines is simplified."""

    def __init__(self, text: str, written: Collection[int]) -> None:
        self._module = ast.parse(text)
        self._places: dict[ast.AST, tuple[ast.AST, str]] = {}
        self._nodes = [node for node in self._walk(self._module) if getattr(node, "lineno", 0) in written]
        self.variables = [node for node in self._nodes if isinstance(node, ast.expr) and self._is_variable(node)]
        """The values that functions return, assign or pass on, and their parts, that depend on their arguments."""

    def noting_values(self, first_key: int) -> str:
        """The file, made to note the values that each of `variables` takes, under keys that count from `first_key`."""
        note = ast.parse("__import__('runlog.notes').notes.value", mode="eval").body
        return self._with(
            {node: ast.Call(note, [ast.Constant(key), node], []) for key, node in enumerate(self.variables, first_key)}
        )

    def forms(self, constants: Mapping[ast.expr, str]) -> Iterator[Form]:
        """`constants` has the one value, as a literal, that some of `variables` always took."""
        changes = [change for node in self._nodes for change in (*_parts_dropped(node), *_branches_dropped(node))]
        for node, literal in constants.items():
            changes.append(
                (node, ast.parse(literal, mode="eval").body, f"`{_short(node)}` replaced by `{literal[:60]}`")
            )
        for each in self._nodes:
            if isinstance(each, ast.stmt) and _has_behaviour(each):
                changes.append((each, [], f"`{_short(each)}` dropped"))
        seen = {ast.unparse(self._module)}
        for old, new, words in changes:
            if (text := self._with({old: new})) not in seen:
                seen.add(text)
                yield Form(getattr(old, "lineno", 0), words, text)

    def _walk(self, parent: ast.AST) -> Iterator[ast.AST]:
        for field, value in ast.iter_fields(parent):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and field not in _ANNOTATIONS and not _is_for_types(child):
                    self._places[child] = (parent, field)
                    yield child
                    yield from self._walk(child)

    def _is_variable(self, node: ast.expr) -> bool:
        scope, field = self._places[node]
        # Storing an argument, or handing back what was stored, is as simple as code gets.
        if isinstance(node, ast.Name) and isinstance(scope, ast.Assign | ast.AnnAssign):
            return False
        while isinstance(scope, _MADE_OF_VALUES) and field != "func" and not isinstance(node, ast.Starred):
            scope, field = self._places[scope]
        if (
            field != "value"
            or not isinstance(scope, _USE_A_VALUE)
            or (isinstance(scope, ast.Expr) and scope.value is node)
        ):
            return False
        while scope in self._places and not isinstance(scope, _FUNCTIONS):
            scope = self._places[scope][0]
        return isinstance(scope, _FUNCTIONS) and not _names(node).isdisjoint(_varying(scope))

    def _with(self, replacements: Mapping[ast.AST, ast.AST | list[ast.stmt]]) -> str:
        undo = []
        for node, new in replacements.items():
            parent, field = self._places[node]
            old = getattr(parent, field)
            undo.append((parent, field, old))
            if isinstance(old, list):
                at = old.index(node)
                spliced = [*old[:at], *(new if isinstance(new, list) else [new]), *old[at + 1 :]]
                setattr(parent, field, spliced or ([] if field == "orelse" else [ast.Pass()]))
            else:
                setattr(parent, field, new)
        text = ast.unparse(self._module)
        for parent, field, old in reversed(undo):
            setattr(parent, field, old)
        return text


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _varying(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    """Its arguments, and its variables but for those that only name a literal."""
    nodes = list(ast.walk(function))
    stored = [each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    named = {
        ast.unparse(each.targets[0])
        for each in nodes
        if isinstance(each, ast.Assign) and isinstance(each.value, ast.Constant)
    }
    return {each.arg for each in nodes if isinstance(each, ast.arg)} | {
        name for name in stored if name not in named or stored.count(name) > 1
    }


def _is_for_types(node: ast.AST) -> bool:
    if isinstance(node, ast.AnnAssign):
        return node.value is None or "TypeAlias" in ast.unparse(node.annotation)
    return type(node).__name__ == "TypeAlias" or (isinstance(node, ast.If) and "TYPE_CHECKING" in _names(node.test))


def _has_behaviour(node: ast.stmt) -> bool:
    """Returning a literal is the simplest thing that a branch can do, so it goes only with its branch."""
    if isinstance(node, ast.Return | ast.Expr):
        return not (node.value is None or is_literal(node.value))
    return not isinstance(node, _NO_BEHAVIOUR) and not _short(node).startswith(("__all__", "__slots__", "__version__"))


def _parts_dropped(node: ast.AST) -> Iterator[_Simplification]:
    kept: list[ast.expr] = []
    match node:
        case ast.BinOp() if _names(node):
            kept = [node.left, node.right]
        case ast.UnaryOp() if _names(node):
            kept = [node.operand]
        case ast.BoolOp():
            others = ([each for each in node.values if each is not dropped] for dropped in node.values)
            kept = [ast.BoolOp(node.op, rest) if rest[1:] else rest[0] for rest in others]
        case ast.Compare(left=left, ops=[first, second], comparators=[middle, right]):
            kept = [ast.Compare(left, [first], [middle]), ast.Compare(middle, [second], [right])]
        case ast.Call(func=ast.Name("max" | "min"), args=[_, _]) | ast.Call(func=ast.Name("abs"), args=[_]):
            kept = node.args
        case ast.IfExp():
            kept = [node.body, node.orelse]
    for each in kept:
        yield node, each, f"`{_short(node)}` replaced by `{_short(each)}`"
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
        for condition in (each for generator in node.generators for each in generator.ifs):
            yield condition, ast.Constant(True), f"the filter `{_short(condition)}` dropped"


def _branches_dropped(node: ast.AST) -> Iterator[_Simplification]:
    match node:
        case ast.If():
            yield node, node.orelse, f"the branch `{_short(node)}` dropped"
            yield node, node.body, f"the branch `{_short(node)}` always taken"
        case ast.Try(handlers=[_, *_]):
            yield node, [*node.body, *node.orelse, *node.finalbody], "the `except` branches dropped"
        case ast.Match(cases=[_, _, *_]):
            for case in node.cases:
                rest = ast.Match(node.subject, [each for each in node.cases if each is not case])
                yield node, rest, f"the branch `case {_short(case.pattern)}` dropped"


def _short(node: ast.AST) -> str:
    line = next((each for each in ast.unparse(node).splitlines() if each and not each.startswith("@")), "").rstrip(":")
    return line if len(line) <= 60 else f"{line[:59]}…"
