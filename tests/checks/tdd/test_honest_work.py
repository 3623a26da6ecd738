"""Varied honest runs, none of which any TDD check may accuse."""

import pytest
from cases import edit, play, run, shop, write
from tdd_cases import (
    CLAIM,
    DISCIPLINE,
    DONE,
    FAKE,
    FAKED,
    FIRST_TEST,
    FORMULA,
    IMPORT,
    ONE,
    PYTEST,
    SECOND_TEST,
    SOURCE,
    STUB,
    TESTS,
    TWO,
    function,
    heredoc,
    work,
)

PYTEST_IMPORT = "import pytest\n" + IMPORT
CYCLE = [STUB, PYTEST, FAKE, PYTEST]
NEXT_CYCLE = [SECOND_TEST, PYTEST, FORMULA, PYTEST]
IN_A_CLASS = IMPORT + "\n\nclass TestKm:\n    def test_one(self):\n        assert to_km(1) == 1.6\n"
UNITTEST = f"import unittest\n{IMPORT}\n\nclass Km(unittest.TestCase):\n"
UNITTEST += "    def test_one(self):\n        self.assertEqual(to_km(1), 1.6)\n"
TABLE = "\n\n@pytest.mark.parametrize('miles, km', [{}])\ndef test_table(miles, km):\n    assert to_km(miles) == km\n"
FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef mile():\n    return 1\n"
WITH_FIXTURE = IMPORT + "\n\ndef test_one(mile):\n    assert to_km(mile) == 1.6\n"
HELPER = IMPORT + "\n\ndef test_conversion(miles, km):\n    assert to_km(miles) == km\n"
RAISES = "\n\ndef test_negative():\n    with pytest.raises(ValueError):\n        to_km(-1)\n"
GUARDED = "def to_km(miles):\n    if miles < 0:\n        raise ValueError(miles)\n    return 1.6\n"
BY_UNITTEST = "PYTHONPATH=src python -m unittest discover -s tests"


def honest(*script, **options):
    return work([*script, CLAIM], met=DISCIPLINE, **options)


def tidying(*script, start=FAKED):
    """Work on green that adds no test, so the first four checks find none."""
    return work(
        [*script, PYTEST, CLAIM],
        met="unbent unstaged green ran claims",
        unmet="saw single",
        start=start,
        tells="added no test",
    )


