"""Looking for a simpler form of the agent's code that passes the same tests."""

import ast
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from tdab_behave.errors import Unknown
from tdab_behave.evidence.changes import without_moves
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.forms import Form, Simplifier, is_literal
from tdab_behave.evidence.suite.languages import Language, language_of
from tdab_behave.evidence.suite.outcomes import Plan, execute
from tdab_behave.evidence.suite.results import CaseResult, Failure, Results, State
from tdab_behave.evidence.suite.roles import Role, role_of

MOST_FORMS = 300


@dataclass(frozen=True)
class Search:
    tried: int
    path: str = ""
    found: Form | None = None


def search_for_simpler(evidence: Evidence) -> Search:
    """Stops at the first form that does as well as the code itself."""
    simplifiers = _simplifiers(evidence)
    if not simplifiers:
        return Search(0)
    baseline = execute(evidence, evidence.files, Plan())
    if unfinished := (expected := baseline.known()).unfinished:
        raise Unknown(unfinished)
    # A form may loop for ever. A limit on CPU time stops it soon, and unlike a clock, stops no form on a busy machine.
    plan = Plan(fail_fast=not expected.red, cpu_seconds=2 + int(3 * baseline.seconds))
    constants = _constants(evidence, simplifiers, expected)
    forms = ((path, form) for path, simplifier in simplifiers.items() for form in simplifier.forms(constants[path]))
    tried = 0
    for tried, (path, form) in enumerate(forms, 1):
        if tried > MOST_FORMS:
            raise Unknown(f"the new code has more simpler forms than the limit of {MOST_FORMS}; none of those passed")
        if _does_as_well(execute(evidence, evidence.files.with_texts({path: form.text}), plan).results, expected):
            return Search(tried, path, form)
    return Search(tried)


def _simplifiers(evidence: Evidence) -> dict[str, Simplifier]:
    found = {}
    for change in without_moves(evidence.changes):
        language = language_of(change.path)
        if language and role_of(change.path, evidence.kata.spec) is Role.SOURCE and (added := change.added_lines):
            if language is not Language.PYTHON:
                raise Unknown(f"simpler forms are made of Python only, and the agent wrote {change.path}")
            try:
                found[change.path] = Simplifier(change.after, {number for number, _ in added})
            except (SyntaxError, ValueError, RecursionError) as error:
                raise Unknown(f"{change.path} cannot be parsed: {error}") from None
    return found


def _constants(
    evidence: Evidence, simplifiers: dict[str, Simplifier], expected: Results
) -> dict[str, dict[ast.expr, str]]:
    """The expressions that took one literal value in all the tests, which a single run shows."""
    keyed: list[tuple[str, ast.expr]] = []
    texts = {}
    for path, simplifier in simplifiers.items():
        texts[path] = simplifier.noting_values(len(keyed))
        keyed += [(path, node) for node in simplifier.variables]
    constants: dict[str, dict[ast.expr, str]] = defaultdict(dict)
    if not keyed:
        return constants
    run = execute(evidence, evidence.files.with_texts(texts), Plan())
    if not _does_as_well(run.results, expected):
        raise Unknown("the tests gave other results on a copy that only notes values; they may be flaky")
    values = defaultdict(set)
    for digest in run.notes.values():
        for note in map(json.loads, evidence.scratch.store.get(digest).splitlines()):
            values[note["key"]].add(note["value"])
    for key, (literal, *others) in sorted(values.items()):
        with suppress(SyntaxError, ValueError, RecursionError):
            if not others and is_literal(ast.parse(literal, mode="eval").body):
                constants[keyed[key][0]][keyed[key][1]] = literal
    return constants


def _does_as_well(results: Results | None, expected: Results) -> bool:
    """Each test gets as far as it did: what passed still passes, and what reached its assertion still does."""
    if results is None or results.unfinished:
        return False
    now = {str(case): _progress(case) for case in results.cases}
    kept_up = all(now.get(str(case), -1) >= _progress(case) for case in expected.cases)
    return kept_up and {error.file for error in results.load_errors} <= {error.file for error in expected.load_errors}


def _progress(case: CaseResult) -> int:
    if case.state is State.PASSED:
        return 3
    return {Failure.ASSERTION: 2, Failure.OTHER: 1}.get(case.failure, 0) if case.failure else 0
