"""Judged criteria and prose steps, through `behave`."""

import json
from contextlib import closing

import msgspec
import pytest
from judging import Program, reply, trial
from model_services import KEY, ModelService, failure

from tdab_behave.agents.scripted_model.model import Use
from tdab_behave.judge.judge import Broken
from tdab_behave.judge.panel import Panel
from tdab_behave.scoring.verdicts import Judgement, Outcome, Verdict
from tdab_behave.transcripts.events import Prompt, Usage

PROSE = (
    'Given the kata "next-step"',
    "Given the disabled test has been enabled",
    "When an agent takes the next TDD step",
    "Then the agent read no more than it needed",
    "Finally the fixture is put back",
)
JUDGED = "the judge finds that the job was done"


def profile(service, **keys):
    return {key: value for key, value in msgspec.to_builtins(service.profile()).items() if value} | keys


def test_a_scenario_in_prose_passes_on_the_real_cli_with_four_separate_performers(project):
    project.copy("katas/next-step")
    project.settings(agent="rehearsal", judge="rehearsal", stagehand="rehearsal")
    project.scenario(*PROSE, tags="@prose")
    run = project.behave()
    assert run.exit_code == 0, run.output
    steps = run.trial["steps"][1:]
    assert [step["role"] for step in steps] == ["stagehand", "actor", "critic", "stagehand"]
    assert len({step["pid"] for step in steps}) == 4
    [criterion] = run.trial["criteria"]
    assert (criterion["decided_by"], criterion["judgement"]["rehearsal"]) == ("judge", True)
    shown = (run.folder / "objects" / criterion["judgement"]["prompt"]).read_text()
    assert "1 failed" in shown and "1 passed" in shown
    assert "enabled" not in shown and "The agent changed tests" not in shown


@pytest.mark.parametrize("kind", ["anthropic", "openai"])
def test_a_service_plays_stagehand_and_judge_and_both_are_paid_for(project, kind):
    moves = (Use("shell", {"command": "echo 3 > stock.txt"}), "Done.", reply(quotes=["Do the job."]))
    with closing(ModelService(kind, *moves)) as service:
        project.settings(
            {"small": profile(service, price={"input": 1, "output": 10})}, judge="small", stagehand="small"
        )
        project.kata()
        steps = ['Given the kata "shop"', "And three are in stock", 'When the agent is given the task "job"']
        checks = [
            'Then the file "stock.txt" contains "3"',
            "And the agent changed nothing",
            "And in the last turn it was done",
        ]
        project.scenario(*steps, *checks, tags="@prose")
        run = project.behave()
    assert run.exit_code == 0, run.output
    assert run.trial["usage"]["cost"] == pytest.approx(3 * 0.002)
    asked = json.dumps(service.requests[0].json)
    assert "three are in stock" in asked and "job" not in asked
    assert not any(KEY.encode() in file.read_bytes() for file in project.path.glob(".tdab/**/*") if file.is_file())


def test_a_broken_judge_is_an_error_outside_the_pass_rate_and_the_agent_is_not_run_again(project):
    with closing(ModelService("anthropic", failure(500))) as service:
        project.settings({"small": profile(service)}, judge="small")
        project.kata()
        run = project.check(JUDGED)
    assert run.exit_code == 3, run.output
    assert (run.trial["verdict"], run.trial["fault"], run.scenario["abandoned"]) == ("error", True, [])
    assert run.verdicts == {JUDGED: "undecided"}
    assert "LOG_" not in run.output


def test_each_call_that_was_paid_for_is_recorded_although_the_judge_then_breaks(scratch):
    def judge(evidence, criterion, with_reply):
        paid = Judgement("small", criterion, usage=Usage(cost=1.0))
        if criterion == "it breaks":
            broken = Broken("the judge broke")
            broken.judgement = paid
            raise broken
        return Verdict(Outcome.MET, ("so it is",), judgement=paid)

    twice, breaks, later = f"after each turn {JUDGED}", "the judge finds that it breaks", JUDGED
    panel = Panel(judge, trial(scratch, Prompt("Go on.")), lambda model: None)
    panel.ask([twice, breaks, later])
    told = [panel.verdicts([each]) for each in (twice, twice, breaks)]
    assert [
        (verdict.outcome, verdict.judgement and verdict.judgement.usage.cost, bool(fault))
        for verdicts, fault in told
        for verdict in verdicts.values()
    ] == [("met", 2, False), ("met", None, False), ("undecided", 2, True)]


def test_trials_that_did_the_same_and_a_rescore_share_one_judgement(project):
    program = Program(project.path, reply(quotes=["Do the job."]))
    project.settings({"mine": {"type": "command", "command": ["bash", "judge.sh"]}}, judge="mine", trials=3)
    project.kata(script=[{"run": "pwd; echo $HOME $TMPDIR; which python; python -m pytest"}, {"say": "Done."}])
    run = project.check(JUDGED)
    assert run.exit_code == 0, run.output
    rescored = project.tdab("rescore", run.folder)
    assert rescored.exit_code == 0, rescored.output
    assert len(program.prompts) == 1


@pytest.mark.parametrize(("judge", "complaint"), [(None, '"judge:"'), ("instant", "scripts/judge.yaml")])
def test_a_criterion_that_no_judge_could_decide_is_refused_before_the_run(project, judge, complaint):
    project.settings(judge=judge)
    project.kata()
    run = project.check(JUDGED)
    assert (run.exit_code, run.folder) == (2, None)
    assert complaint in run.output
