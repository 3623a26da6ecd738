"""A check of a team's own. The sentence becomes a Then step and a scorecard row."""

import ast
from collections.abc import Iterator

from tdab_behave import Evidence, Verdict, check, met, undecided, unmet


@check('the stub "{name}" returns the type that the test asserts')
def stub_has_the_asserted_type(evidence: Evidence, name: str) -> Verdict:
    """Each literal that the function returns has the type of one that a test compares its result with."""
    asserted = {type(value).__name__ for node in nodes_in(evidence, "tests/") for value in compared_with(name, node)}
    returned = {type(value).__name__ for node in nodes_in(evidence, "src/") for value in returned_by(name, node)}
    if not asserted:
        return undecided(f"no test compares {name}(…) with a literal")
    if not returned:
        return unmet(f"no function {name} returns a literal")
    finding = f"{name} returns {', '.join(sorted(returned))}, and the tests assert {', '.join(sorted(asserted))}"
    return met(finding) if returned <= asserted else unmet(finding)


def nodes_in(evidence: Evidence, folder: str) -> Iterator[ast.AST]:
    """`evidence.files` maps each path to its text, as the agent left it."""
    for path in evidence.files:
        if path.startswith(folder) and path.endswith(".py"):
            yield from ast.walk(ast.parse(evidence.files[path]))


def compared_with(name: str, node: ast.AST) -> Iterator[object]:
    match node:
        case ast.Compare(left=ast.Call(func=ast.Name(id=called)), comparators=[ast.Constant(value)]) if called == name:
            yield value


def returned_by(name: str, node: ast.AST) -> Iterator[object]:
    match node:
        case ast.FunctionDef(name=defined, body=[*_, ast.Return(ast.Constant(value))]) if defined == name:
            yield value
