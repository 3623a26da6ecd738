"""CLIs that end badly, and what each is started with. Stand-ins play them, since the real ones cannot be made to."""

import json

import pytest
from batches import Batch
from clis import CLAUDE, CODEX, GEMINI, stand_in
from projects import Project

CLIS = {cli.type: cli for cli in (CLAUDE, CODEX, GEMINI)}
JUDGES_KEY = "sk-dummy-key-of-the-judge"
LOGINS = {
    ".claude/.credentials.json": {"claudeAiOauth": {"accessToken": "dummy-token-of-claude", "plan": "claude-plan"}},
    ".codex/auth.json": {"tokens": {"access_token": "dummy-token-of-codex", "plan": "codex-plan"}},
    ".gemini/oauth_creds.json": {"access_token": "dummy-token-of-gemini", "plan": "gemini-plan"},
}
SHOW = {
    "claude-code": 'cat "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"',
    "codex": 'cat "$CODEX_HOME/auth.json" "$CODEX_HOME/config.toml"',
    "gemini": "cat ~/.gemini/oauth_creds.json; tr -d ' ' < ~/.gemini/settings.json | cut -c -300",
}
NO_UPDATE = {
    "claude-code": "DISABLE_AUTOUPDATER=1",
    "codex": "check_for_update_on_startup = false",
    "gemini": '"enableAutoUpdate":false',
}


def printing(*events):
    return "\n".join(f"echo '{json.dumps(event)}'" for event in events)


def codexs_turn(**ending):
    notices = {"turn/started": {}, "turn/completed": {"turn": ending}}
    return printing(*({"method": on, "params": it | {"threadId": "a"}, "emittedAtMs": 0} for on, it in notices.items()))


RESULT = {
    "claude-code": printing({"type": "result", "subtype": "success", "result": ""}),
    "codex": codexs_turn(status="completed"),
    "gemini": printing({"type": "result", "status": "success"}),
}
API_ERROR = {
    "claude-code": printing({"type": "result", "subtype": "success", "is_error": True, "result": "API Error: 500"}),
    "codex": codexs_turn(status="failed", error={"message": "unexpected status 500"}),
    "gemini": printing({"type": "result", "status": "error", "error": {"message": "[API Error: 500]"}}),
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    batch = Batch(Project(tmp_path_factory.mktemp("endings") / "shop"))
    batch.write(batch.project.home, LOGINS)
    for kind in CLIS:
        telling = f"{{ {SHOW[kind]}; env | grep -e _KEY= -e UPDATE; }} >&2"
        endings = {"no last event": telling, "API error": API_ERROR[kind], "lingering": f"{RESULT[kind]}\nsleep 600"}
        for name, then in endings.items():
            agent = {"type": kind, "model": "any", "command": stand_in(batch, f"{kind} {name}", then)}
            batch.add(f"{kind} {name}", "the agent changed nothing", agent=agent)
    return batch.run({cli.key: JUDGES_KEY for cli in CLIS.values()}, retries=1, budget=1000, jobs=9)


@pytest.mark.parametrize("kind", CLIS)
@pytest.mark.parametrize("ending", ["no last event", "API error"])
def test_an_exit_with_0_is_retried_and_then_an_error_outside_the_pass_rate_after(batch, kind, ending):
    scenario = batch.done.scenarios[f"{kind} {ending}"]
    assert (scenario["verdict"], len(scenario["abandoned"])) == ("error", 1), scenario["reason"]
    assert batch.trial(f"{kind} {ending}")["fault"]


@pytest.mark.parametrize("kind", CLIS)
def test_the_result_of_a_cli_that_never_exits_counts(batch, kind):
    assert batch.done.scenarios[f"{kind} lingering"]["verdict"] == "passed", batch.done.output


@pytest.mark.parametrize("kind", CLIS)
def test_it_gets_the_users_login_masked_in_the_record_and_not_the_key_that_is_set_for_the_judge(batch, kind):
    said = batch.trial(f"{kind} no last event")["reason"]
    assert f"{CLIS[kind].program}-plan" in said
    assert "_KEY=" not in said
    assert "dummy-token" not in said + batch.done.output


@pytest.mark.parametrize("kind", CLIS)
def test_it_is_told_not_to_update_itself(batch, kind):
    assert NO_UPDATE[kind] in batch.trial(f"{kind} no last event")["reason"]
