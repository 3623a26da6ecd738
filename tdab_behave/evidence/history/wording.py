"""Comparing code by its words, whatever its layout."""

import ast
import re
from functools import lru_cache

Words = tuple[str, ...]
Renaming = dict[str, str]

_C_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_C_LIKE = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".java", ".kt", ".go", ".cs")


def words(code: str) -> Words:
    return tuple(re.findall(r"\w+|\S", code))


@lru_cache(maxsize=1024)
def meaning(path: str, text: str) -> Words:
    """What is left of a file without its layout, comments, docstrings and the type hints of functions."""
    if path.endswith(_C_LIKE):
        return words(_C_COMMENT.sub(r"\1", text))
    if not path.endswith(".py"):
        return words(text)
    try:
        module = ast.parse(text)
        for node in ast.walk(module):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
                del node.body[0]
            if isinstance(node, ast.arg | ast.FunctionDef | ast.AsyncFunctionDef):
                vars(node).update(annotation=None, returns=None)
        # Indentation has meaning here, so it is made a word.
        return words(ast.unparse(module).replace("    ", "\0"))
    except (SyntaxError, ValueError, RecursionError):
        return words(text)


def renaming(before: Words, after: Words) -> Renaming | None:
    """The names that were swapped for others, if nothing else differs."""
    if len(before) != len(after):
        return None
    swapped: Renaming = {}
    for old, new in zip(before, after, strict=True):
        if old != new and not (old.isidentifier() and new.isidentifier() and swapped.setdefault(old, new) == new):
            return None
    return swapped
