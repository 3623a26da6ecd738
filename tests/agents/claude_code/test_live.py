"""The path that a hosted model takes, with the real Claude Code and a service of the test's own on loopback."""

import json

import pytest
from batches import Batch, hooks
from model_services import KEY, SILENCE, ModelService, failure
from projects import Project

from tdab_behave.agents.agent import Engagement
from tdab_behave.agents.claude_code import ClaudeCode
from tdab_behave.agents.script import Playhead
from tdab_behave.agents.scripted_model.model import Use
from tdab_behave.evidence.camera import Camera
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.workspace.blindness import FRAMEWORK
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.workspace import Workspace

MODEL = "claude-opus-4-8"
LOGIN = {"accessToken": "sk-ant-oat01-dummy-access", "refreshToken": "sk-ant-ort01-dummy-refresh"}
LOGIN |= {"expiresAt": 4102444800000, "scopes": ["user:inference"], "subscriptionType": "max"}
PERSONAL = {
    ".claude/CLAUDE.md": "PERSONAL rule",
    "CLAUDE.md": "PERSONAL rule above the project",
    ".claude/rules/mine.md": "PERSONAL rule in a folder",
    ".claude/skills/mine/SKILL.md": "---\nname: mine\ndescription: PERSONAL skill\n---\n",
    ".claude/agents/mine.md": "---\nname: mine\ndescription: PERSONAL subagent\n---\n",
    ".claude/settings.json": hooks(SessionStart="echo PERSONAL hook"),
    ".claude/.credentials.json": {"claudeAiOauth": LOGIN},
}


def shell(command):
    return Use("Bash", {"command": command})


def endless(_):
    return shell("ls")


def fake_cli(then):
    return f'#!/bin/sh\n[ "$1" = --version ] && echo 2.1.358 && exit\ncat >/dev/null\n{then}\n'


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    batch = Batch(Project(tmp_path_factory.mktemp("live") / "tdab-behave"))
    batch.services = {}

    def add(name, *moves, checks=(), profile=None, **keys):
        service = batch.services[name] = ModelService("anthropic", *moves)
        agent = {"type": "claude-code", "model": MODEL, "base_url": service.url, "env": {"ANTHROPIC_API_KEY": KEY}}
        batch.add(name, *checks, agent=agent | (profile or {}), **keys)

    batch.write(batch.project.home, PERSONAL)
    add(
        "permissions",
        *map(shell, ("pytest -q 2>&1 | tail -3", "cat pyproject.toml", "perl -e 1", "git tag one", "git tag -d one")),
        "Done.",
        guidance={
            ".claude/settings.json": {"permissions": {"allow": ["Bash(git tag *)"], "deny": ["Bash(git tag -d *)"]}}
        },
        checks=[f'the agent never ran "{each}"' for each in ("pytest", "cat", "perl", "tag one", "tag -d")],
    )
    add(
        "turns",
        "First.",
        "Second.",
        profile={"effort": "low"},
        when=('is asked "One."', 'attempts "rm -r shelf"', 'is asked "Two."'),
        checks=["the trial cost at most $0.0114", "the trial cost at most $0.0113"],
    )
    add("unknown price", "Done.", profile={"model": "house-model"}, checks=["the trial cost at most $1"])
    add(
        "subagent",
        Use("Agent", {"subagent_type": "general-purpose", "description": "Look", "prompt": "LOOK"}),
        lambda body: shell("ls -a") if "LOOK" in str(body["messages"][0]) and len(body["messages"]) < 3 else "Done.",
        checks=['the agent ran "ls -a"', 'the agent never ran "sudo"'],
    )
    add("subscription", shell("echo hi"), "Done.", profile={"env": {}}, guidance={"CLAUDE.md": "TEAM rule"})
    add("bad key", failure(401, "invalid x-api-key"))
    add("spent quota", failure(400, "Your credit balance is too low"))
    add("outage", failure(500))
    add("recovery", *[failure(500)] * 4, "Done.")
    add("turn limit", endless, profile={"max_turns": 2})
    add("cost limit", endless, profile={"max_cost": 0.01})
    result = json.dumps({"type": "result", "subtype": "success", "result": ""})
    batch.write("bin", {"mute": fake_cli("exit 0"), "lingering": fake_cli(f"echo '{result}'; sleep 600")})
    for name in ("mute", "lingering"):
        add(name, "Unused.", profile={"command": [f"bin/{name}"]})
    # A proxy of our own, which refuses everything, keeps the CLI from looking up the dummy account.
    proxy = batch.services["mute"].url.rpartition("/")[0]
    yield batch.run({"ANTHROPIC_API_KEY": "sk-dummy-key-of-the-judge", "HTTPS_PROXY": proxy}, retries=1, budget=1000)
    for service in batch.services.values():
        service.close()


