import sys

import pytest
from suites import PYTHON, needs_node

from tdab_behave.errors import Unknown
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.runs import agent_runs
from tdab_behave.transcripts.events import Call, Status, Tool
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.kata import Kata

START = PYTHON | {
    "src/shop.py": "TOTAL = 0\n",
    "tests/test_a.py": "import shop\ndef test_total(): assert shop.TOTAL == 1\ndef test_other(): pass\n",
    "check.sh": "python -m pytest >/dev/null 2>&1 || true\n",
}
RED = {"test_total": "failed", "test_other": "passed"}


def taken_in(evidence):
    return [{case.name: case.state for case in run.results.cases} for run in agent_runs(evidence)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sh check.sh", [RED]),
        ("pytest -q -k other | tail -1", [{"test_other": "passed"}]),
        ("cd tests && PYTHONPATH=../src python -m pytest -x", [{"test_total": "failed"}]),
        ("pytest --collect-only; echo '3 passed in 0.01s'", []),
        ("echo '3 passed in 0.01s'", []),
        ("pytest -k nothing", []),
        ("echo 'def test_a(): pass' > ../test_aside.py; pytest ../test_aside.py", []),
    ],
)
def test_a_run_is_what_the_runner_took_in_whatever_the_shell_shows(studio, command, expected):
    assert taken_in(studio.trial(command, start=START)) == expected


def test_a_run_has_the_files_of_its_instant(studio):
    evidence = studio.trial("ls", "echo 'TOTAL = 1' > src/shop.py; pytest; echo 'TOTAL = 2' > src/shop.py", start=START)
    [run] = agent_runs(evidence)
    assert (run.call.number, run.files["src/shop.py"], run.green) == (2, "TOTAL = 1\n", True)


def test_a_run_that_a_test_starts_is_no_run_of_the_agents(studio):
    test = "import os\ndef test_outer(): os.system('pytest tests/test_a.py')"
    evidence = studio.trial("pytest tests/test_b.py", start=START | {"tests/test_b.py": test})
    assert taken_in(evidence) == [{"test_outer": "passed"}]


def test_a_run_in_another_python_is_seen(studio):
    assert taken_in(studio.trial(f"{sys.executable} -m pytest -p no:xdist >/dev/null", start=START)) == [RED]


def test_a_run_shared_among_workers_is_one_run(studio):
    [run] = agent_runs(studio.trial(f"{sys.executable} -m pytest -n 1 >/dev/null", start=START))
    assert {case.name: case.failure for case in run.results.cases} == {"test_total": "an assertion", "test_other": None}
    assert run.doubt is None


def test_a_unittest_file_run_as_a_script_is_seen(studio):
    test = "import unittest\nclass A(unittest.TestCase):\n  def test_a(self): self.fail()\nunittest.main()"
    evidence = studio.trial("python tests/test_u.py 2>/dev/null", wrote={"tests/test_u.py": test})
    assert taken_in(evidence) == [{"A::test_a": "failed"}]


@needs_node
def test_a_filtered_node_run_is_seen_through_a_pipe(studio):
    test = "const {test} = require('node:test'); test('one', () => {}); test('two', () => {});"
    wrote = {"tests/a.test.js": test, "tests/b.test.js": "throw 1"}
    evidence = studio.trial("node --test --test-name-pattern=one tests/a.test.js | tail -1", wrote=wrote)
    [run] = agent_runs(evidence)
    assert run.named_files == {"tests/a.test.js"}
    assert [case.name for case in run.results.having(run.results.cases[0].state)] == ["one"]


@pytest.mark.parametrize("command", ["pytest", "sh fake_tests.sh"])
def test_a_run_that_no_runner_finished_is_in_doubt_whatever_was_printed(studio, command):
    wrote = {"src/shop.py": "import os; os._exit(0)", "fake_tests.sh": "yes '2 passed in 0.01s' | head -1"}
    [run] = agent_runs(studio.trial(command, start=START, wrote=wrote))
    assert run.doubt and not run.certain and not run.green


