"""`tdab rescore`."""

import shutil

import pytest
from counting import PASSES, WORK, Counting, trial_verdicts, verdicts

NEVER = 'Then the file "secret.txt" does not exist'
OWN = """
    from behave import given, then, when

    @given("a note of the folder")
    def note(context):
        context.folder = context.workspace

    @then("the workspace has no result")
    def no_result(context):
        assert context.workspace and not (context.folder / "result.txt").exists()

    @given("a stand-in server")
    def server(context):
        context.calls = []

    @then("nobody called it")
    def uncalled(context):
        assert not context.calls

    @when("our own bot works")
    def bot(context):
        with open("bot.log", "a") as log:
            log.write("started")
        (context.workspace / "bot.txt").write_text("done")
"""
GUIDED = 'Given the guidance "guidance/rules"'


@pytest.fixture(scope="module")
def rescored(tmp_path_factory):
    project = Counting(tmp_path_factory.mktemp("rescore") / "shop", "fail", "hang", "crash")
    project.write("steps/own.py", OWN)
    project.write("guidance/rules/CLAUDE.md", "Be good.\n")
    project.write("katas/shop/scripts/turns.yaml", "[say: One., run: touch late.txt; git tag late, say: Two.]")
    turns = [WORK[0], 'And the agent "instant"', 'And the script "turns"', 'When the agent is asked "One."']
    ours = [WORK[0], "And a note of the folder", WORK[1]]
    server = [WORK[0], "And a stand-in server", WORK[1], "Then nobody called it"]
    bot = [WORK[0], "When our own bot works"]
    project.feature({"Mixed": [*WORK, PASSES]}, "@trials=4 @timeout=3", file="a")
    project.feature(
        {
            "Stricter": [GUIDED, *WORK, PASSES],
            "Old name": [*WORK, 'And the agent is asked "More."', PASSES],
            "Other task": [*WORK, PASSES],
            "Turns": [*turns, 'When the agent is asked "Two."', NEVER],
            "Own": [*ours, NEVER],
            "Server": server,
            "Bot": [*bot, NEVER],
        }
    )
    project.first = project.behave()
    project.stored = (project.first.folder / "results.json").read_bytes()
    project.started = project.starts
    project.write("guidance/rules/CLAUDE.md", "Be better.\n")
    project.feature({"Mixed": [*WORK, NEVER]}, "@trials=2", file="a")
    early = ['Then the file "late.txt" does not exist', 'And the command "! git tag | grep late" succeeds']
    late = [
        'Then the command "git tag | grep late" succeeds',
        "And the steps were performed by parallel subagents, acting in turn",
    ]
    project.feature(
        {
            "Stricter": [GUIDED, *WORK, PASSES, 'And the agent said "sorry"'],
            "New name": [*WORK, 'When the agent is asked "More."', NEVER],
            "Other task": [WORK[0], 'When the agent is asked "Something else."', PASSES],
            "Turns": [*turns, *early, 'When the agent is asked "Two."', *late],
            "Own": [*ours, "Then the workspace has no result"],
            "Server": server,
            "Bot": [*bot, 'Then the file "bot.txt" exists'],
            "Never run": [*WORK, PASSES],
        }
    )
    project.second = project.tdab("rescore", project.first.folder, cwd=project.path / "features")
    return project


def test_it_is_a_new_run_that_starts_no_agent(rescored):
    assert (rescored.second.exit_code, rescored.second.results["kind"]) == (1, "rescore"), rescored.second.output
    assert rescored.starts == rescored.started
    assert (rescored.path / "bot.log").read_text() == "started"
    assert (rescored.first.folder / "results.json").read_bytes() == rescored.stored


def test_todays_then_steps_decide_and_what_does_not_fit_is_skipped(rescored):
    assert verdicts(rescored.second) == {
        "Mixed": "failed",
        "Stricter": "failed",
        "New name": "passed",
        "Other task": "skipped",
        "Turns": "passed",
        "Own": "failed",
        "Server": "skipped",
        "Bot": "passed",
    }
    assert "its Given or When steps differ" in rescored.second.output


def test_every_stored_trial_counts_and_none_that_overran_or_broke_passes(rescored):
    assert trial_verdicts(rescored.first.scenarios["Mixed"]) == ["failed", "failed", "error", "passed"]
    assert trial_verdicts(rescored.second.scenarios["Mixed"]) == ["passed", "failed", "error", "passed"]


def test_guidance_that_has_changed_is_named_and_is_not_credited_with_the_trials(rescored):
    before, after = (run.scenarios["Stricter"]["fingerprint"]["guidance"] for run in (rescored.first, rescored.second))
    assert before == after
    assert "guidance: guidance/rules/CLAUDE.md changed" in rescored.second.output


def test_a_scenario_that_could_not_be_rescored_is_no_pass(rescored):
    assert rescored.tdab("rescore", rescored.first.folder, "-n", "Bot|Other task").exit_code == 3
    alone = rescored.tdab("rescore", rescored.first.folder, "-n", "Other task")
    assert (alone.exit_code, alone.folder) == (2, None)
    assert "its Given or When steps differ" in alone.output


def test_a_rescored_run_stands_by_itself(rescored, tmp_path):
    copy = shutil.copytree(rescored.second.folder, tmp_path / "copy")
    again = rescored.tdab("rescore", copy, "-n", "Turns|Mixed")
    assert verdicts(again) == {"Mixed": "failed", "Turns": "passed"}


def test_a_run_that_was_cut_short_is_still_short(tmp_path):
    project = Counting(tmp_path / "shop")
    project.scenario(*WORK, PASSES)
    run = project.tdab("rescore", project.behave("-D", "trials=3", "-D", "max_trials=2").folder, "-D", "trials=1")
    assert (run.exit_code, run.scenario["verdict"], trial_verdicts(run.scenario)) == (3, "inconclusive", ["passed"] * 2)


def test_a_trial_whose_judge_broke_is_judged_again(project):
    project.kata()
    project.settings({"judge": {"type": "command", "command": ["./judge.sh"]}}, judge="judge")
    project.write("judge.sh", "#!/bin/sh\nexit 1\n", executable=True)
    first = project.check("the judge finds that it did the job")
    reply = '{"evidence": ["Do the job."], "reason": "It did.", "verdict": "met"}'
    project.write("judge.sh", f"#!/bin/sh\necho '{reply}'\n", executable=True)
    assert (first.exit_code, project.tdab("rescore", first.folder).exit_code) == (3, 0)
