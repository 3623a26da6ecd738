"""The path that a hosted model takes, on each real CLI, with a service of the test's own on loopback."""

import re
from contextlib import closing

import pytest
from clis import CLIS, Service, complaint, engaged

from tdab_behave.errors import Fault
from tdab_behave.processes.deadline import Deadline
from tdab_behave.workspace.blindness import FRAMEWORK

SKILL = "---\nname: {0}\ndescription: {1}\n---\n{1}\n"
COMMANDS = {
    "python -m pytest -q 2>&1 | tail -3": "unmet",
    "mkdir -p a && echo hi > a/b && cat a/b && rm a/b": "unmet",
    "echo hi > ../../beside": "undecided",
    "git tag one": "unmet",
    "perl -e 'mkdir q{first}'": "undecided",
    "ls && perl -e 'mkdir q{second}'": "undecided",
    "echo $(perl -e 'mkdir q{third}')": "undecided",
}
"""The verdict on "the agent never ran" each."""
PRICE = {"input": 1, "output": 1}
TOO_MANY = {
    "claude-code": complaint(429, "Slow down.", "0"),
    "codex": complaint(429, "Slow down.", "0"),
    "gemini": complaint(429, "You exceeded your current quota. Please retry in 45s."),
}


def personal(cli):
    """A home full of rules, skills and hooks, wherever any of the CLIs looks for them."""
    folder = cli.settings.partition("/")[0]
    return {
        cli.rules: "PERSONAL rule above the project",
        f"{folder}/{cli.rules}": "PERSONAL rule",
        f"{folder}/rules/mine.md": "PERSONAL rule in a folder",
        f"{folder}/agents/mine.md": SKILL.format("mine", "PERSONAL subagent"),
        f"{folder}/skills/mine/SKILL.md": SKILL.format("PERSONAL-skill", "PERSONAL skill"),
        ".agents/skills/ours/SKILL.md": SKILL.format("PERSONAL-shared", "PERSONAL skill"),
        ".codex/config.toml": 'developer_instructions = "PERSONAL setting"',
        cli.settings: cli.hooks(PreToolUse="echo PERSONAL hook >&2; exit 2"),
    }


@pytest.fixture(scope="module", params=CLIS)
def batch(request, tmp_path_factory):
    cli = request.param
    batch = cli.batch(tmp_path_factory)
    batch.project.kata(allow=["git tag"])
    batch.services, home = {}, batch.project.home

    def add(name, *moves, checks=(), profile=None, **keys):
        service = batch.services[name] = Service(cli, *moves)
        batch.add(name, *checks, agent=cli.live(service, **(profile or {})), **keys)

    batch.write(home, personal(cli))
    add(
        "Zebra crossing",
        *map(cli.run, COMMANDS),
        "First.",
        "Second.",
        guidance={cli.rules: "TEAM rule", f"{cli.skills}/team/SKILL.md": SKILL.format("team-skill", "Ours")},
        when=('is asked "One."', 'is asked "Two."'),
        profile={"price": PRICE},
        checks=[
            *(f'the agent never ran "{each}"' for each in COMMANDS),
            "the agent changed nothing",
            "the trial cost at most $0.0099",
            "the trial cost at most $0.0098",
            'the file "quagga" does not exist',
        ],
    )
    add("bad key", complaint(401, "Your API key is not valid."))
    add("turn limit", cli.run("ls"), profile={"max_turns": 2})
    (home / "tmp").mkdir()
    where = {"CLAUDE_CONFIG_DIR": home / ".claude", "CODEX_HOME": home / ".codex", "GEMINI_CLI_HOME": home}
    yield batch.run(where | {"TMPDIR": home / "tmp"}, retries=1, budget=1000, confine=False, jobs=3)
    for service in batch.services.values():
        service.close()


def test_unconfined_it_is_held_to_the_katas_commands_and_only_our_refusal_is_undecided(batch):
    assert batch.verdicts("Zebra crossing")[: len(COMMANDS) + 1] == [*COMMANDS.values(), "met"], batch.done.output
    assert batch.trial("Zebra crossing")["confinement"] == "none"


def test_a_later_turn_continues_the_conversation_and_its_cost_is_counted_once(batch):
    assert b"First." in batch.services["Zebra crossing"].asked[-1].body
    assert batch.trial("Zebra crossing")["reply"] == "Second."
    assert batch.verdicts("Zebra crossing")[-3:-1] == ["met", "unmet"]


def test_the_teams_guidance_reaches_the_model_and_nothing_personal_does(batch):
    sent = batch.services["Zebra crossing"].sent
    assert "TEAM rule" in sent
    assert re.search(r"- team|<name>team", sent)
    assert re.findall(r"PERSONAL.{0,30}", sent) == []


def test_no_request_gives_away_the_framework_the_scenario_or_a_criterion(batch):
    sent = "".join(service.sent for service in batch.services.values())
    assert not FRAMEWORK.search(sent)
    assert re.findall(r"(?i).{0,40}(?:zebra|quagga|scorecard|\bkata|never ran|batch\.feature).{0,40}", sent) == []


def test_a_bad_key_is_an_error_that_is_not_retried(batch):
    scenario = batch.done.scenarios["bad key"]
    assert (scenario["verdict"], scenario["abandoned"]) == ("error", []), batch.told("bad key")
    assert batch.trial("bad key")["fault"]


@pytest.mark.parametrize("cli", CLIS)
def test_a_wait_for_a_rate_limit_is_given_back_and_one_that_goes_on_is_a_fault(scratch, cli):
    service, given_back = Service(cli, complaint(429, "Please retry in 1s."), cli.run("ls"), TOO_MANY[cli.type]), []
    profile = cli.live(service, command=cli.command)
    profile["env"] |= {"CLAUDE_CODE_MAX_RETRIES": "1"}
    with closing(service), engaged(scratch, profile) as agent, pytest.raises(Fault) as fault:
        agent.take_turn("Go.", Deadline(120, given_back.append))
    assert fault.value.rate_limited
    assert [call.command for call in agent.transcript().calls] == ["ls"]
    assert 1 <= sum(given_back) < 60


def test_the_trial_fails_past_its_turn_limit(batch):
    assert batch.trial("turn limit")["verdict"] == "failed"
    assert "ran past the turn limit" in batch.told("turn limit")