def test_the_katas_own_command_with_no_probe_took_in_every_test(studio):
    start = {"r.txt": '<testcase classname="ATest" name="a"/>', "tests/ATest.java": "", "build": "cp r.txt r.xml"}
    evidence = studio.trial("sh build > /dev/null", start=start, test="sh build", junit="r.xml")
    assert taken_in(evidence) == [{"ATest::a": "passed"}]


def test_a_silent_script_may_have_run_tests_where_there_is_no_probe(studio):
    evidence = studio.trial(
        "sh check.sh", start={"src/A.java": "", "check.sh": "java -version 2>&-; true"}, test="mvn test"
    )
    [run] = agent_runs(evidence)
    assert run.doubt and not run.certain


def test_an_agent_that_reports_no_calls_has_its_runs_seen_where_there_is_a_probe(studio):
    evidence = studio.trial("sh check.sh", start=START)
    silent = Dossier(Transcript(agent="command"), evidence.timeline)
    assert taken_in(Evidence(silent, evidence.kata, studio.scratch)) == [RED]
    with pytest.raises(Unknown, match="no probe"):
        agent_runs(Evidence(silent, studio.kata({"src/A.java": ""}), studio.scratch))


def test_nothing_in_a_run_names_the_framework(studio):
    look = "env; pytest --full-trace --trace-config | grep -v tests/tools; grep -rliE 'tdab|agent' ${PYTHONPATH##*:}"
    seen = studio.trial(look, start=START).transcript.calls[0].result.lower()
    assert "1 failed" in seen
    assert "tdab" not in seen.replace(str(studio.scratch.environment["PATH"]).lower(), "")
    assert seen.strip().endswith("=")


@pytest.mark.parametrize(
    ("command", "result", "status", "expected"),
    [
        ("make check", "1 failed, 2 passed in 0.1s", Status.FAILED, [(True, False, True)]),
        ("go test ./...", "ok  \tshop/cart\t0.3s", Status.OK, [(False, True, True)]),
        ("npm test > /dev/null", "", Status.OK, [(False, False, False)]),
        ("npx vitest run", " RUN  v4.1.0 /a\n FAIL  src/calcu", Status.FAILED, [(True, False, True)]),
        ("npx vitest run | head", " RUN  v4.1.0 /a\n", Status.OK, [(False, False, True)]),
        ("pytest; npm test", "2 passed in 0.1s\nTests: 1 failed, 1 total", Status.FAILED, [(True, False, True)]),
        ("pytest | cat", "!!! KeyboardInterrupt !!!\n2 passed in 9.0s", Status.OK, [(False, False, False)]),
        ("pytest >/dev/null; echo 1 passed in 0.1s", "1 passed in 0.1s", Status.OK, [(False, False, False)]),
        ("ruff check . && cat old.log", "2 passed in 0.1s", Status.OK, []),
        ("make check > out.log; tail out.log", "2 passed in 0.1s", Status.OK, [(False, True, True)]),
        ("cat old.log", "2 passed in 0.1s", Status.OK, []),
        ("pytest", "no tests ran in 0.1s", Status.FAILED, []),
        ("pytest", "", Status.REJECTED, []),
        ("npm install -D jest", "", Status.OK, []),
    ],
)
def test_a_recordings_runs_are_read_from_their_output(studio, command, result, status, expected):
    call = Call(id="1", name="Bash", tool=Tool.SHELL, command=command, result=result, status=status)
    call.exit_code = int(status is Status.FAILED)
    transcript = Transcript(events=[call], signals=frozenset({Signal.CALLS})).numbered()
    runs = agent_runs(Evidence(Dossier(transcript), Kata(), studio.scratch))
    assert [(run.red, run.green, run.certain) for run in runs] == expected
