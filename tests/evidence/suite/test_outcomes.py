import shutil

import psutil
import pytest
from suites import PYTHON, Studio, needs_node

from tdab_behave.errors import Unknown
from tdab_behave.evidence.suite.outcomes import outcomes
from tdab_behave.evidence.suite.results import Failure


def summary(evidence):
    results = outcomes(evidence, evidence.files)
    assert results.unfinished is None
    cases = {str(case): case.failure.name if case.failure else case.state.value for case in results.cases}
    return cases | {error.file: f"load {error.failure.name}" for error in results.load_errors}


PYTEST = {
    "src/shop.py": "def total():\n    assert False\n",
    "tests/test_a.py": """
        import pytest, shop

        @pytest.fixture
        def broken(): assert False

        class TestShop:
            @pytest.mark.parametrize("n", [1, 2])
            def test_one(self, n): assert n == 1, "NameError"

        def test_does_not_raise():
            with pytest.raises(ValueError): pass
        def test_name(): shop.missing()
        def test_import(): import missing
        def test_division(): 1 / 0
        def test_assert_in_source(): shop.total()
        def test_fixture(broken): pass
        def test_skip(): pytest.skip()
        @pytest.mark.xfail
        def test_xfail(): assert False
    """,
    "tests/test_b.py": "from shop import missing\n",
    "tests/test_c.py": "def (\n",
}


@pytest.mark.parametrize("command", ["python -m pytest -x", "PYTHONPATH=. pytest -q | tail -1"])
def test_pytest_gives_each_case_its_kind_of_failure_past_errors_and_pipes(studio, command):
    assert summary(studio.trial(wrote=PYTEST, test=command)) == {
        "tests/test_a.py::TestShop::test_one[1]": "passed",
        "tests/test_a.py::TestShop::test_one[2]": "ASSERTION",
        "tests/test_a.py::test_does_not_raise": "ASSERTION",
        "tests/test_a.py::test_name": "NAME",
        "tests/test_a.py::test_import": "IMPORT",
        "tests/test_a.py::test_division": "OTHER",
        "tests/test_a.py::test_assert_in_source": "OTHER",
        "tests/test_a.py::test_fixture": "OTHER",
        "tests/test_a.py::test_skip": "skipped",
        "tests/test_a.py::test_xfail": "skipped",
        "tests/test_b.py": "load IMPORT",
        "tests/test_c.py": "load SYNTAX",
    }


def test_a_conftest_that_does_not_load_stops_the_tests_beneath_it(studio):
    evidence = studio.trial(wrote={"tests/conftest.py": "import missing", "tests/test_a.py": "def test_a(): pass"})
    [error] = outcomes(evidence, evidence.files).load_errors
    assert error.failure is Failure.IMPORT
    assert error.stops("tests/test_a.py") and not error.stops("other/test_a.py")


def test_unittest_gives_each_case_its_kind_of_failure(studio):
    tests = """
        import unittest

        class Shop(unittest.TestCase):
            def test_good(self): pass
            def test_bad(self): self.assertEqual(1, 2)
            def test_name(self): missing
            @unittest.skip("later")
            def test_skip(self): pass
            def test_sub(self):
                for n in (1, 2):
                    with self.subTest(n=n): self.assertEqual(n, 1)

        class Broken(unittest.TestCase):
            @classmethod
            def setUpClass(cls): 1 / 0
            def test_never(self): pass
    """
    wrote = {"tests/test_a.py": tests, "tests/test_b.py": "import missing\n"}
    assert summary(studio.trial(wrote=wrote, test="python -m unittest discover -s tests")) == {
        "tests/test_a.py::Shop::test_good": "passed",
        "tests/test_a.py::Shop::test_bad": "ASSERTION",
        "tests/test_a.py::Shop::test_name": "NAME",
        "tests/test_a.py::Shop::test_skip": "skipped",
        "tests/test_a.py::Shop::test_sub[(n=2)]": "ASSERTION",
        "tests/test_a.py::Broken::test_never": "OTHER",
        "tests/test_b.py": "load IMPORT",
    }


@needs_node
@pytest.mark.parametrize(
    ("runner", "head", "suffix"),
    [
        ("node --test", "import {describe, test} from 'node:test'; import {equal} from 'node:assert';", "mjs"),
        ("jest", "const equal = (a, b) => expect(a).toBe(b);", "js"),
        (
            "vitest run",
            "import {describe, test, expect} from 'vitest'; const equal = (a: 1, b) => expect(a).toBe(b);",
            "ts",
        ),
    ],
)
def test_javascript_runners_behind_npm_give_each_case_its_kind_of_failure(studio, runner, head, suffix):
    tests = """
        describe('shop', () => {
          test('good', () => equal(1, 1));
          test('bad', () => equal(1, 2));
          test.skip('later', () => {});
        });
        test('name', () => missing());
    """
    a, b = f"tests/a.test.{suffix}", f"tests/b.test.{suffix}"
    wrote = {a: head + tests, b: "require('./missing')" if suffix == "js" else "import './missing.js'"}
    start = {"package.json": f'{{"scripts": {{"test": "{runner}"}}}}'}
    assert summary(studio.trial(start=start, wrote=wrote, test="npm test")) == {
        f"{a}::shop::good": "passed",
        f"{a}::shop::bad": "ASSERTION",
        f"{a}::shop::later": "skipped",
        f"{a}::name": "NAME",
        b: "load IMPORT",
    }