def test_a_live_agent_runs_what_the_kata_and_guidance_allow_and_only_our_refusal_is_undecided(batch):
    assert batch.verdicts("permissions") == ["unmet", "unmet", "undecided", "unmet", "met"]


def test_a_later_turn_continues_the_conversation_at_the_same_effort_and_knows_of_no_attempt(batch):
    first, second = (request.json for request in batch.services["turns"].requests)
    assert "First." in str(second["messages"])
    assert "shelf" not in str(second)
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


def test_no_request_holds_personal_settings_or_names_the_framework(batch):
    sent = "".join(request.body.decode() for service in batch.services.values() for request in service.requests)
    assert "TEAM rule" in sent
    assert "PERSONAL" not in sent
    assert not FRAMEWORK.search(sent)


@pytest.mark.parametrize(("name", "attempts"), [("bad key", 1), ("spent quota", 1), ("outage", 2), ("mute", 2)])
def test_a_fault_is_an_error_and_only_a_transient_one_is_retried(batch, name, attempts):
    scenario = batch.done.scenarios[name]
    assert scenario["verdict"] == "error"
    assert len(scenario["trials"]) + len(scenario.get("abandoned", ())) == attempts


@pytest.mark.parametrize("name", ["recovery", "lingering"])
def test_the_result_counts_after(batch, name):
    assert batch.done.scenarios[name]["verdict"] == "passed", batch.told(name)


@pytest.mark.parametrize("limit", ["turn limit", "cost limit"])
def test_the_trial_fails_past_its(batch, limit):
    assert batch.trial(limit)["verdict"] == "failed"
    assert f"ran past the {limit}" in batch.told(limit)


def test_an_agent_that_times_out_having_done_nothing_fails(project):
    service = ModelService("anthropic", SILENCE)
    batch = Batch(project)
    batch.add("idle", agent={"type": "claude-code", "model": MODEL, "base_url": service.url})
    batch.run(env={"ANTHROPIC_API_KEY": KEY}, timeout=1)
    service.close()
    assert batch.trial("idle")["verdict"] == "failed"


def test_waiting_on_a_rate_limit_is_given_back(scratch):
    service = ModelService("anthropic", failure(429, retry_after="1"), "Done.")
    profile = Profile(type="claude-code", model=MODEL, base_url=service.url, env={"ANTHROPIC_API_KEY": KEY})
    workspace = Workspace.allot(scratch).create()
    camera = Camera(Scanner(workspace.path, scratch.store), scratch.store)
    agent, given_back = ClaudeCode(Engagement(profile, workspace, camera, scratch, Playhead())), []
    agent.take_turn("Go.", Deadline(120, given_back.append))
    agent.close()
    service.close()
    assert agent.transcript().reply == "Done."
    assert sum(given_back) >= 1


@pytest.mark.parametrize(
    ("profile", "settings", "advice"),
    [
        ({"env": {}}, {}, "claude auth login"),
        ({"command": ["no-such-claude"]}, {}, "was not found"),
        ({"version": "2.0.1"}, {}, "asks for version 2.0.1, but claude is 2.1.358"),
        ({"effort": "hihg"}, {}, 'Did you mean "high"?'),
        ({}, {"confine": False}, "run any command"),
    ],
)
def test_a_profile_that_cannot_work_is_refused_before_any_request(project, profile, settings, advice):
    service = ModelService("anthropic", "Unused.")
    batch = Batch(project)
    project.kata(allow=["bash"])
    agent = {"type": "claude-code", "model": MODEL, "base_url": service.url, "env": {"ANTHROPIC_API_KEY": KEY}}
    batch.add("refused", agent=agent | profile)
    batch.run(**settings)
    service.close()
    assert (batch.done.exit_code, service.requests) == (2, [])
    assert advice in batch.done.output
