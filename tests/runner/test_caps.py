"""Budgets, faults in every trial and rate limits, against a model's service on loopback."""

import threading
import time
from functools import partial
from types import SimpleNamespace

import pytest
from counting import WORK, Counting, trial_verdicts
from model_services import KEY, ModelService, failure
from watching import eventually

from tdab_behave.agents.scripted_model.model import Use
from tdab_behave.records.results import TrialRecord
from tdab_behave.runner.scheduling.caps import FaultWatch
from tdab_behave.runner.trials.orders import Ending

DONE = 'Then the agent said "Done"'
# Each answer of the service is 1,000 tokens in and 100 out.
DOLLAR_AN_ANSWER = {"input": 1000, "output": 0}


@pytest.fixture
def serve(project):
    """Makes a service the agent "paid"."""
    services = []

    def serve(*moves, kind="anthropic", profile=None, agents=None, **settings):
        services.append(service := ModelService("anthropic", *moves))
        paid = {"type": kind, "model": "claude-opus-4-8", "base_url": service.url, "env": {"ANTHROPIC_API_KEY": KEY}}
        project.settings({"paid": paid | (profile or {})} | (agents or {}), agent="paid", **settings)
        return service

    project.kata()
    project.scenario(*WORK, DONE)
    yield serve
    for service in services:
        service.close()


def spent(run):
    return sum(
        each["usage"].get("cost") or 0 for s in run.results["scenarios"] for each in s["trials"] + s["abandoned"]
    )


def test_by_default_a_run_stops_within_ten_dollars_and_resumes_under_a_higher_budget(project, serve):
    service = serve("Done.", profile={"price": {"input": 3000, "output": 0}})
    run = project.behave("-D", "trials=5")
    assert (run.exit_code, run.scenario["verdict"], len(service.requests), spent(run)) == (3, "inconclusive", 3, 9)
    assert "Up to 5 paid trials. No earlier run tells" in run.output
    assert "-D budget=" in run.output.rpartition("Stopped early")[2]

    rest = Counting.resume(project, run.folder, "-D", "budget=15")
    assert (rest.exit_code, len(service.requests), spent(rest)) == (0, 5, 15)
    assert "Up to 2 paid trials. Going by earlier runs, all of them would cost about $6.00." in rest.output
    assert "The budget is $15, of which $9.00 is spent" in rest.output


def test_shards_spend_one_budget_between_them(project, serve):
    service = serve("Done.", profile={"price": DOLLAR_AN_ANSWER}, budget=4)
    Counting.feature(project, {f"Work {number}": [*WORK, DONE] for number in range(4)}, "@trials=2")
    shards = [project.behave("-D", f"shard={number}/2") for number in (1, 2)]
    assert ([each.exit_code for each in shards], sum(map(spent, shards)), len(service.requests)) == ([3, 3], 4, 4)


def test_trials_that_turn_dear_are_stopped_at_the_budget_and_that_is_not_their_failure(project, serve):
    endless = lambda _: Use("shell", {"command": "true"})  # noqa: E731
    service = serve("Done.", "Done.", endless, profile={"price": {"input": 250, "output": 0}}, retries=0)
    run = project.behave("-D", "trials=6", "-D", "budget=4")
    assert (run.exit_code, run.scenario["verdict"]) == (3, "inconclusive")
    assert trial_verdicts(run.scenario) == ["passed", "passed"]
    # Each of the four that ran at once may finish the call in which it passes its part.
    assert spent(run) == len(service.requests) / 4 <= 4 + 4 * 0.25


def test_a_trial_that_runs_away_is_not_made_good_by_a_cheap_one(project, serve):
    act = Use("shell", {"command": "true"})
    serve("Done.", *[act] * 4, "Done.", profile={"price": {"input": 250, "output": 0}}, jobs=8)
    run = project.behave("-D", "trials=2", "-D", "budget=5")
    assert (run.exit_code, run.scenario["verdict"]) == (3, "inconclusive"), run.output
    assert "cost far more than the others" in run.output


def test_the_real_cli_is_held_to_the_budget_by_the_cost_that_it_reports(project, serve):
    serve(lambda _: Use("Bash", {"command": "ls"}), kind="claude-code")
    run = project.behave("-D", "budget=0.01")
    assert (run.exit_code, run.scenario["verdict"], run.scenario["trials"]) == (3, "inconclusive", [])
    assert 0.01 <= spent(run) < 0.02


