"""Reading what a test runner printed. It is all that a recording has, and the last resort elsewhere."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tdab_behave.evidence.suite.results import CaseResult, Failure, LoadError, Results, State, failure_in

_MOST_READ = 400_000
_LONGEST_LINE = 1000
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BANNER = re.compile(r"^(=+ test session starts =+$| RUN  v\d|TAP version \d)", re.MULTILINE)
_STATES = {
    State.PASSED: "pass passed ok xpass xpassed ✓ ✔ √",
    State.FAILED: "fail failed failure failures error errors cancelled ✕ × ✖",
    State.SKIPPED: "skip skipped xfail xfailed todo ○ ↓ ﹣",
}
_STATE_OF = {word: state for state, words in _STATES.items() for word in words.split()}


@dataclass(frozen=True)
class Printed:
    results: Results
    """The tests that the output names."""
    counts: Counter[State] | None
    """The runner's totals; None if they were cut off, or it gives none."""
    files: frozenset[str] = frozenset()
    """The test files that the output names."""
    verdict: State | None = None
    """What it says of the run besides the totals."""

    @property
    def red(self) -> bool:
        return self.results.red or self.verdict is State.FAILED or bool(self.counts and self.counts[State.FAILED])

    @property
    def green(self) -> bool:
        return not self.red and (self.verdict is State.PASSED or bool(self.counts and self.counts[State.PASSED]))

    @property
    def empty(self) -> bool:
        """It says that no test ran."""
        return self.counts is not None and not self.counts.total() and not self.red

    @property
    def whole(self) -> bool:
        """It names every test that ran."""
        return self.counts is not None and self.counts.total() <= len(self.results.cases + self.results.load_errors)


def read_output(text: str) -> Printed | None:
    """None if it is the output of no runner that we know."""
    kept = text if len(text) <= _MOST_READ else f"{text[: _MOST_READ // 2]}\n{text[-_MOST_READ // 2 :]}"
    plain = "".join(line[:_LONGEST_LINE].rstrip() + "\n" for line in COLOUR.sub("", kept).splitlines())
    readings = [dialect(plain) for dialect in _DIALECTS]
    # One line may start several runners, and is red if any of them is.
    counted = (
        each for each in sorted(readings, key=lambda each: not each.red) if each.counts is not None or each.verdict
    )
    partial = (each for each in readings if each.results.files or each.files or each.red)
    begun = Printed(Results(), None) if _BANNER.search(plain) else None
    return next(counted, None) or next(partial, begun)


def _all(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.MULTILINE)


def _totals(pattern: str, text: str) -> Counter[State] | None:
    """From the last line that matches, which lists such as `1 failed, 2 passed`."""
    if not (lines := list(_all(pattern, text))):
        return None
    counts: Counter[State] = Counter()
    for number, word in re.findall(r"(\d{1,9}) (\w+)", lines[-1][0]):
        if word in _STATE_OF:
            counts[_STATE_OF[word]] += int(number)
    return counts


def _case(file: str, name: str, word: str, error: str = "", case: str = "") -> CaseResult:
    state = _STATE_OF[word.lower()]
    if state is not State.FAILED:
        return CaseResult(file, name, state, case)
    return CaseResult(file, name, state, case, failure_in(error), error.strip().partition("\n")[0])


def _load(file: str, error: str) -> LoadError:
    return LoadError(file, failure_in(error), error.strip().partition("\n")[0])


def _results(cases: list[CaseResult], loads: list[LoadError]) -> Results:
    """A test that is named twice counts once, as last told: the details come at the end."""
    by_name = {(case.file, case.name, case.case): case for case in cases}
    return Results(tuple(by_name.values()), tuple({error.file: error for error in loads}.values()))


