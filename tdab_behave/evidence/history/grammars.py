"""The tests that a file declares, in the languages that tree-sitter reads for us."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from tdab_behave.evidence.history.declared import Declared
from tdab_behave.evidence.history.wording import Words, meaning
from tdab_behave.evidence.suite.syntax import GRAMMARS, parse, text_of, walk

if TYPE_CHECKING:
    from tree_sitter import Node


class Found(NamedTuple):
    """A test, or with no `body` a group of tests."""

    name: str
    body: "Node | None" = None
    pattern: str | None = None


_SCRIPT_CALL = re.compile(
    r"(?:[xf]|(?P<parent>\w+)\.(?=test$))?(?P<word>it|test|describe|suite|context)"
    r"(\s*\.\s*(only|skip|todo|each|for|concurrent|sequential|failing|fails|skipIf|runIf|describe)\b.*)?",
    re.DOTALL,
)
_PLACEHOLDER = re.compile(r"\$\{.*?\}|%[sdifjoOpc#$]|\$[\w.#]+")
_MARKED = re.compile(
    r"[@\[,.]\s*(Test|ParameterizedTest|RepeatedTest|TestFactory|Fact|Theory|TestCase|TestCaseSource|(Data)?TestMethod)\b"
)
_DISPLAY_NAME = re.compile(r'DisplayName\s*[(=]\s*"(.*?)"')


def _in_script(node: "Node") -> Found | None:
    """`test("name", …)` and `describe("name", …)`, with their modifiers. A test with subtests is a group."""
    if node.type != "call_expression" or not (arguments := node.child_by_field_name("arguments")):
        return None
    callee = text_of(node.child_by_field_name("function"))
    is_table = node.parent is not None and node.parent.child_by_field_name("function") == node
    if is_table or not arguments.named_children or not (call := _SCRIPT_CALL.fullmatch(callee)):
        return None
    title, last = arguments.named_children[0], arguments.named_children[-1]
    if title.type in ("string", "template_string"):
        name = re.sub(r"\\(.)", r"\1", text_of(title)[1:-1])
        varies = "${" in name or re.search(r"\.\s*(each|for)\b", callee)
        pattern = ".*".join(map(re.escape, _PLACEHOLDER.split(name.replace("%%", "%")))) if varies else None
    else:
        name, pattern = text_of(title.child_by_field_name("name") or title), ".*"
    body = next(filter(None, (each.child_by_field_name("body") for each in arguments.named_children)), None)
    if not body and (call["parent"] or callee.endswith("todo")):
        return None  # It is a regular expression's `test`, or only the name of a test that is still to be written.
    if call["word"] not in ("it", "test") or "describe" in callee or (body and _has_subtests(body)):
        return Found(name)
    return Found(name, body or last, pattern)


def _has_subtests(body: "Node") -> bool:
    return bool(re.search(r"\b(test|it)\s*\(", text_of(body))) and any(map(_in_script, walk(body)))


def _in_class(node: "Node") -> Found | None:
    """A method that JUnit, TestNG, xUnit, NUnit or MSTest would run."""
    name = text_of(node.child_by_field_name("name")).strip("`")
    if node.type == "class_declaration":
        return Found(name)
    if node.type not in ("method_declaration", "function_declaration"):
        return None
    marks = " ".join(text_of(each) for each in node.children if each.type in ("modifiers", "attribute_list"))
    titles = "|".join(map(re.escape, [name, *_DISPLAY_NAME.findall(marks)]))
    return Found(name, node.children[-1], titles) if _MARKED.search(marks) else None


def _in_go(node: "Node") -> Found | None:
    """Subtests are cases of their function."""
    name = text_of(node.child_by_field_name("name"))
    is_test = node.type == "function_declaration" and re.match(r"Test(?![a-z]|Main$)", name)
    return Found(name, node.child_by_field_name("body"), f"{name}(/.*)?") if is_test else None


def declared_by_grammar(path: str, text: str) -> Iterator[Declared]:
    if (suffix := PurePosixPath(path).suffix) not in GRAMMARS:
        return
    find = {".java": _in_class, ".kt": _in_class, ".cs": _in_class, ".go": _in_go}.get(suffix, _in_script)
    root = parse(path, text)
    pending: list[tuple[Node, tuple[str, ...]]] = [(root, ())]
    while pending:
        node, groups = pending.pop()
        found = find(node)
        if found and found.body:
            body = None if root.has_error else _body(path, found.body)
            yield Declared(path, groups, found.name, body, found.pattern, node.start_point.row + 1)
        else:
            pending += [(child, (*groups, found.name) if found else groups) for child in reversed(node.named_children)]


def _body(path: str, node: "Node") -> Words:
    """Without what a formatter would change."""
    return tuple('"' if word == "'" else word for word in meaning(path, text_of(node)) if word not in ";,{}") or ("{}",)
