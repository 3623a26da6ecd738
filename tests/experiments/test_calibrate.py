"""`tdab calibrate` on twelve trials. Six of them leave a TODO, and each is run twice."""

import json

import pytest
import yaml
from judging import reply
from projects import Project

CHECK = 'the file "note.txt" contains "TODO"'


def judge(script):
    return {"type": "command", "command": ["bash", "-c", script]}


def says(verdict):
    return f"echo '{reply(verdict, ['Do the job.'], 'So it seems.')}'"


JUDGES = {
    "careful": judge(f"if grep -q '^+TODO'; then {says('met')}; else {says('unmet')}; fi"),
    "lenient": judge(says("met")),
    "broken": judge("exit 1"),
}


@pytest.fixture(scope="module")
def calibrate(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("calibrate") / "shop")
    project.settings(JUDGES, judge="careful", trials=2)
    project.kata()
    scenarios = []
    for number in range(12):
        script = [{"write": "note.txt", "content": f"{'TODO' if number % 2 else 'done'} {number}\n"}]
        project.write(f"katas/shop/scripts/{number}.yaml", yaml.safe_dump(script))
        scenarios.append(
            f'Scenario: Note {number}\nGiven the kata "shop"\nAnd the script "{number}"\n'
            f'When the agent is given the task "job"\nThen {"" if number % 2 else "it is not true that "}{CHECK}\n'
            "And no subagent inherited history\n"
        )
    project.write("features/notes.feature", "Feature: Notes\n" + "".join(scenarios))
    run = project.behave()
    assert run.exit_code == 0, run.output

    def calibrated(*arguments, labels=None):
        chosen = ["--labels", project.write("labels.yaml", yaml.safe_dump(labels))] if labels else []
        return project.tdab("calibrate", run.folder, *chosen, *arguments)

    return calibrated


def figures(run):
    return json.loads(run.output[run.output.index("{") :])


def test_a_judge_that_agrees_with_the_checks_passes_and_identical_trials_count_once(calibrate):
    run = calibrate("--json")
    assert run.exit_code == 0, run.output
    found = figures(run)
    assert (found["cases"], found["agreement"], found["kappa"], found["disagreements"]) == (12, 1, 1, [])


def test_a_judge_that_passes_everything_fails_with_its_false_passes_listed(calibrate):
    run = calibrate("--judge", "lenient")
    assert run.exit_code == 1
    assert run.output.count(f"✗ {CHECK}   (labelled unmet, judged met)") == 6
    assert all(text in run.output for text in ("Note 4, trial 1", "Cohen's kappa  0.00", "false passes   6 of 6"))


def test_a_team_words_its_own_criterion_and_a_check_labels_it(calibrate):
    run = calibrate("--json", labels=[{"criterion": "the work is finished", "check": f"it is not true that {CHECK}"}])
    assert (run.exit_code, figures(run)["kappa"]) == (1, -1)


def test_a_few_labels_of_a_teams_own_cannot_pass_a_judge(calibrate):
    labels = [
        {"criterion": "work is left", "scenario": "Note 0", "verdict": "unmet"},
        {"criterion": "work is left", "scenario": "Note 1", "trial": 2, "verdict": "met"},
    ]
    run = calibrate("--json", labels=labels)
    assert (run.exit_code, figures(run)["agreement"], figures(run)["verdict"]) == (3, 1, "inconclusive")


def test_a_judge_that_breaks_is_an_error(calibrate):
    run = calibrate("--judge", "broken")
    assert run.exit_code == 3
    assert "the judge broke" in run.output


@pytest.mark.parametrize(
    ("arguments", "labels", "complaint"),
    [
        (["--judge", "instant"], None, "is scripted"),
        (["--kappa", "7"], None, "is not a share"),
        ([], [{"criterion": "x", "scenario": "Note 1", "verdict": "met"}], "all 2 labels are met"),
        ([], [{"criterion": "x", "scenario": "Nope 1", "verdict": "met"}], 'Did you mean "Note 1"'),
        ([], [{"criterion": "x", "scenario": "Note 1", "trial": 9, "verdict": "met"}], "no such trial"),
        ([], [{"criterion": "x", "check": "the tests pass"}], "no decided check"),
        ([], [{"criterion": " ", "check": CHECK}], '"criterion" is empty'),
        ([], [{"criterion": "x"}], 'labels.yaml:1: a label has either "verdict" or "check"'),
    ],
)
def test_what_could_measure_nothing_is_refused(calibrate, arguments, labels, complaint):
    run = calibrate(*arguments, labels=labels)
    assert run.exit_code == 2
    assert complaint in run.output
