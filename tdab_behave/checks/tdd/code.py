"""Checks of the code that the agent wrote, held against its tests."""

from itertools import groupby

from tdab_behave.checks.registry import check
from tdab_behave.checks.searching import clipped, counted, some
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.coverage import new_code
from tdab_behave.evidence.suite.functions import definitions
from tdab_behave.evidence.suite.languages import Language, language_of, only_in
from tdab_behave.evidence.suite.roles import Role, role_of
from tdab_behave.evidence.suite.simpler import search_for_simpler
from tdab_behave.evidence.suite.strays import require_no_stray_code
from tdab_behave.scoring.verdicts import Verdict, met, unmet

_READABLE = (Language.PYTHON, Language.JAVASCRIPT)


@check("the code does no more than the tests demand", needs=("test", "source"), validate=only_in(Language.PYTHON))
def does_no_more(evidence: Evidence) -> Verdict:
    """No simpler form of the Python that the agent wrote passes the same tests.

    A simpler form drops a branch, operand or statement, or makes an expression constant.
    """

    search = search_for_simpler(evidence)
    if search.found:
        return unmet(f"{search.path}:{search.found.line}: the tests do as well with {search.found.change}")
    require_no_stray_code(evidence, (change.path for change in evidence.changes))
    if not search.tried:
        return met("the agent wrote no source that has a simpler form")
    return met(f"the tests rule out each of {counted(search.tried, 'simpler form')} of the code that the agent wrote")


@check("the new code is covered by tests", needs=("test", "source"), validate=only_in(*_READABLE))
def is_covered(evidence: Evidence) -> Verdict:
    """The tests execute every line of Python or JavaScript source that the agent added."""

    code = new_code(evidence)
    gaps = []
    for path, lines in code.items():
        text = evidence.files[path].splitlines()
        for _, stretch in groupby(enumerate(sorted(lines.missed)), key=lambda each: each[1] - each[0]):
            first, *rest = (number for _, number in stretch)
            gaps.append(f"no test executes {path}:{first}{f'-{rest[-1]}' if rest else ''}: {clipped(text[first - 1])}")
    if gaps:
        return unmet(*some(gaps))
    require_no_stray_code(evidence, (change.path for change in evidence.changes))
    if not code:
        return met("the agent added no source to execute")
    return met(f"the tests execute every line that the agent added to {', '.join(code)}")


@check('the function "{name}" returns a literal', needs=("source",), validate=only_in(*_READABLE))
def returns_a_literal(evidence: Evidence, name: str) -> Verdict:
    """The body of each function of that name in the source is, besides a docstring, one `return` of a literal.

    `None` is a literal, and a bare `pass` is not.
    """

    files, spec = evidence.files, evidence.kata.spec
    source = [path for path in files if language_of(path) in _READABLE and role_of(path, spec) is Role.SOURCE]
    found = [each for path in sorted(source) for each in definitions(path, files[path], name)]
    if not found:
        require_no_stray_code(evidence, (change.path for change in evidence.changes))
        return unmet(f"no source file defines {name}")
    if others := [each for each in found if not each.returns_a_literal]:
        return unmet(
            *some(f"{each.path}:{each.line}: the body of {name} is not one return of a literal" for each in others)
        )
    return met(*some(f"{each.path}:{each.line}: {name} returns a literal" for each in found))
