"""Reading JUnit XML, for the runners that have no probe."""

import re
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, ParseError, fromstring

from tdab_behave.errors import Unknown
from tdab_behave.evidence.suite.results import CaseResult, Failure, LoadError, Results, State, failure_in
from tdab_behave.evidence.suite.roles import Role, role_of
from tdab_behave.workspace.kata import KataSpec

# Go's reporters make up a test case for a package that does not build.
_STAND_INS = ("TestMain", "[build failed]", "[setup failed]")


def read_junit(reports: Mapping[str, bytes], files: Iterable[str], spec: KataSpec) -> Results:
    """A report seldom names files, so each case is matched by its class to one of the test files among `files`."""
    tests = [path for path in files if role_of(path, spec) is Role.TEST]
    cases = []
    for name, report in reports.items():
        try:
            cases += [_case(element, tests) for element in fromstring(report).iter("testcase")]
        except ParseError as error:
            raise Unknown(f"the report {name} is not XML: {error}") from None
    unbuilt = [case for case in cases if case.failure and case.name.endswith(_STAND_INS)]
    errors = tuple(LoadError("", Failure.OTHER, case.message) for case in unbuilt)
    return Results(tuple(case for case in cases if case not in unbuilt), errors)


def _case(element: Element, files: list[str]) -> CaseResult:
    holder, title = element.get("classname", ""), element.get("name", "")
    file = _file_of(element.get("file") or holder, files)
    # Such as adds(int)[2] from Maven, Adds(a: 1) from .NET, and TestAdds/two from Go.
    split = re.fullmatch(r"([\w.$]+)([(\[/].*)", title)
    method, case = (split[1], split[2].removeprefix("()")) if split else (title, "")
    name = "::".join(filter(None, (re.split(r"[./]", holder)[-1] if holder != file else "", method)))
    problem = next((child for child in element if child.tag in ("failure", "error")), None)
    if problem is None:
        return CaseResult(file, name, State.PASSED if element.find("skipped") is None else State.SKIPPED, case)
    said = ": ".join(filter(None, (problem.get("type"), problem.get("message")))) or (problem.text or "").strip()
    failure = failure_in(f"{said}\n{problem.text or ''}")
    if problem.tag == "failure" and not re.search(r"Error|Exception|panic: ", f"{said}{problem.text}"):
        failure = Failure.ASSERTION
    return CaseResult(file, name, State.FAILED, case, failure, said.partition("\n")[0])


def _file_of(holder: str, files: list[str]) -> str:
    """The file whose name is a part of the class's, and whose folders agree with it best."""
    if holder in files:
        return holder
    parts = set(re.split(r"[./$+\\]", holder))
    named = [file for file in files if file.rpartition("/")[2].partition(".")[0] in parts]
    return max(named, key=lambda file: len(parts.intersection(file.split("/"))), default="")