def test_a_model_that_reports_no_cost_is_capped_by_trials(project, serve):
    service = serve("Done.", max_trials=3)
    run = project.behave("-D", "trials=5")
    assert (run.exit_code, run.scenario["verdict"], len(service.requests)) == (3, "inconclusive", 3)
    assert "cost unknown" in run.output


def test_a_judge_that_reports_no_cost_does_not_hide_the_agents(project, serve):
    reply = '{"evidence": ["Do the job."], "reason": "It did.", "verdict": "met"}'
    judge = {"judge": {"type": "command", "command": ["echo", reply]}}
    service = serve("Done.", profile={"price": DOLLAR_AN_ANSWER}, agents=judge, judge="judge", budget=2)
    project.scenario(*WORK, "Then the judge finds that it did the job", tags="@trials=4")
    run = project.behave()
    assert (run.exit_code, len(service.requests)) == (3, 2)
    assert "at least $2.00" in run.output


@pytest.mark.parametrize(("status", "cause"), [(401, "invalid x-api-key"), (400, "Your credit balance is too low")])
def test_one_fault_in_every_trial_stops_the_run_early_and_is_said_once(project, serve, status, cause):
    service = serve(failure(status, cause), jobs=2)
    Counting.feature(project, {f"Work {number}": [*WORK, DONE] for number in range(12)}, "@trials=3")
    run = project.behave("-f", "null")
    assert run.exit_code == 3
    assert len(service.requests) <= 6  # Five that ended, and the one beside the last.
    assert run.output.count(cause) == 1, run.output
    assert {each["verdict"] for each in run.results["scenarios"]} == {"error", "inconclusive"}
    if status == 401:
        serve("Done.")
        assert Counting.resume(project, run.folder, "-D", "max_trials=7").scenarios["Work 0"]["verdict"] == "passed"


def test_guidance_that_cannot_be_loaded_stops_no_other_scenario(tmp_path):
    project = Counting(tmp_path / "shop")
    project.own_agent(
        '[ "$(cat)" = fine ] && echo Done || { echo "It could not load its guidance" >&2; exit 1; }', jobs=1
    )
    prompts = [*"abcde", "fine"]
    project.feature({prompt: [f'When the agent is asked "{prompt}"', DONE] for prompt in prompts})
    assert project.behave().scenarios["fine"]["verdict"] == "passed"


def test_under_a_rate_limit_fewer_trials_run_at_once_and_none_fails(project, serve):
    """The service takes one request at a time."""
    busy = threading.Lock()

    def one_at_a_time(_):
        if not busy.acquire(blocking=False):
            return failure(429, "rate limited")
        eventually(lambda: b'"retried"' in (project.runs()[0] / "results.json").read_bytes())
        time.sleep(0.5)
        busy.release()
        return "Done."

    serve(one_at_a_time, jobs=4, retries=0, profile={"price": {"input": 1, "output": 0}, "max_cost": 1})
    run = project.behave("-D", "trials=6")
    assert (run.exit_code, trial_verdicts(run.scenario)) == (0, ["passed"] * 6), run.output
    assert {each["abandoned"] for each in run.scenario["abandoned"]} == {"retried"}


def test_waiting_for_a_rate_limit_is_not_charged_to_the_agents_time(project, serve):
    """The first wait outlasts the limit, so that trial is retried. The two that follow only add up to more."""
    act, wait = Use("shell", {"command": "true"}), partial(failure, 429, "rate limited")
    serve(act, wait("30"), act, wait("4"), act, wait("4"), "Done.", timeout=7)
    run = project.behave()
    assert (run.exit_code, trial_verdicts(run.scenario), len(run.scenario["abandoned"])) == (0, ["passed"], 1), (
        run.output
    )


@pytest.mark.parametrize(
    ("scenarios", "hopeless"),
    [
        ("aaaaa", ("scenario", "a")),
        ("baaaaa", ("scenario", "a")),
        ("abcde", ("agent", "it")),
        ("ababa", ("agent", "it")),
    ],
)
def test_a_profile_is_given_up_only_if_its_faults_are_spread_over_scenarios(scenarios, hopeless):
    watch, castings = FaultWatch(), {"agent": SimpleNamespace(name="it")}
    ending = Ending(TrialRecord(number=1, verdict="error", fault=True, reason="no key"), blamed="agent")
    plans = [SimpleNamespace(record=SimpleNamespace(id=id), castings=castings, recordings=[]) for id in scenarios]
    assert [watch.note(plan, ending) for plan in plans] == [None] * (len(plans) - 1) + [hopeless]
