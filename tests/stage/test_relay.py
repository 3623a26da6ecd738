"""The relay: who performs each step, and what happens when one of them dies."""

import json
import signal

import psutil
import pytest
from watching import eventually, nothing_is_left, processes_of

START = 'Given the kata "shop"\nWhen the agent is given the task "job"\n'


def test_four_subagents_are_launched_together_and_act_in_turn(project):
    project.kata()
    project.scenario(START, "Then the agent changed nothing", "Finally the workspace is reset", tags="@trials=3")
    run = project.behave()
    trials = run.scenario["trials"]
    assert len({step["pid"] for trial in trials for step in trial["steps"]}) == 12
    for trial in trials:
        steps = trial["steps"]
        assert [step["role"] for step in steps] == ["stagehand", "actor", "critic", "stagehand"]
        assert max(step["launched"] for step in steps) <= steps[0]["started"]
        moments = [moment for step in steps for moment in (step["started"], step["ended"])]
        assert moments == sorted(moments)
        assert len((run.folder / trial["folder"] / "baton.log").read_text().splitlines()) == 8


def test_trials_run_side_by_side_each_in_its_own_workspace(project):
    meeting = project.path.parent / "meeting"
    meeting.mkdir()
    project.own_agent('touch "$1/$RANDOM$RANDOM"; until [ $(ls "$1" | wc -l) = 4 ]; do sleep 0.02; done; pwd', meeting)
    then = "Then the agent changed nothing"
    both = "".join(f"@trials=2\nScenario: {name}\n{START}{then}\n" for name in "AB")
    project.write("features/work.feature", f"Feature: Work\n{both}")
    run = project.behave("-D", "timeout=60")
    assert run.exit_code == 0
    assert len({trial["reply"] for each in run.scenarios.values() for trial in each["trials"]}) == 4


@pytest.fixture
def stuck(project):
    """A run whose agent hangs in its first attempt, having left a detached server. Finally leaves a mark."""
    marks = project.path.parent / "marks"
    marks.mkdir()

    def start(*arguments):
        project.own_agent(
            '[ -e "$1/acted" ] && exit; setsid sleep 600 & touch "$1/acted"; exec tail -f /dev/null', marks
        )
        tidy = f'Finally the command "echo >> {marks}/tidied" is run'
        project.scenario(START, "Then the agent changed nothing", tidy)
        runner = project.start(*arguments)
        eventually((marks / "acted").exists)
        [agent] = eventually(lambda: [each for each in processes_of(project) if each.name() == "tail"])
        line = agent.parents()
        position = line.index(psutil.Process(runner.pid))
        return runner, line[position - 1], line[position - 2]

    def outcome(runner):
        output = runner.communicate(timeout=90)[0]
        assert nothing_is_left(project)
        [scenario] = json.loads((project.runs()[0] / "results.json").read_text())["scenarios"]
        tidied = len((marks / "tidied").read_text()) if (marks / "tidied").exists() else 0
        return runner.returncode, scenario, tidied, output

    return start, outcome


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_a_dead_or_stuck_holder_is_noticed_and_finally_still_runs(stuck, number):
    start, outcome = stuck
    runner, _, actor = start()
    actor.send_signal(number)
    code, scenario, tidied, _ = outcome(runner)
    [attempt] = scenario["abandoned"]
    assert (code, scenario["verdict"], attempt["abandoned"], tidied) == (0, "passed", "retried", 2)
    assert "the actor subagent" in attempt["reason"]


def test_without_retries_a_dead_director_is_an_error(stuck):
    start, outcome = stuck
    runner, director, _ = start("-D", "retries=0")
    director.kill()
    code, scenario, _, output = outcome(runner)
    assert (code, scenario["verdict"]) == (3, "error")
    assert "the director was killed by SIGKILL" in output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_tidies_up_and_is_no_pass(stuck, number):
    start, outcome = stuck
    runner, _, _ = start()
    runner.send_signal(number)
    code, scenario, tidied, output = outcome(runner)
    assert (scenario["verdict"], scenario["trials"], tidied) == ("inconclusive", [], 1)
    if number != signal.SIGKILL:
        assert (code, scenario["abandoned"][0]["abandoned"]) == (3, "interrupted")
        assert "tdab resume" in output


def test_a_detached_server_does_not_outlive_its_trial(project):
    project.own_agent("setsid nohup sleep 600 > /dev/null 2>&1 &")
    project.scenario(START, "Then the agent changed nothing", 'Finally the command "setsid sleep 600 &" is run')
    runner = project.start("-D", "confine=false")
    assert runner.wait() == 0
    assert not processes_of(project)


def test_finally_runs_after_a_broken_given_and_a_later_then_sees_the_files_before_it(project):
    mark = project.path / "tidied"
    project.kata(script=[{"write": "a.txt", "content": "a"}])
    project.write(
        "features/work.feature",
        f"""Feature: Work
        Scenario: Broken\nGiven the command "exit 7" is run\n{START}Then the agent changed nothing
          Finally the command "touch {mark}" is run
        Scenario: Later\n{START}Finally the workspace is reset\nAnd the command "test ! -e a.txt" is run
          Then the file "a.txt" exists
        """,
    )
    run = project.behave()
    [trial] = run.scenarios["Broken"]["trials"]
    assert (trial["verdict"], trial["fault"], mark.exists()) == ("error", True, True)
    assert "exited with 7" in trial["reason"]
    assert run.scenarios["Later"]["verdict"] == "passed"