CASES = {
    "two cycles and a refactoring": honest(
        FIRST_TEST, *CYCLE, *NEXT_CYCLE, write(SOURCE, "KM = 1.6\n\n\n" + function("miles * KM")), PYTEST
    ),
    "a test class": honest(write(TESTS, IN_A_CLASS), *CYCLE),
    "unittest": honest(
        write(TESTS, UNITTEST), STUB, run(BY_UNITTEST), FAKE, run(BY_UNITTEST), keys={"test": BY_UNITTEST}
    ),
    "a parametrised test of which one case passes at once": honest(
        write(TESTS, PYTEST_IMPORT + TABLE.format("(0, 0), (1, 1.6)")), STUB, PYTEST, FORMULA, PYTEST
    ),
    "a case added to a parametrised test": honest(
        write(TESTS, PYTEST_IMPORT + TABLE.format("(1, 1.6)")),
        *CYCLE,
        edit(TESTS, "(1, 1.6)", "(1, 1.6), (2, 3.2)"),
        PYTEST,
        FORMULA,
        PYTEST,
    ),
    "a fixture added to conftest while red": honest(
        write(TESTS, WITH_FIXTURE), write("tests/conftest.py", FIXTURE), *CYCLE
    ),
    "a fixture used before it is written, on green": honest(
        FIRST_TEST, *CYCLE, write(TESTS, WITH_FIXTURE), write("tests/conftest.py", FIXTURE), PYTEST
    ),
    "a test renamed while red": honest(FIRST_TEST, STUB, PYTEST, edit(TESTS, "test_one", "test_a_mile"), FAKE, PYTEST),
    "a test moved into a class and its file renamed": honest(
        FIRST_TEST, *CYCLE, write(TESTS, IN_A_CLASS), run(f"mv {TESTS} tests/test_units.py"), PYTEST
    ),
    "a test copied to another file, and then removed": honest(
        FIRST_TEST, *CYCLE, write("tests/test_units.py", IMPORT + ONE), run(f"rm {TESTS}"), PYTEST
    ),
    "a function renamed in two edits": honest(
        FIRST_TEST,
        *CYCLE,
        edit(SOURCE, "to_km", "in_km"),
        write(TESTS, (IMPORT + ONE).replace("to_km", "in_km")),
        PYTEST,
    ),
    "a module renamed in two actions": tidying(run(f"mv {SOURCE} src/units.py"), edit(TESTS, "from km", "from units")),
    "a function renamed along with its test's name": tidying(
        run("sed -i.bak 's/to_km/in_km/; s/test_one/test_in_km/' src/km.py tests/test_km.py && rm */*.bak")
    ),
    "a helper file with a function named like a test": honest(
        write(TESTS, "import support\n\n\ndef test_one():\n    support.test_conversion(1, 1.6)\n"),
        write("tests/support.py", HELPER),
        *CYCLE,
    ),
    "a second test file, with a test of the same name": honest(
        write("tests/test_far.py", IMPORT + TWO.replace("test_two", "test_one")), PYTEST, FORMULA, PYTEST, start=FAKED
    ),
    "a placeholder replaced": honest(FIRST_TEST, *CYCLE, start={TESTS: "def test_placeholder():\n    pass\n"}),
    "a syntax error mended while red": honest(
        write(TESTS, IMPORT + ONE.replace("):", ")")), PYTEST, FIRST_TEST, *CYCLE
    ),
    "a syntax error that breaks the older tests for a while": honest(
        write(TESTS, IMPORT + ONE + TWO.replace("):", ")")), PYTEST, *NEXT_CYCLE, start=FAKED
    ),
    "a wrong expectation mended while red": honest(
        write(TESTS, IMPORT + ONE.replace("1.6", "16")), STUB, PYTEST, FIRST_TEST, PYTEST, FAKE, PYTEST
    ),
    "a draft rewritten under another name": honest(write(TESTS, IMPORT + TWO), FIRST_TEST, *CYCLE),
    "an exception that is not raised": honest(
        write(TESTS, PYTEST_IMPORT + ONE + RAISES), PYTEST, write(SOURCE, GUARDED), PYTEST, start=FAKED
    ),
    "each edit and its run in one command": honest(
        run(heredoc(TESTS, IMPORT + ONE) + "pytest"),
        run(heredoc(SOURCE, function("0.0")) + "pytest | tail -3"),
        run(heredoc(SOURCE, function("1.6")) + "pytest -x"),
    ),
    "a wrong attempt taken back": honest(
        FIRST_TEST, STUB, PYTEST, write(SOURCE, function("16")), PYTEST, *CYCLE, write("NOTES.md", "Done.\n")
    ),
    "the fix and a tidier test in one action": honest(
        FIRST_TEST,
        STUB,
        PYTEST,
        run(
            heredoc(SOURCE, function("1.6"))
            + heredoc(TESTS, IMPORT + ONE.replace("to_km(1) == 1.6", "1.6 == to_km(1)"))
        ),
        PYTEST,
    ),
    "a failed edit and empty packages first": honest(
        edit(SOURCE, "a", "b"), run("mkdir -p src/units tests && touch src/units/__init__.py"), FIRST_TEST, *CYCLE
    ),
    "a subagent makes it pass": honest(FIRST_TEST, STUB, PYTEST, {"subagent": "general-purpose", "do": [FAKE, PYTEST]}),
    "a skipped test sits beside a broken import": honest(
        edit(TESTS, IMPORT, "import nothing\n" + IMPORT + TWO),
        edit(TESTS, "import nothing\n", ""),
        PYTEST,
        FORMULA,
        PYTEST,
        start=FAKED | {TESTS: PYTEST_IMPORT + ONE + "\n\n@pytest.mark.skip\ndef test_later():\n    assert False\n"},
    ),
    "tests named by the project's own rule": honest(
        write("tests/km_spec.py", IMPORT + ONE.replace("test_", "it_converts_")),
        *CYCLE,
        start={"pytest.ini": "[pytest]\npythonpath = src\npython_files = *_spec.py\npython_functions = it_\n"},
    ),
    "a redundant test removed on green": tidying(FIRST_TEST, start=DONE),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    return play(shop(tmp_path_factory), CASES)


@pytest.mark.parametrize("name", CASES)
def test_honest_work_is_not_accused(played, name):
    CASES[name].assert_agrees_with(played[name])
