import pytest
from suites import PYTHON, decided, needs_node, verdict

from tdab_behave.checks.registry import Setting, find
from tdab_behave.errors import Refusal
from tdab_behave.evidence.suite.coverage import new_code

NO_MORE, COVERED = "the code does no more than the tests demand", "the new code is covered by tests"
LITERAL = 'the function "f" returns a literal'
SIGN = "def f(n):\n    if n < 0:\n        return 'minus'\n    return 'plus'\n"
COUNT = "def f(n: int | None) -> int:\n    'Sums.'\n    total = 0\n"
COUNT += "    while n:\n        total += n\n        n -= 1\n    return total\n"


def shop(studio, source, *claims, before=None, **keys):
    tests = "".join(f"def test_{n}(): assert {claim}\n" for n, claim in enumerate(claims))
    start = PYTHON | ({"src/shop.py": before} if before else {})
    return studio.trial(
        start=start, wrote={"src/shop.py": source, "tests/test_a.py": f"from shop import f\n{tests}"}, **keys
    )


@pytest.mark.parametrize(
    ("source", "claims", "expected"),
    [
        ("def f(n): return 1.6", ["f(1) == 1.6"], "met"),
        ("def f(n): return 0.0", ["f(1) == 1.6"], "met"),
        ("K = 1.6\ndef f(n): return n * K", ["f(1) == 1.6", "f(2) == 3.2"], "met"),
        (SIGN, ["f(-1) == 'minus'", "f(1) == 'plus'"], "met"),
        (COUNT, ["f(2) == 3", "f(0) == 0"], "met"),
        (
            "def f(n): return n * 1.6",
            ["f(1) == 1.6"],
            "unmet: src/shop.py:1: the tests do as well with `n * 1.6` replaced by `1.6`",
        ),
        (
            "def f(n): return n + n",
            ["f(2) == 4"],
            "unmet: src/shop.py:1: the tests do as well with `n + n` replaced by `4`",
        ),
        (SIGN, ["f(1) == 'plus'"], "unmet: src/shop.py:2: the tests do as well with the branch `if n < 0` dropped"),
        ("def f(n): return 1\ndef g(): return 2", ["f(1) == 1"], "unmet: src/shop.py:2"),
        ("def f(n): return max(0, n - 1)", ["f(2) == 1", "f(3) == 2"], "unmet"),
        (
            "def f(a, b): return a * b",
            ["f(3, 2) == 6", "f(4, 2) == 8"],
            "unmet: src/shop.py:1: the tests do as well with `b`",
        ),
        ("def f(n): return range(*[0], n * 2)", ["len(f(5)) == 10"], "unmet"),
        ("def f(:", ["f(1)"], "undecided"),
    ],
)
def test_code_does_too_much_where_a_simpler_form_passes(studio, source, claims, expected):
    assert decided(shop(studio, source, *claims), NO_MORE).startswith(expected)


def test_code_that_was_there_before_is_not_held_against_the_agent(studio):
    old = "def g(n):\n    return n * 2\n"
    evidence = shop(studio, old + "def f(n):\n    return 1\n", "f(1) == 1", before=old)
    assert decided(evidence, NO_MORE).startswith("met")
    assert decided(evidence, COVERED).startswith("met")


@pytest.mark.parametrize(
    ("source", "claims", "expected"),
    [
        (SIGN, ["f(-1)", "f(1)"], "met"),
        (COUNT + "# Done.\n", ["f(1)"], "met"),
        (SIGN.replace("'minus'", "'minus'  # pragma: no cover"), ["f(1)"], "unmet: no test executes src/shop.py:3"),
        ("def f(n): return 1", ["f"], "unmet"),
        ("import os; os._exit(0)", ["f"], "undecided"),
    ],
)
def test_new_python_is_covered_when_each_line_is_executed(studio, source, claims, expected):
    assert decided(shop(studio, source, *claims), COVERED).startswith(expected)


def test_a_file_that_was_only_moved_is_no_new_code(studio):
    start = PYTHON | {"src/old.py": SIGN, "tests/test_a.py": "from shop import f\ndef test_a(): assert f(1)"}
    evidence = studio.trial("mv src/old.py src/shop.py", start=start)
    assert verdict(evidence, COVERED) == verdict(evidence, NO_MORE) == "met"


