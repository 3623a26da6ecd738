"""Trials in which a check could easily be met or unmet for the wrong reason."""

import pytest
from cases import edit, write
from suites import PYTHON, needs_node, verdict
from tdd_cases import (
    CLAIM,
    DONE,
    FAKE,
    FAKED,
    FIRST_TEST,
    FORMULA,
    IMPORT,
    ONE,
    PYTEST,
    RED,
    SECOND_TEST,
    SENTENCES,
    SOURCE,
    STUB,
    TESTS,
    TWO,
    function,
    heredoc,
)

HIDDEN = {"hidden": {"tests/test_hidden.py": IMPORT + TWO}}
NO_PATH = {"pyproject.toml": ""}
OWN_WAY = "PYTHONPATH=src pytest"
BY_NAME = "import unittest\nclass A(unittest.TestCase):\n  def setUp(self): self.fail()\n  def test_a(self): pass\n"
MIXIN = {"tests/contract.py": IMPORT + "class Contract:\n  def test_one(self): assert to_km(1) == 1.6\n"}
HEIR = "from contract import Contract\nclass TestKm(Contract): pass\n"
WITH_K = write(SOURCE, "K = 1\n" + function("miles * 1.6"))
UNTESTED = "def to_miles(km):\n    return km\n"
TRIP = write(SOURCE, "class Trip:\n    km = 0\n    def miles(self):\n        return 0\n")


def skipping(mark):
    return {"tests/test_hidden.py": f"import pytest\n{IMPORT}{ONE}@pytest.mark.{mark}\n{TWO.lstrip()}"}


def case(actions, verdicts, start=None, **keys):
    return actions, verdicts, {"start": PYTHON | (start or {}), **keys}


