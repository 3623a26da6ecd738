"""`tdab resume`."""

import json
import signal

import pytest
from counting import PASSES, WORK, Counting, trial_verdicts, verdicts
from watching import eventually, nothing_is_left

VAGUE = """
    from behave import given, then

    @then("it is clear")
    def clear(context):
        if context.evidence.transcript.reply == "vague":
            raise ValueError("it cannot be told")

    @given("sums work")
    def sums(context):
        with open("sums.log", "a") as log:
            log.write("ran")
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_it_keeps_what_ended_and_runs_faults_and_the_rest(tmp_path, how):
    project = Counting(tmp_path / "shop", "pass", "fail", "vague", "crash", "hang")
    project.write("steps/own.py", VAGUE)
    project.feature({"Plain": ["Given sums work"]}, file="a")
    project.feature(
        {"Many": [*WORK, 'Then the file "result.txt" does not contain "fail"', "And it is clear"]}, "@trials=6"
    )
    project.feature({"Later": [*WORK, PASSES]}, file="x")
    with project.start("-D", "pass_rate=0.6") as behave:
        eventually(lambda: project.starts == 5)
        # The record catches up with the trials that have ended, though no other ends after them.
        eventually(
            lambda: len(json.loads((project.runs()[0] / "results.json").read_text())["scenarios"][1]["trials"]) == 4
        )
        behave.send_signal(how)
        behave.communicate()
    nothing_is_left(project)
    [folder] = project.runs()
    before = json.loads((folder / "results.json").read_text())
    project.feature({"Added since": [*WORK, PASSES]}, file="y")

    run = project.resume(folder.name, cwd=project.path / "katas")

    assert run.exit_code == 0, run.output
    assert verdicts(run) == {"Plain": "passed", "Many": "passed", "Later": "passed"}
    many = run.scenarios["Many"]
    assert trial_verdicts(many) == ["passed", "failed", "error", "passed", "passed", "passed"]
    assert sorted((each["number"], each["abandoned"]) for each in many["abandoned"]) == [
        (4, "retried"),
        (5, "interrupted"),
    ]
    assert project.starts == 5 + 3 + 1
    assert (project.path / "sums.log").read_text() == "ran"
    assert (run.results["finished"], run.results["stopped"], run.results["seed"]) == (True, None, before["seed"])
    assert (folder / "report" / "index.html").is_file()


@pytest.fixture
def capped(tmp_path):
    project = Counting(tmp_path / "shop")
    project.write("guidance/rules/CLAUDE.md", "Be good.\n")
    project.scenario(WORK[0], 'And the guidance "guidance/rules"', WORK[1], PASSES, tags="@trials=4")
    run = project.behave("-D", "max_trials=2", "-D", f"out={tmp_path / 'out'}")
    assert (run.exit_code, run.scenario["verdict"], project.starts) == (3, "inconclusive", 2)
    assert "-D max_trials=" in run.output
    return project, tmp_path / "out"


def test_a_cap_holds_over_all_sittings_until_it_is_raised(capped):
    project, folder = capped
    assert (project.resume(folder).exit_code, project.starts) == (3, 2)
    assert (project.resume(folder, "-D", "max_trials=4").exit_code, project.starts) == (0, 4)
    assert (project.resume(folder).exit_code, project.starts) == (0, 4)


def test_it_refuses_to_mix_trials_that_depended_on_other_things(capped):
    project, folder = capped
    stored = (folder / "results.json").read_bytes()
    feature = project.path / "features/work.feature"
    for file, old, new, message in [
        (project.path / "guidance/rules/CLAUDE.md", "good", "bad", "guidance: guidance/rules/CLAUDE.md changed"),
        (feature, "trials=4", "trials=2", "the number of trials"),
        (feature, "The work", "Other work", '"The work", which is gone'),
    ]:
        text = file.read_text()
        file.write_text(text.replace(old, new))
        run = project.resume(folder, "-D", "max_trials=9")
        assert (run.exit_code, project.starts) == (2, 2)
        assert message in run.output
        file.write_text(text)
    assert "is a run of a whole suite" in project.resume(folder, "-D", "shard=1/2").output
    assert (folder / "results.json").read_bytes() == stored


def test_rows_that_a_hook_adds_are_taken_up_wherever_the_run_had_got_to(tmp_path):
    project = Counting(tmp_path / "shop")
    project.write(
        "environment.py",
        """
        import os

        def before_feature(context, feature):
            if feature.name == os.environ.get("STOP_AT"):
                raise KeyboardInterrupt
            feature.scenarios[0].examples[0].table.add_row(["added"])
        """,
    )
    for name in ("One", "Two"):
        lines = [f"Feature: {name}", f"Scenario Outline: {name} <row>", *WORK, PASSES, "Examples:", "|row|", "|given|"]
        project.write(f"features/{name}.feature", "\n".join(lines))
    folder = project.behave("-D", "max_trials=1", env={"STOP_AT": "Two"}).folder
    assert (project.resume(folder).exit_code, project.starts) == (3, 1)
    cut_short = project.resume(folder, env={"STOP_AT": "One"})
    assert (cut_short.exit_code, list(verdicts(cut_short).values()).count("passed")) == (3, 1)
    run = project.resume(folder, "-D", "max_trials=4")
    assert (run.exit_code, project.starts, len(run.results["scenarios"])) == (0, 4, 4), run.output


def test_a_run_that_stopped_at_a_failure_goes_on_past_it(tmp_path):
    project = Counting(tmp_path / "shop", "fail")
    project.feature({"First": [*WORK, PASSES], "Second": [*WORK, PASSES]})
    folder = project.behave("--stop").folder
    run = project.resume(folder)
    assert (run.exit_code, project.starts, verdicts(run)) == (1, 2, {"First": "failed", "Second": "passed"})


def test_a_run_that_is_still_going_and_a_folder_that_is_no_run_are_refused(tmp_path):
    project = Counting(tmp_path / "shop", "hang")
    project.scenario(*WORK, PASSES)
    with project.start() as behave:
        eventually(lambda: project.starts)
        going, wrong = project.resume(project.runs()[0]), project.resume("katas")
        behave.terminate()
        behave.communicate()
    nothing_is_left(project)
    assert (going.exit_code, wrong.exit_code) == (2, 2)
    assert "still going" in going.output
    assert "katas is not a run folder" in wrong.output
