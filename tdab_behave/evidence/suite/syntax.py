"""Parsing the languages that tree-sitter reads for us."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

GRAMMARS = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", "language")),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", "language_typescript")),
    ".tsx": ("typescript", "language_tsx"),
    ".java": ("java", "language"),
    ".kt": ("kotlin", "language"),
    ".cs": ("c_sharp", "language"),
    ".go": ("go", "language"),
}
"""By suffix: the package, and its function that gives the grammar."""


@cache
def _parser(package: str, entry: str) -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(getattr(import_module(f"tree_sitter_{package}"), entry)()))


def parse(path: str, text: str) -> "Node":
    return _parser(*GRAMMARS[PurePosixPath(path).suffix]).parse(text.encode()).root_node


def text_of(node: "Node | None") -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def walk(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)
