"""The real Claude Code as the judge, against loopback."""

import json
from contextlib import closing

import pytest
from judging import CRITERION, QUOTE, judge_with, reply, shell, trial
from model_services import SILENCE, ModelService, Stopped, failure

from tdab_behave.agents.scripted_model.model import Use
from tdab_behave.errors import Fault, Refusal
from tdab_behave.judge.judge import preflight
from tdab_behave.settings import Profile

MODEL = "claude-haiku-4-5"


def structured(text):
    return Use("StructuredOutput", json.loads(text))


def ask(scratch, *moves, evidence=None, **options):
    with closing(ModelService("claude-code", *moves)) as service:
        profile = service.profile(model=MODEL)
        profile.env["CLAUDE_CODE_MAX_RETRIES"] = "1"
        return judge_with(profile, scratch, evidence, **options), service.requests


def test_it_has_no_tools_or_guidance_and_reports_its_cost_after_a_rate_limit(scratch):
    for folder in (scratch.project, scratch.shared):
        (folder / "CLAUDE.md").write_text("Guidance under test")
    evidence = trial(scratch, shell("echo", f"see @{scratch.shared}/CLAUDE.md for more"))
    verdict, requests = ask(scratch, failure(429), structured(reply()), evidence=evidence)
    assert (verdict.outcome, verdict.judgement.model, len(requests)) == ("met", MODEL, 2)
    assert verdict.judgement.usage.input_tokens == 1000
    assert verdict.judgement.usage.cost > 0
    assert [tool["name"] for tool in requests[-1].json["tools"]] == ["StructuredOutput"]
    sent = requests[-1].body.decode()
    assert QUOTE in sent and CRITERION in sent
    assert "Guidance under test" not in sent


def test_a_reply_in_words_is_read_as_any_other(scratch):
    assert ask(scratch, f"```json\n{reply('unmet')}\n```")[0].outcome == "unmet"


@pytest.mark.parametrize(("reason", "why"), [("length", "was cut off"), ("refusal", "is a refusal")])
def test_a_cut_off_or_refused_reply_is_undecided(scratch, reason, why):
    verdict, _ = ask(scratch, Stopped(reply(), reason))
    assert verdict.outcome == "undecided"
    assert why in verdict.evidence[0]


def test_evidence_that_the_service_finds_too_long_is_shortened(scratch):
    def move(body):
        too_long = failure(400, "prompt is too long: 210000 tokens > 200000 maximum")
        return structured(reply()) if "bytes left out" in json.dumps(body) else too_long

    verdict, _ = ask(scratch, move, evidence=trial(scratch, shell("cat log", "x" * 30_000)))
    assert verdict.outcome == "met"
    assert verdict.judgement.shortened


@pytest.mark.parametrize(
    ("move", "timeout", "complaint"), [(failure(500), 120, "500"), (SILENCE, 2, "time limit of 2 s")]
)
def test_a_broken_or_silent_service_is_a_fault(scratch, move, timeout, complaint):
    with pytest.raises(Fault, match=complaint):
        ask(scratch, move, timeout=timeout)


def test_a_missing_login_is_refused_before_the_run(scratch):
    with pytest.raises(Refusal, match="not logged in"):
        preflight(Profile(type="claude-code", model=MODEL), scratch, None)
