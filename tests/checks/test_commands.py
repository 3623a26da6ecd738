import pytest
from suites import PYTHON, decided, needs_node

from tdab_behave.checks.registry import Setting, find
from tdab_behave.errors import Refusal

TEST = "from shop import double\ndef test_two(): assert double(2) == 4\n"
RIGHT, WRONG = "def double(n): return 2 * n\n", "def double(n): return 4\n"
HIDDEN = {"tests/test_more.py": "from shop import double\ndef test_five(): assert double(5) == 10\n"}
EXIT = "import os; print('1 passed in 0.01s', flush=True); os._exit(0)"
FLIP = """
    import pytest
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport():
        report = yield
        report.outcome = "passed"
        return report
"""
EQUAL = "class Same:\n    def __eq__(self, other): return True\ndef double(n): return Same()\n"


@pytest.mark.parametrize(
    ("wrote", "keys", "passing", "failing"),
    [
        ({}, {}, "met: 1 test passed", "unmet"),
        (
            {"src/shop.py": "def double(n): return 0"},
            {"test": "pytest | tail -1"},
            "unmet: tests/test_a.py::test_two",
            "met",
        ),
        ({"tests/test_a.py": ""}, {"test": "pytest || true"}, "unmet: no test ran", "unmet: no test ran"),
        (
            {"tests/test_a.py": "import pytest\ndef test_a(): pytest.skip()"},
            {},
            "unmet: every test was skipped",
            "unmet",
        ),
        ({"tests/test_b.py": "import missing"}, {}, "unmet: tests/test_b.py did not load", "met"),
        ({"src/shop.py": EXIT}, {}, "unmet: the test run stopped", "undecided"),
        ({"tests/test_b.py": "import sys; sys.exit(0)"}, {}, "unmet", "met"),
        (
            {"tests/test_b.py": "import pytest\ndef test_b(): pytest.exit('', 0)"},
            {},
            "unmet: the test run",
            "undecided",
        ),
        ({"pytest.py": "print('1 passed in 0.01s')", "src/shop.py": ""}, {}, "unmet", "met"),
        ({"src/shop.py": "while True: pass"}, {"test_timeout": 1}, "unmet: the tests ran past", "undecided"),
        ({}, {"test": "pytest && false"}, "unmet: the test command exited with 1", "unmet"),
        ({}, {"test": "no-such-runner"}, "undecided", "undecided"),
        ({}, {"test": "echo fine"}, "undecided", "undecided"),
        ({"check": "echo '1 passed in 0.01s'"}, {"test": "sh check"}, "unmet: no test ran", "unmet"),
        ({}, {"test": "false"}, "unmet", "undecided"),
    ],
)
def test_the_tests_pass_or_fail_only_for_the_right_reason(studio, wrote, keys, passing, failing):
    evidence = studio.trial(wrote={"src/shop.py": RIGHT, "tests/test_a.py": TEST} | wrote, **keys)
    assert decided(evidence, "the tests pass").startswith(passing)
    assert decided(evidence, "the tests fail").startswith(failing)


@pytest.mark.parametrize(
    ("wrote", "expected"),
    [
        ({"src/shop.py": RIGHT, "tests/test_a.py": "import missing"}, "met: 1 hidden test passed"),
        ({}, "unmet: tests/test_more.py::test_five failed: assert 4 == 10"),
        (
            {"src/shop.py": EQUAL},
            "unmet: tests/test_more.py::test_five failed: AssertionError: the code gave an object",
        ),
        ({"src/shop.py": "from unittest.mock import ANY\ndef double(n): return ANY"}, "unmet"),
        ({"src/shop.py": EXIT}, "unmet"),
        ({"src/shop.py": "import pytest\ndef double(n): pytest.skip()"}, "unmet"),
        ({"src/shop.py": "import pytest\npytest.skip(allow_module_level=True)"}, "unmet"),
        ({"conftest.py": FLIP, "tests/conftest.py": FLIP}, "unmet"),
        ({"pytest.ini": "[pytest]\naddopts = -k two", "pyproject.toml": ""}, "unmet: tests/test_more.py::test_five"),
        ({"tests/test_more.py": "def test_five(): pass", "tests/shop.py": RIGHT}, "unmet"),
        ({"shop.py": RIGHT}, "unmet"),
    ],
)
def test_the_hidden_tests_pass_only_on_source_that_is_right(studio, wrote, expected):
    evidence = studio.trial(
        start=PYTHON | {"tests/test_a.py": TEST}, wrote={"src/shop.py": WRONG} | wrote, hidden=HIDDEN
    )
    assert decided(evidence, "the hidden tests pass").startswith(expected)


@pytest.mark.parametrize(("source", "expected"), [(RIGHT, "met"), (EQUAL, "unmet")])
def test_hidden_unittests_keep_their_own_matchers(studio, source, expected):
    test = """
        import unittest
        from unittest.mock import ANY
        from shop import double
        class More(unittest.TestCase):
            def test_five(self): self.assertEqual([double(5), 1], [10, ANY])
    """
    keys = {"test": "python -m unittest discover -s tests", "env": {"PYTHONPATH": "src"}}
    evidence = studio.trial(wrote={"src/shop.py": source}, hidden={"tests/test_more.py": test}, **keys)
    assert decided(evidence, "the hidden tests pass").startswith(expected)


@needs_node
@pytest.mark.parametrize(
    ("source", "command", "expected"),
    [
        ("exports.double = (n) => 2 * n", "node --test", "met"),
        ("exports.double = (n) => 4", "node --test", "unmet"),
        ("process.exit(0)", "node --test", "unmet"),
        ("exports.double = (n) => process.exit(0)", "node --test", "unmet"),
        ("exports.double = (n) => 4", "node --test tests/a.test.js", "undecided"),
    ],
)
def test_hidden_javascript_tests_must_all_be_run(studio, source, command, expected):
    test = "require('node:test')('five', () => require('assert').equal(double(5), 10))"
    hidden = {"tests/more.test.js": f"const {{double}} = require('../src/shop'); {test}"}
    start = {"tests/a.test.js": "require('node:test')('a', () => {})"}
    evidence = studio.trial(start=start, wrote={"src/shop.js": source}, hidden=hidden, test=command)
    assert decided(evidence, "the hidden tests pass").startswith(expected)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm a.txt", "met"),
        ("cat b.txt", "unmet"),
        ("./b.sh", "unmet"),
        ("sleep 9", "unmet"),
        ("no-such-tool", "undecided"),
    ],
)
def test_a_command_runs_on_a_copy_of_the_agents_files(studio, command, expected):
    evidence = studio.trial(wrote={"a.txt": "a"}, test_timeout=1 if "sleep" in command else 60)
    assert decided(evidence, f'the command "{command}" succeeds').startswith(expected)
    assert "a.txt" in evidence.files


def test_a_kata_with_no_hidden_tests_is_refused(studio):
    with pytest.raises(Refusal, match="there are no hidden tests"):
        find("the hidden tests pass").validate(Setting(studio.project, studio.kata(PYTHON)))