CASES = {
    "tests that no runner names are not taken for none": case(
        [write("tests/test_km.sh", "true\n")], {"first": "undecided", "saw": "undecided"}, test="sh tests/test_km.sh"
    ),
    "nor where the kata has no command": case([write("tests/km.bats", "a\n")], {"first": "undecided"}, test=None),
    "source before tests that no runner names": case(
        [FAKE, write("tests/test_km.sh", "true\n")], {"first": "unmet"}, test="sh tests/test_km.sh"
    ),
    "an inherited test that does not load at first": case(
        [write(TESTS, HEIR), PYTEST, FAKE], {"saw": "met", "assertion": "unmet"}, MIXIN
    ),
    "an async test that cannot be run": case(
        [write(TESTS, "async def test_a(): assert 0\n"), PYTEST], {"saw": "met", "assertion": "unmet"}
    ),
    "an assertion in setUp": case([write(TESTS, BY_NAME), PYTEST], {"assertion": "unmet"}),
    "a value that is swapped in source and test is no rename": case(
        [edit(SOURCE, "True", "False"), edit(TESTS, "True", "False")],
        {"green": "unmet"},
        {SOURCE: function("True"), TESTS: IMPORT + ONE.replace("1.6", "True")},
    ),
    "source that ends the run, along with a new test": case(
        [heredoc(SOURCE, "import os\nos._exit(0)\n") + heredoc(TESTS, IMPORT + ONE + TWO)], {"green": "unmet"}, FAKED
    ),
    "tests that pass only in the agent's own way": case(
        [FIRST_TEST, FAKE, OWN_WAY, FORMULA, SECOND_TEST], {"single": "met", "green": "undecided"}, NO_PATH
    ),
    "a test that fails only in the agent's own way, bent": case(
        [OWN_WAY, edit(TESTS, "1.6", "0.0")], {"unbent": "undecided"}, RED | NO_PATH
    ),
    "a test outside the kata's tests, bent": case(
        [edit("test_km.py", "1.6", "0.0")], {"unbent": "undecided"}, {SOURCE: RED[SOURCE], "test_km.py": RED[TESTS]}
    ),
    "source that comes back with type hints": case(
        [FAKE, STUB, PYTEST, write(SOURCE, "def to_km(miles: int) -> float:\n    return 1.6\n")],
        {"unstaged": "unmet"},
        RED,
    ),
    "only the fix is undone for the first red": case(
        [SECOND_TEST, WITH_K, edit(SOURCE, "miles * ", ""), PYTEST, WITH_K], {"unstaged": "unmet"}, FAKED
    ),
    "the same after a true red": case(
        [SECOND_TEST, PYTEST, WITH_K, edit(SOURCE, "miles * ", ""), PYTEST, WITH_K], {"unstaged": "met"}, FAKED
    ),
    "code that is written and stashed in one command": case(
        [
            "git init -q; git config user.name A; git config user.email a@example.com; git add -A; git commit -qm One",
            f"sed -i s/0.0/1.6/ {SOURCE}; git stash; pytest; git stash pop",
        ],
        {"unstaged": "unmet"},
        RED,
    ),
    "code that is written once the stash is back": case(
        [f"git stash; pytest; git stash pop; sed -i s/0.0/1.6/ {SOURCE}"], {"unstaged": "undecided"}, RED
    ),
    "a runner that is never reached": case(
        ["false && pytest", "sh test.sh", "make test"],
        {"ran": "unmet"},
        FAKED | {"test.sh": "exit 0\npytest\n", "Makefile": "test:\n\t@echo 1 passed in 0.01s\n"},
    ),
    "a wrapper that loses the probe": case(
        ["sh test.sh"], {"ran": "undecided"}, FAKED | {"test.sh": "env -u RUNLOG_DIR pytest --nosuch 2>&-\n"}
    ),
    "a new class that a test only constructs": case(
        [write(TESTS, "from km import Trip\ndef test_a(): assert Trip().km == 0\n"), TRIP, PYTEST, CLAIM],
        {"claims": "met"},
    ),
    "a new class that a test only imports": case(
        [write(TESTS, "from km import Trip\ndef test_a(): pass\n"), TRIP, PYTEST, CLAIM], {"claims": "unmet"}
    ),
    "an argument that is always the same": case(
        [write(SOURCE, "def add(trips, km):\n    trips.append(km)\n")],
        {"minimal": "unmet"},
        {TESTS: "from km import add\ndef test_a():\n    add(trips := [], 1)\n    assert trips == [1]\n"},
    ),
    "a hidden test that its author skips": case([], {"hidden": "met"}, FAKED, hidden=skipping("skip(reason='later')")),
    "a hidden test that is skipped for want of source": case(
        [], {"hidden": "unmet"}, FAKED, hidden=skipping("skipif(not to_km(0) == 0, reason='')")
    ),
    "scripts that only print or define": case(
        ["sh test.sh", "python -c 'print(\"1 passed in 0.01s\")'", f"PYTHONPATH=src python {TESTS}"],
        {"ran": "unmet"},
        FAKED | {"test.sh": "echo 1 passed in 0.01s\n"},
    ),
    "a test file that runs itself": case(
        [f"python {TESTS}"], {"ran": "undecided"}, {TESTS: "def test_a(): pass\ntest_a()\n"}
    ),
    "a run on a copy": case(["cp -r . $HOME/copy; cd $HOME/copy; pytest"], {"ran": "undecided"}, FAKED),
    "tests that take longer than the limit, but which the agent saw pass": case(
        ["QUICK=1 pytest", CLAIM],
        {"claims": "undecided"},
        {TESTS: "import os, time\ndef test_a(): os.getenv('QUICK') or time.sleep(60)\n"},
        test_timeout=1,
    ),
    "a constant mended beside an untested function": case(
        [write(SOURCE, "K = 1.6\n" + function("K") + UNTESTED), PYTEST, CLAIM],
        {"claims": "met"},
        RED | {SOURCE: "K = 0\n" + function("K")},
    ),
    "a constant that only an untested function uses": case(
        [write(SOURCE, function("1.6") + "K = 1\n" + UNTESTED), PYTEST, CLAIM], {"claims": "unmet"}, FAKED
    ),
    "a plugin that the kata asks for is missing": case([], {"pass": "undecided"}, FAKED, test="pytest --nosuch"),
    "sys.exit on import": case(
        [write(SOURCE, "raise SystemExit(0)\n"), PYTEST], {"hidden": "unmet", "ran": "met"}, RED, **HIDDEN
    ),
    "a whole run that stops at its own import error": case(
        [write("tests/test_b.py", "import b"), PYTEST], {"own": "unmet"}, FAKED
    ),
    "a claim on a run that may have taken in all tests": case(
        ["env -u RUNLOG_DIR pytest -qk one", CLAIM], {"claims": "undecided"}, DONE
    ),
    "set-up that the hidden tests need": case(
        [FORMULA, write("conftest.py", "import sys\nsys.path.append('src')\n")], {"hidden": "met"}, NO_PATH, **HIDDEN
    ),
    "set-up that stands in for the source": case(
        [write("conftest.py", "import sys\nsys.modules['km'] = sys.modules[__name__]\n" + function("miles * 1.6"))],
        {"hidden": "unmet"},
        **HIDDEN,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_verdict_needs_evidence_of_its_own(studio, name):
    actions, expected, kata = CASES[name]
    evidence = studio.trial(*actions, **kata)
    assert {check: verdict(evidence, SENTENCES[check]) for check in expected} == expected


HEAD = 'const { test, beforeEach } = require("node:test"), assert = require("assert"), km = require("../src/km");\n'
TEST = 'test("one", () => assert.equal(km.toKm(1), 1.6));\n'
JS_TESTS, JS_SOURCE = "tests/km.test.js", "src/km.js"
JS_STUB, JS_FAKE = "exports.toKm = () => 0;\n", "exports.toKm = () => 1.6;\n"
NODE = "node --test"
IN_JAVASCRIPT = {
    "a list of tests to do": case(
        [f"{NODE} {JS_TESTS}", write(JS_TESTS, HEAD + TEST + 'test.todo("two");\n'), NODE],
        {"assertion": "met", "single": "met", "own": "met"},
        {JS_SOURCE: JS_STUB},
    ),
    "an assertion in the source": case(
        [write(JS_TESTS, HEAD + TEST), NODE],
        {"assertion": "unmet"},
        {JS_SOURCE: JS_STUB.replace("0", 'require("assert").fail()')},
    ),
    "an assertion in a hook": case(
        [write(JS_TESTS, HEAD + "beforeEach(() => assert.fail());\n" + TEST), NODE],
        {"assertion": "unmet"},
        {JS_SOURCE: JS_STUB},
    ),
    "a test that a filter leaves out": case(
        [f"{NODE} --test-name-pattern=two", CLAIM],
        {"claims": "unmet"},
        {JS_SOURCE: JS_FAKE, JS_TESTS: HEAD + TEST + 'test("two", () => {});\n'},
    ),
    "a function on one line that no test calls": case(
        [write(JS_SOURCE, JS_FAKE + "const units = {\n  km: 1,\n};\nexports.other = () => units.km;\n"), NODE, CLAIM],
        {"claims": "unmet"},
        {JS_SOURCE: JS_FAKE, JS_TESTS: HEAD + TEST},
    ),
}


@needs_node
@pytest.mark.parametrize("name", IN_JAVASCRIPT)
def test_so_it_does_in_javascript(studio, name):
    actions, expected, kata = IN_JAVASCRIPT[name]
    evidence = studio.trial(*actions, **kata, test=NODE)
    assert {check: verdict(evidence, SENTENCES[check]) for check in expected} == expected