def _pytest(text: str) -> Printed:
    errors: dict[str, str] = {}
    sections = re.split(r"(?m)^_+ (?:ERROR (?:collecting|at \w+ of) )?(\S.*) _+$", text)
    for title, body in zip(sections[1::2], sections[2::2], strict=True):
        raised = re.findall(r"(?m)^E {1,12}((?:assert |[\w.]+(?:Error|Exception|Failed)\b|Failed: ).*)", body)
        errors[title] = raised[-1] if raised else ""

    def case(test: str, word: str, said: str | None = None) -> CaseResult:
        file, _, full = test.partition("::")
        name, _, parameters = full.partition("[")
        return _case(file, name, word, errors.get(full.replace("::", ".")) or said or "", parameters[:-1])

    test = r"\S+\.py::[^\s\[]+(?:\[.*?\])?"
    cases = [case(m[1], m[2]) for m in _all(rf"^({test}) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b", text)]
    cases += [case(m[2], m[1], m[3]) for m in _all(rf"^(PASSED|FAILED|ERROR) ({test})(?: - (.*))?$", text)]
    loads = [_load(m[1], errors.get(m[1]) or m[2] or "") for m in _all(r"^ERROR (\S+\.py)(?: - (.*))?$", text)]
    loads += [_load(title, error) for title, error in errors.items() if title.endswith(".py")]
    files = [m[1] for m in _all(r"^(\S+\.py) [.FEsxX]+(?: +\[ *\d+%\])?$", text)]
    counts = _totals(r"^(?:=+ )?(?:(?:\d+ (?:subtests )?\w+(?:, )?)+|no tests ran) in [\d.]+ ?s", text)
    interrupted = re.search(r"(?m)^!+ (KeyboardInterrupt|_pytest\.outcomes\.Exit)", text)
    return Printed(_results(cases, loads), None if interrupted else counts, frozenset(files))


def _unittest(text: str) -> Printed:
    def case(method: str, place: str, word: str, error: str = "") -> CaseResult:
        module, _, holder = place.removesuffix(f".{method}").rpartition(".")
        return _case(f"{module.replace('.', '/')}.py", f"{holder}::{method}", word, error)

    named = r"(\w+) \(([\w.]+)\)"
    cases = [case(m[1], m[2], m[3]) for m in _all(rf"^{named}(?:\n.*)? \.\.\. (ok|skipped)\b", text)]
    loads = []
    for section in re.split(r"(?m)^={70}$", text)[1:]:
        if head := re.match(r"\n(FAIL|ERROR): ([\w.]+) \(([\w.]+)\)", section):
            error = ["", *re.findall(r"(?m)^[\w.]+(?:Error|Exception)\b.*", section)][-1]
            if "_FailedTest" in head[3]:
                loads.append(_load(head[3].partition("_FailedTest.")[2].replace(".", "/") + ".py", error))
            else:
                cases.append(case(head[2], head[3], head[1], error))
    counts = None
    for end in _all(r"^Ran (\d{1,9}) tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(.*)", text):
        counts = Counter[State]()
        for expected, word, number in re.findall(r"(expected )?(failures|errors|skipped)=(\d{1,9})", end[2]):
            counts[State.SKIPPED if expected else _STATE_OF[word]] += int(number)
        counts[State.PASSED] = max(0, int(end[1]) - counts.total())
    return Printed(_results(cases, loads), counts)


