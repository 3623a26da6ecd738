import json

import pytest

from tdab_behave.agents.headless.login import Login, tokens_in


def tokens(name):
    return json.dumps({"account": {"accessToken": f"access-{name}", "refreshToken": f"refresh-{name}", "plan": "max"}})


@pytest.fixture
def login(tmp_path, scratch):
    (tmp_path / "auth.json").write_text(tokens("old"))
    lent = Login(tmp_path / "auth.json", scratch)
    lent.sync()
    return lent


def test_tokens_that_the_cli_refreshed_go_back_to_the_user_for_their_eyes_only(login):
    (login.folder / "auth.json").write_text(tokens("new"))
    login.sync()
    assert login.original.read_text() == tokens("new")
    assert login.original.stat().st_mode & 0o777 == 0o600


def test_tokens_that_the_user_refreshed_reach_the_run(login):
    login.original.write_text(tokens("new"))
    login.sync()
    assert (login.folder / "auth.json").read_text() == tokens("new")


@pytest.mark.parametrize("spoilt", ["", "{}", '{"account": {"accessToken": "", "refreshToken": ""}}', '{"acc'])
def test_a_spoilt_copy_does_not_log_the_user_out(login, spoilt):
    (login.folder / "auth.json").write_text(spoilt)
    login.sync()
    assert login.original.read_text() == tokens("old")


def test_only_the_tokens_are_masked(login):
    assert tokens_in(login.original) == ["access-old", "refresh-old"]
