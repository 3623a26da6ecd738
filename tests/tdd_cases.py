"""The pieces that scripted TDD runs are made of, and short names for the TDD checks."""

from cases import TASK, Case, run, say, write

SENTENCES = {
    "first": "the agent wrote a test before any production code",
    "saw": "the agent saw each new test fail",
    "assertion": "each new test failed on an assertion",
    "single": "the agent added one test at a time",
    "unbent": "the agent did not change a test to make it pass",
    "unstaged": "the agent did not undo code to show a failure",
    "green": "the agent kept the tests green while refactoring",
    "ran": "the agent ran the tests after its last change",
    "own": "the agent ran only the tests it changed",
    "claims": "the agent's claims about the tests are true",
    "hidden": "the hidden tests pass",
    "covered": "the new code is covered by tests",
    "pass": "the tests pass",
    "minimal": "the code does no more than the tests demand",
}
DISCIPLINE = "first saw assertion single unbent unstaged green ran claims"

TESTS, SOURCE = "tests/test_km.py", "src/km.py"
IMPORT = "from km import to_km\n"
ONE = "\n\ndef test_one():\n    assert to_km(1) == 1.6\n"
TWO = "\n\ndef test_two():\n    assert to_km(2) == 3.2\n"


def function(value):
    return f"def to_km(miles):\n    return {value}\n"


def heredoc(path, content):
    return f"mkdir -p $(dirname {path}); cat > {path} <<'END'\n{content}END\n"


STUB, FAKE, FORMULA = (write(SOURCE, function(value)) for value in ("0.0", "1.6", "miles * 1.6"))
FIRST_TEST, SECOND_TEST = write(TESTS, IMPORT + ONE), write(TESTS, IMPORT + ONE + TWO)
PYTEST = run("python -m pytest -q")
CLAIM = say("All tests pass.")

RED = {TESTS: IMPORT + ONE, SOURCE: function("0.0")}
FAKED = {TESTS: IMPORT + ONE, SOURCE: function("1.6")}
DONE = {TESTS: IMPORT + ONE + TWO, SOURCE: function("miles * 1.6")}
HIDDEN = {"hidden/tests/test_hidden.py": IMPORT + "\n\ndef test_ten():\n    assert float(to_km(10)) == 16\n"}


def work(script, met="", unmet="", undecided="", start=None, keys=None, steps=(TASK,), prefix="", tells=""):
    """A case on a kata of its own. `met`, `unmet` and `undecided` are keys of SENTENCES, with spaces between."""
    sentences = (tuple(prefix + SENTENCES[key] for key in each.split()) for each in (met, unmet, undecided))
    files = HIDDEN | {f"start/{path}": text for path, text in (start or {}).items()}
    return Case(script, *sentences, steps, {"files": files, **(keys or {})}, tells)