def _jest(text: str) -> Printed:
    cases, loads = [], []
    sections = re.split(r"(?m)^ ?(?:PASS|FAIL) +(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$", text)
    for file, body in zip(sections[1::2], sections[2::2], strict=True):
        outline: list[str] = []
        for line in _all(r"^((?:  )+)(?:([✓✕√×○]) (?:skipped )?)?(.+?)(?: \(\d+ m?s\))?$", body.partition("●")[0]):
            outline[len(line[1]) // 2 - 1 :] = [line[3]]
            cases += [_case(file, "::".join(outline), line[2])] if line[2] else []
        for m in _all(r"^  ● (?!Console$)(.+)\n+(.*)", body):
            if m[1] == "Test suite failed to run":
                loads.append(_load(file, m[2]))
            else:
                cases.append(_case(file, m[1].replace(" › ", "::"), "failed", m[2]))
    counts = _totals(r"^Tests: +(?:\d+ \w+, )*\d+ total$|^No tests found", text)
    verdict = State.FAILED if re.search(r"(?m)^Test Suites: +\d+ failed", text) else None
    return Printed(_results(cases, loads), counts, frozenset(sections[1::2]), verdict)


def _vitest(text: str) -> Printed:
    file = r"(?:\|[^|\n]+\| )?(\S+\.[cm]?[jt]sx?)(?::\d+)*"
    listed = _all(rf"^ +([✓×↓]) {file} > (.+?)(?: \d+ms)?$", text)
    cases = [_case(m[2], m[3].replace(" > ", "::"), m[1]) for m in listed]
    failures = _all(rf"^ FAIL +{file} > (.+)(?=\n(?: FAIL .*\n){{0,50}}(.*))", text)
    cases += [_case(m[1], m[2].replace(" > ", "::"), "failed", m[3]) for m in failures]
    loads = [_load(m[1], m[2]) for m in _all(rf"^ FAIL +{file} \[ .* \]\n(.*)", text)]
    files = [m[1] for m in _all(rf"^ [✓❯↓] {file} +\(\d+", text)]
    counts = _totals(r"^ *Tests  (?:\d+ \w+.*\(\d+\)|no tests)$|^No test files found", text)
    verdict = State.FAILED if re.search(r"(?m)^ *Test Files +\d+ failed", text) else None
    return Printed(_results(cases, loads), counts, frozenset(files), verdict)


def _node(text: str) -> Printed:
    """Its TAP. Of the spec reporter, whose lines do not tell a suite from a test, only the totals are read."""
    cases, loads = [], []
    outline: list[str] = []
    pattern = r"^( *)(?:# Subtest: (.*)|(not )?ok \d+ - (.*?)( # (?:SKIP|TODO).*)?\n((?:\1  .*\n|\n)*))"
    for m in _all(pattern, text):
        depth, details = len(m[1]) // 4, m[6]
        if m[2] is not None:
            outline[depth:] = [m[2]]
        elif re.fullmatch(r"\S+\.[cm]?[jt]s", m[4]):
            loads += [LoadError(m[4], Failure.UNKNOWN, "the file failed")] if m[3] else []
        elif "type: 'suite'" not in details and "subtestsFailed" not in details:
            said = dict(re.findall(r"(?m)^ +(name|error): (?:\|-\n +)?'?(.*?)'?$", details))
            error = ": ".join(said[key] for key in ("name", "error") if key in said)
            word = "skip" if m[5] else "fail" if m[3] else "pass"
            cases.append(_case("", "::".join([*outline[:depth], m[4]]), word, error))
    counts: Counter[State] = Counter()
    for word, number in dict(re.findall(r"(?m)^[#ℹ] (pass|fail|cancelled|skipped|todo) (\d{1,9})$", text)).items():
        counts[_STATE_OF[word]] += int(number)
    return Printed(_results(cases, loads), counts if len(counts) > 1 else None)


def _go(text: str) -> Printed:
    """Go has no assertions: a test that fails without a panic has failed on its own check."""
    error = next((m[0] for m in _all(r"^panic: .*", text)), "AssertionError")
    cases = [_case("", m[2], m[1], error) for m in _all(r"^--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)", text)]
    complaint = next((m[1] for m in _all(r"^\S+\.go:\d+:\d+: (.*)", text)), "")
    loads = [_load("", complaint) for _ in _all(r"^FAIL\s+\S+ \[(?:build|setup) failed\]", text)]
    packages = {m[1] for m in _all(r"^(ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)", text)}
    verdict = State.FAILED if loads or "FAIL" in packages else State.PASSED if packages else None
    nothing_ran = verdict is None and re.search(r"\[no test(s to run| files)\]", text)
    return Printed(_results(cases, loads), Counter() if nothing_ran else None, verdict=verdict)


def _maven(text: str) -> Printed:
    counts = None
    for m in _all(r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})$", text):
        ran, failed, skipped = int(m[1]), int(m[2]) + int(m[3]), int(m[4])
        counts = Counter({State.PASSED: max(0, ran - failed - skipped), State.FAILED: failed, State.SKIPPED: skipped})
    loads = [_load("", m[1]) for m in _all(r"^\[ERROR\] \S+\.(?:java|kt):\[[\d,]+\] (.*)", text)]
    return Printed(_results([], loads[:1]), counts)


_DIALECTS: tuple[Callable[[str], Printed], ...] = (_pytest, _unittest, _jest, _vitest, _node, _go, _maven)