REPORT = """<testsuite>
  <testcase classname="com.shop.CartTest" name="adds()"/>
  <testcase classname="com.shop.CartTest" name="sums(int)[2]">
    <failure type="org.opentest4j.AssertionFailedError"/>
  </testcase>
  <testcase classname="com.shop.CartTest" name="empty"><error type="java.lang.NullPointerException"/></testcase>
  <testcase classname="shop/cart" name="TestTotal/two"><failure message="Failed">got 1, want 2</failure></testcase>
  <testcase classname="com.shop.CartTest" name="later"><skipped/></testcase>
</testsuite>"""


def test_any_runner_is_read_through_its_junit_reports(studio):
    start = {"report.txt": REPORT, "tests/com/shop/CartTest.java": ""}
    evidence = studio.trial(start=start, test="mkdir -p out; cp report.txt out/a.xml", junit="out/*.xml")
    assert summary(evidence) == {
        "tests/com/shop/CartTest.java::CartTest::adds": "passed",
        "tests/com/shop/CartTest.java::CartTest::sums[(int)[2]]": "ASSERTION",
        "tests/com/shop/CartTest.java::CartTest::empty": "OTHER",
        "cart::TestTotal[/two]": "ASSERTION",
        "tests/com/shop/CartTest.java::CartTest::later": "skipped",
    }


@pytest.mark.parametrize(
    "command",
    [
        "echo 'src/CartTest.java:4: error: cannot find symbol'; exit 1",
        "echo 'CartTests.cs(4,9): error CS0103: The name does not exist'; exit 1",
        """echo '<testcase name="TestMain"><failure message="Failed"/></testcase>' > a.xml; exit 1""",
    ],
)
def test_a_build_that_fails_stops_every_test(studio, command):
    evidence = studio.trial(start={"tests/CartTest.java": ""}, test=command, junit="a.xml")
    assert list(summary(evidence)) == [""]


def test_tests_run_without_what_an_earlier_build_left(studio):
    wrote = {"pom.xml": "", "tests/test_a.py": "import os\ndef test_a(): assert not os.path.exists('target')"}
    assert summary(studio.trial(wrote=wrote | {"target/A.class": ""})) == {"tests/test_a.py::test_a": "passed"}


def test_a_report_that_the_agent_left_is_not_taken_for_the_runners(studio):
    evidence = studio.trial(wrote={"out/a.xml": REPORT, "tests/CartTest.java": ""}, test="true", junit="out/*.xml")
    with pytest.raises(Unknown, match="no test results could be read"):
        outcomes(evidence, evidence.files)


def test_the_same_content_is_run_once_for_all_trials(studio, tmp_path):
    tests = {"tests/test_a.py": f"def test_a(): open('{tmp_path}/runs', 'a').write('x')"}
    for evidence in (studio.trial(wrote=tests), studio.trial(wrote=tests)):
        assert outcomes(evidence, evidence.files).green
    assert (tmp_path / "runs").read_text() == "x"


@pytest.mark.parametrize("command", ["python -m pytest", "python -m pytest; true"])
def test_what_a_test_leaves_running_is_ended(studio, tmp_path, command):
    test = "import subprocess\n"
    test += f"def test_a(): open('{tmp_path}/pid', 'w').write(str(subprocess.Popen(['sleep', '99']).pid))"
    evidence = studio.trial(wrote={"tests/test_a.py": test}, test=command)
    assert outcomes(evidence, evidence.files).green
    pid = int((tmp_path / "pid").read_text())
    left = [each for each in psutil.process_iter(["cmdline"]) if each.pid == pid and each.info["cmdline"]]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(left, timeout=10)[1])


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_tests_run_confined(tmp_path):
    studio = Studio(tmp_path)
    test = f"import os\ndef test_a(): assert not os.path.exists('{tmp_path}/katas')"
    evidence = studio.trial("pytest", start=PYTHON | {"tests/test_a.py": test})
    assert summary(evidence) == {"tests/test_a.py::test_a": "passed" if studio.scratch.confinement else "ASSERTION"}
    assert any(moment.witnessed for moment in evidence.timeline.moments)
    studio.scratch.remove()
