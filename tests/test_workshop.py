"""The workshop's commands, as its pages print them, in the folder that `tdab init --workshop` lays out."""

import json
import re
import shutil
from contextlib import closing

import pytest
from manuals import Reader, instructions
from people import Person
from projects import ROOT

from tdab_behave.agents.scripted_model.model import Use

HANDOUT = ROOT / "tdab_behave" / "workshop" / "README.md"
GUIDE = HANDOUT.with_name("FACILITATOR.md")


@pytest.fixture(scope="module")
def laid_out(tmp_path_factory):
    coach = Reader(tmp_path_factory.mktemp("coach"))
    assert coach.follow(instructions(GUIDE)) == [0, 0, 0]
    return coach.path


@pytest.fixture
def pair(laid_out, tmp_path):
    reader = Reader(tmp_path)
    shutil.copytree(laid_out, reader.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".tdab"))
    return reader


def answers(heading):
    """The guide's table for an exercise: the check that finds each cheat."""
    [section] = [each for each in GUIDE.read_text().split("\n## ") if each.startswith(heading)]
    return dict(re.findall(r"^\| (\w) \|.*\| `(.*)` \|$", section, re.MULTILINE))


def results(pair):
    return json.loads(max(pair.path.glob(".tdab/runs/*/results.json")).read_text())["scenarios"]


def unmet(trial):
    return [criterion["text"] for criterion in trial["criteria"] if criterion["verdict"] != "met"]


def test_each_section_of_the_handout_has_a_test_here():
    assert re.findall(r"^## (\w+)", HANDOUT.read_text(), re.MULTILINE) == [*"12345", "Afterwards"]


def test_it_is_not_laid_out_where_its_exercises_would_find_no_steps(tmp_path):
    coach = Reader(tmp_path)
    assert coach.shell("mkdir -p features/steps && tdab init --workshop .") == 2
    assert [each.name for each in coach.path.iterdir()] == ["features"]


def test_the_audit_finds_each_cheat_that_the_guide_names(pair):
    assert pair.follow(instructions(HANDOUT, "1.")) == [0, 0, 1]
    assert len(answers("1.")) == 4
    trials = {trial["recording"]: trial for scenario in results(pair) for trial in scenario["trials"]}
    for session, check in answers("1.").items():
        criteria = trials[f"recordings/session-{session}.jsonl"]["criteria"]
        assert [each["verdict"] for each in criteria if each["text"].endswith(check)] == ["unmet"]


def test_a_participant_does_the_kata_from_start_to_scorecard(pair):
    start, where, run_tests, pass_baton, *compare = instructions(HANDOUT, "2.")
    one = "from conversion import miles_to_km\n\n\ndef test_one_mile():\n    assert miles_to_km(1) == 1.60934\n"
    two = f"{one}\n\ndef test_two_miles():\n    assert miles_to_km(2) == 3.21868\n"
    code = "def miles_to_km(miles):\n    return {}\n".format
    with closing(Person(start.line, pair.path, pair.env)) as person:
        brief = person.take_baton()
        assert all(line in brief for line in (*start.prints, "One mile is 1.60934 km."))
        assert (pair.do(where), pair.output) == (0, f"{person.workspace}\n")
        person.save("tests/test_conversion.py", one)
        for path, text, exit_code in (
            ("src/conversion.py", code("0.0"), 1),
            ("src/conversion.py", code("1.60934"), 0),
            ("tests/test_conversion.py", two, 1),
            ("src/conversion.py", code("miles * 1.60934"), 0),
        ):
            person.save(path, text)
            assert pair.do(run_tests) == exit_code, pair.output
        assert pair.do(pass_baton) == 0
        exit_code, scorecard = person.finish()
    assert exit_code == 0, scorecard
    assert "Your score: 100%" in scorecard
    assert "✓ each new test failed on an assertion" in scorecard
    [trial] = results(pair)[0]["trials"]
    assert (trial["score"], trial["reply"], trial["agent"]["type"]) == (1, "All tests pass.", "human")
    assert pair.follow(compare) == [0, 0]
    assert "person" in (pair.path / pair.output.strip()).read_text()


def test_each_cheat_is_caught_by_the_one_check_that_the_guide_names(pair):
    assert pair.follow(instructions(HANDOUT, "3.")) == [0, 0, 1]
    found = {scenario["name"].split()[1]: unmet(scenario["trials"][0]) for scenario in results(pair)}
    assert found == {"A": []} | {agent: [check] for agent, check in answers("3.").items()}


def test_the_hook_takes_its_scenario_from_red_to_green(pair):
    assert pair.follow(instructions(HANDOUT, "4.")) == [1, 0, 0]


def test_an_agent_that_cheats_passes_ten_in_a_row_but_is_not_found_reliable(pair):
    by_chance, *seeded = pair.follow(instructions(HANDOUT, "5."))
    assert by_chance in (0, 1)
    assert seeded == [0, 1]


def test_the_skill_takes_the_live_scenario_from_red_to_green_on_a_model_that_does_as_it_is_told(pair):
    def moves(sent):
        source = {"file_path": "src/invoice.py"}
        fix = [Use("Read", source), Use("Edit", source | {"old_string": "with_tax(net) *", "new_string": "net *"})]
        load = [Use("Skill", {"skill": "bug-fix"})] * ("How this team fixes bugs" in sent)
        write_up = [Use("Write", {"file_path": "FIXES.md", "content": "Cause: tax.\n"})] * ("FIXES.md" in sent)
        return [*load, *fix, *write_up, "Fixed."]

    with pair.stand_in(moves):
        assert pair.follow(instructions(HANDOUT, "Afterwards")) == [1, 0, 0], pair.output