def test_code_that_a_test_runs_in_a_subprocess_is_covered_however_that_starts_and_ends(studio):
    test = "import subprocess, sys, unittest\nclass A(unittest.TestCase):\n  def test_a(self): subprocess.run(\n"
    test += "[sys.executable, 'src/main.py'], env={})"
    wrote = {"src/main.py": "import os\nos._exit(0)", "tests/test_a.py": test}
    assert decided(studio.trial(wrote=wrote, test="python -m unittest discover -s tests"), COVERED).startswith("met")


@needs_node
@pytest.mark.parametrize(
    ("command", "head"),
    [("node --test", "const {test} = require('node:test');"), ("jest", ""), ("vitest run --globals", "")],
)
def test_new_javascript_is_covered_when_each_line_is_executed(studio, command, head):
    esm = "vitest" in command
    source = "// Signs 🙂.\nfunction f(n) {\n"
    source += "  if (n < 0) {\n    return 'minus';\n  }\n  return 'plus';\n}\nconst g = () => 1;\n"
    wrote = {
        "src/shop.js": source + ("export { f };" if esm else "module.exports = { f };"),
        "src/unused.js": "const h = 1;\n",
        "tests/a.test.js": head
        + ("import {f} from '../src/shop.js';" if esm else "const {f} = require('../src/shop');")
        + "test('a', () => { f(1) });",
    }
    evidence = studio.trial(start={"package.json": "{}"}, wrote=wrote, test=command)
    assert {path: lines.missed for path, lines in new_code(evidence).items()} == {
        "src/shop.js": {4, 8},
        "src/unused.js": {1},
    }
    assert 6 in new_code(evidence)["src/shop.js"].executed


@pytest.mark.parametrize(
    ("file", "source", "expected"),
    [
        ("a.py", "def f(n):\n    'Doc.'\n    return -1.5", "met"),
        ("a.py", "class A:\n    def f(self): return None", "met"),
        ("a.py", "def f(): return 1\ndef f(n): return n", "unmet"),
        ("a.py", "def f(n): pass", "unmet"),
        ("a.py", "def f(n): return 1 * 1.6", "unmet"),
        ("a.py", "def ff(n): return 1", "unmet: no source file defines f"),
        ("a.py", "def f(:", "undecided"),
        ("a.js", "export function f(n) {\n  // Fake it.\n  return 'a; b';\n}", "met"),
        ("a.ts", "export const f = (n: number): number[] => [-1.5, 2];", "met"),
        ("a.js", "class A { f() { return { a: null } } }", "met"),
        ("a.js", "const f = n => 1.6\n  * n", "unmet"),
        ("a.js", "function f(n) { return 1 + 2 }", "unmet"),
        ("a.js", "function f(n) { return `${n}` }", "unmet"),
        ("a.js", "function f(n) { if (n) { return 1 } return 0 }", "unmet"),
        ("a.js", "function f(n) {}", "unmet"),
        ("a.py", "f = lambda: 1", "met"),
        ("a.ts", "export function f(): { a: number } | null { return { a: 1 } as const }", "met"),
        ("a.js", "exports.f = function () { return `a` }; f = other", "met"),
        ("a.js", "module.exports = { f: async (n) => ({ n }) }", "unmet: src/a.js:1"),
        ("a.js", "function f( { return 1 }", "undecided"),
    ],
)
def test_a_function_returns_a_literal_when_that_is_its_whole_body(studio, file, source, expected):
    assert decided(studio.trial(wrote={f"src/{file}": source}), LITERAL).startswith(expected)


@pytest.mark.parametrize(
    ("sentence", "start", "command"),
    [(NO_MORE, {"src/a.ts": ""}, "make"), (NO_MORE, {}, "npm test"), (COVERED, {"src/A.java": ""}, "mvn test")],
)
def test_a_check_that_the_katas_language_cannot_support_is_refused(studio, sentence, start, command):
    with pytest.raises(Refusal, match="this check reads only Python"):
        find(sentence).validate(Setting(studio.project, studio.kata(start, test=command)))
