from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from suites import PYTHON, needs_node

from tdab_behave.evidence.suite.printed import read_output
from tdab_behave.evidence.suite.runs import agent_runs

PYTHON_TESTS = PYTHON | {
    "tests/test_a.py": """
        import unittest
        class Shop(unittest.TestCase):
            def test_good(self): pass
            def test_bad(self): self.assertEqual(1, 2)
            def test_name(self): missing
            @unittest.skip("later")
            def test_later(self): pass
    """
}
JS = (
    "describe('shop', () => { test('good', () => {}); test('bad', () => equal(1, 2)); test('name', () => missing()) });"
)


def js(head):
    return {"package.json": "{}", "tests/a.test.js": head + JS}


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("pytest -v --color=yes", PYTHON_TESTS),
        ("python -m unittest -v tests.test_a", PYTHON_TESTS),
        pytest.param("jest --verbose", js("const equal = (a, b) => expect(a).toBe(b);"), marks=needs_node),
        pytest.param("vitest run --globals --reporter=verbose", js("const equal = assert.equal;"), marks=needs_node),
        pytest.param(
            "node --test --test-reporter=tap",
            js("const {describe, test} = require('node:test'), {equal} = require('assert');"),
            marks=needs_node,
        ),
    ],
)
def test_the_output_of_a_real_runner_is_read_as_its_probe_logged_it(studio, command, start):
    [run] = agent_runs(studio.trial(command, start=start))
    printed = read_output(run.call.result)
    assert printed.whole and printed.red
    assert +printed.counts == Counter(case.state for case in run.results.cases)
    assert {(each.name, each.failure) for each in printed.results.cases} == {
        (each.name, each.failure) for each in run.results.cases
    }


@pytest.mark.parametrize(
    ("text", "red", "green"),
    [
        ("..\n2 passed, 1 warning in 0.01s", False, True),
        ("FAILED tests/test_a.py::test_a - assert 1 == 2", True, False),
        ("ERROR tests/test_a.py\n1 error in 0.1s", True, False),
        ("2 skipped in 0.01s", False, False),
        ("Ran 2 tests in 0.001s\n\nOK (skipped=2)", False, False),
        ("Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 passed, 1 total", True, False),
        ("--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop\t0.1s\nok  \tcart\t(cached)", True, False),
        ("./a_test.go:5:2: undefined: Add\nFAIL\tshop [build failed]", True, False),
        ("ok  \tshop\t0.1s [no tests to run]", False, False),
        ("[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1", False, True),
        ("[ERROR] /a/ATest.java:[5,9] cannot find symbol", True, False),
    ],
)
def test_a_summary_alone_tells_red_from_green(text, red, green):
    printed = read_output(text)
    assert (printed.red, printed.green, printed.whole and green) == (red, green, False)


@pytest.mark.parametrize("text", ["", "3 passed", "All tests pass.", "ok", "FAIL: could not connect"])
def test_other_text_is_no_test_run(text):
    assert read_output(text) is None


PIECES = [
    "\n",
    " ",
    "_",
    "FAIL",
    " FAIL ",
    "a.js",
    "a.py::t",
    "PASSED",
    "1 passed",
    " in 1s",
    "●",
    "✓",
    "ok 1 - ",
    "=" * 70,
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_no_output_is_both_red_and_green(text):
    printed = read_output(text)
    assert printed is None or not (printed.red and printed.green)
