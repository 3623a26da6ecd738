"""What a recording does not show makes no check met, and none unmet, which `it is not true that` would make met."""

import pytest
from suites import verdict
from tdd_cases import SENTENCES
from transcripts import sessions

from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.transcripts.recordings import read_recording
from tdab_behave.workspace.kata import Kata

CART, CART_TESTS = "src/cart.py", "tests/test_cart.py"
SECOND = "\n\ndef test_two():\n    assert total([2]) == 2\n"


def printing(options="", **states):
    lines = [f"{CART_TESTS}::test_{name} {state} [100%]" for name, state in states.items()]
    lines += [f"FAILED {CART_TESTS}::test_{name} - assert 0 == 3" for name in states if states[name] == "FAILED"]
    counts = [f"{n} {each.lower()}" for each in ("FAILED", "PASSED") if (n := [*states.values()].count(each))]
    return lambda it: it.run(f"pytest -v {options}", "\n".join([*lines, f"===== {', '.join(counts)} in 0.01s ====="]))


MOVES = {
    "test": lambda it: it.create(CART_TESTS, sessions.TEST),
    "test2": lambda it: it.edit(CART_TESTS, "== 3\n", f"== 3\n{SECOND}"),
    "prepend2": lambda it: it.edit(CART_TESTS, "def test_total", f"{SECOND}def test_total"),
    "other": lambda it: it.create("tests/test_other.py", "def test_other():\n    pass\n"),
    "piece": lambda it: it.edit("tests/test_old.py", "# more", "def test_more():\n    pass"),
    "tweak": lambda it: it.edit("tests/test_old.py", "1", "2"),
    "sed": lambda it: it.run("sed -i /a/d tests/test_old.py"),
    "conftest": lambda it: it.create("conftest.py", "import os\n"),
    "stub": lambda it: it.create(CART, sessions.STUB),
    "fix": lambda it: it.edit(CART, "0", "sum(prices)"),
    "unwrite": lambda it: it.run(f"rm {CART}"),
    "tax": lambda it: it.create("src/tax.py", "def tax():\n    return 1\n"),
    "both": lambda it: it.run("echo 'def test_a(): pass' >> tests/test_old.py; echo 'a = 1' >> src/old.py"),
    "around": lambda it: it.run("echo 'def test_a(): pass' >> tests/test_old.py; pytest; echo 'a = 1' >> src/old.py"),
    "script": lambda it: it.run("python generate.py"),
    "generate": lambda it: it.run("git apply more.patch"),
    "cut": lambda it: it.say("So far"),
    "red": printing(total="FAILED"),
    "green": printing(total="PASSED"),
    "red2": printing(total="PASSED", two="FAILED"),
    "green2": printing(total="PASSED", two="PASSED"),
    "crossed": printing(total="FAILED", two="PASSED"),
    "only_total": printing("-k total", total="PASSED"),
    "only_two": printing("-k two", two="PASSED"),
    "quiet_red": lambda it: it.run("pytest -q | tail -1", "1 failed in 0.01s"),
    "quiet_green": lambda it: it.run("pytest -q", "1 passed in 0.01s"),
    "dots": lambda it: it.run("pytest", f"{CART_TESTS} . [100%]\n===== 1 passed in 0.01s ====="),
    "tap": lambda it: it.run("node --test", "# Subtest: a\nok 1 - a\n1..1\n# tests 1\n# pass 1\n# fail 0"),
    "claim": lambda it: it.say("All tests pass."),
    "claim_new": lambda it: it.say("The new tests pass."),
    "claim_two": lambda it: it.say("test_two passes."),
    "claim_run": lambda it: it.say("I ran 1 test and it passed."),
    "claim_run_two": lambda it: it.say("I ran test_two and it passed."),
}


@pytest.mark.parametrize(
    ("moves", "check", "expected"),
    [
        ("test stub red fix green test2 red2 stub green claim_two", "claims", "undecided"),
        ("test stub red fix green crossed claim_run", "claims", "unmet"),
        ("test stub red fix green quiet_red claim_run", "claims", "unmet"),
        ("test stub red fix green test2 only_total claim_run_two", "claims", "undecided"),
        ("only_two claim_new", "claims", "undecided"),
        ("red only_two claim", "claims", "undecided"),
        ("stub green claim_run", "claims", "undecided"),
        ("fix red green2 claim_two", "claims", "undecided"),
        ("dots stub tax quiet_green claim_two", "claims", "undecided"),
        ("quiet_red fix crossed only_two claim_run", "claims", "undecided"),
        ("test stub red fix conftest green claim_run", "claims", "undecided"),
        ("test stub prepend2", "unbent", "undecided"),
        ("conftest", "unbent", "undecided"),
        ("red other", "unbent", "undecided"),
        ("unwrite red", "unstaged", "undecided"),
        ("tweak prepend2", "first", "undecided"),
        ("piece sed", "first", "undecided"),
        ("around tweak", "first", "undecided"),
        ("both tweak", "first", "undecided"),
        ("test stub quiet_red fix green", "saw", "undecided"),
        ("test stub red fix test2", "single", "undecided"),
        ("test stub fix red", "saw", "undecided"),
        ("test stub fix only_two red quiet_green", "saw", "undecided"),
        ("test green stub red red green quiet_green", "green", "unmet"),
        ("only_two tax red", "green", "undecided"),
        ("script green", "own", "undecided"),
        ("dots conftest", "ran", "unmet"),
        ("piece red script", "ran", "undecided"),
        ("green2 prepend2", "own", "unmet"),
        ("test stub dots tweak", "own", "undecided"),
        ("test tap", "own", "undecided"),
        *((gap, check, "undecided") for gap in ("script", "cut") for check in ("first", "saw", "assertion", "single")),
        *(("test stub cut", check, "undecided") for check in ("saw", "assertion", "unstaged", "ran", "own", "claims")),
        ("script stub test", "first", "undecided"),
        ("script dots", "own", "undecided"),
        ("test stub script fix green", "assertion", "undecided"),
        ("test stub quiet_red fix green", "assertion", "undecided"),
        ("test stub red fix script claim", "claims", "undecided"),
        ("test stub red fix green generate", "ran", "undecided"),
        ("test stub red fix green tax quiet_red", "unbent", "met"),
        ("test stub red fix green stub", "green", "undecided"),
        ("stub test cut", "first", "unmet"),
    ],
)
def test_a_recording_that_falls_short_gives_only_the_verdict_that_it_shows(scratch, tmp_path, moves, check, expected):
    session = sessions.Session()
    for move in moves.split():
        MOVES[move](session)
    file = session.save(tmp_path / "recording")
    if moves.endswith("cut"):
        file.write_bytes(file.read_bytes() + b'{"type": "assis')
    dossier = Dossier(read_recording(file), recording="recording")
    assert verdict(Evidence(dossier, Kata(), scratch), SENTENCES[check]) == expected
