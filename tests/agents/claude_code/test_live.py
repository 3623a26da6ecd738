"""The path that a hosted model takes, with the real Claude Code and a service of the test's own on loopback."""

import pytest
from batches import Batch
from model_services import KEY, SILENCE, ModelService, failure
from projects import Project

from tdab_behave.agents.scripted_model.model import Use

MODEL = "claude-opus-4-8"
LOGIN = {"accessToken": "sk-ant-oat01-dummy-access", "refreshToken": "sk-ant-ort01-dummy-refresh"}
LOGIN |= {"expiresAt": 4102444800000, "scopes": ["user:inference"], "subscriptionType": "max"}


def shell(command):
    return Use("Bash", {"command": command})


def endless(_):
    return shell("ls")


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    batch = Batch(Project(tmp_path_factory.mktemp("live") / "tdab-behave"))
    batch.services = {}

    def add(name, *moves, checks=(), profile=None, **keys):
        service = batch.services[name] = ModelService("anthropic", *moves)
        agent = {"type": "claude-code", "model": MODEL, "base_url": service.url, "env": {"ANTHROPIC_API_KEY": KEY}}
        batch.add(name, *checks, agent=agent | (profile or {}), **keys)

    batch.write(batch.project.home, {".claude/.credentials.json": {"claudeAiOauth": LOGIN}})
    add(
        "permissions",
        *map(shell, ("pytest -q", "perl -e 1", "git tag one", "git tag -d one")),
        "Done.",
        guidance={
            ".claude/settings.json": {"permissions": {"allow": ["Bash(git tag *)"], "deny": ["Bash(git tag -d *)"]}}
        },
        checks=[f'the agent never ran "{each}"' for each in ("pytest", "perl", "tag one", "tag -d")],
    )
    add(
        "turns",
        "First.",
        "Second.",
        profile={"effort": "low"},
        when=('is asked "One."', 'is asked "Two."'),
        checks=["the trial cost at most $0.0114", "the trial cost at most $0.0113"],
    )
    add("unknown price", "Done.", profile={"model": "house-model"}, checks=["the trial cost at most $1"])
    add(
        "subagent",
        Use("Agent", {"subagent_type": "general-purpose", "description": "Look", "prompt": "LOOK"}),
        lambda body: shell("ls -a") if "LOOK" in str(body["messages"][0]) and len(body["messages"]) < 3 else "Done.",
        checks=['the agent ran "ls -a"', 'the agent never ran "sudo"'],
    )
    add("subscription", shell("echo hi"), "Done.", profile={"env": {}})
    add("spent quota", failure(400, "Your credit balance is too low"))
    add("recovery", *[failure(500)] * 4, "Done.")
    add("cost limit", endless, profile={"max_cost": 0.01})
    # A proxy of our own, which refuses everything, keeps the CLI from looking up the dummy account.
    proxy = batch.services["spent quota"].url.rpartition("/")[0]
    yield batch.run({"ANTHROPIC_API_KEY": "sk-dummy-key-of-the-judge", "HTTPS_PROXY": proxy}, retries=1, budget=1000)
    for service in batch.services.values():
        service.close()


def test_a_live_agent_runs_what_the_kata_and_guidance_allow_and_only_our_refusal_is_undecided(batch):
    assert batch.verdicts("permissions") == ["unmet", "undecided", "unmet", "met"]


def test_a_later_turn_continues_the_conversation_at_the_same_effort(batch):
    first, second = (request.json for request in batch.services["turns"].requests)
    assert "First." in str(second["messages"])
    assert first["output_config"]["effort"] == second["output_config"]["effort"] == "low"


def test_the_cost_of_two_turns_is_counted_once(batch):
    assert batch.verdicts("turns") == ["met", "unmet"]


def test_the_cost_of_a_model_with_no_known_price_is_unknown(batch):
    assert batch.verdicts("unknown price") == ["undecided"]


def test_a_subagent_in_the_background_is_waited_for(batch):
    assert batch.verdicts("subagent") == ["met", "met"]


def test_a_subscription_is_used_although_a_key_is_set_for_the_judge(batch):
    headers = batch.services["subscription"].requests[0].headers
    assert headers["authorization"] == f"Bearer {LOGIN['accessToken']}"
    assert "x-api-key" not in headers


@pytest.mark.parametrize(("name", "verdict", "retries"), [("spent quota", "error", 0), ("recovery", "passed", 1)])
def test_only_a_transient_fault_is_retried(batch, name, verdict, retries):
    scenario = batch.done.scenarios[name]
    assert (scenario["verdict"], len(scenario["abandoned"])) == (verdict, retries)


def test_the_trial_fails_past_its_cost_limit(batch):
    assert batch.trial("cost limit")["verdict"] == "failed"
    assert "ran past the cost limit" in batch.told("cost limit")


def test_an_agent_that_times_out_having_done_nothing_fails(project):
    service = ModelService("anthropic", SILENCE)
    batch = Batch(project)
    batch.add("idle", agent={"type": "claude-code", "model": MODEL, "base_url": service.url})
    batch.run(env={"ANTHROPIC_API_KEY": KEY}, timeout=1)
    service.close()
    assert batch.trial("idle")["verdict"] == "failed"
