"""The real SDKs, a team's own program and the scripted judge. No test reaches past loopback."""

import json
import sys
from contextlib import closing

import pytest
from judging import CRITERION, QUOTE, judge_with, reply, shell, trial
from model_services import KEY, SILENCE, ModelService, Stopped, failure

from tdab_behave.agents.scripted_model.loopback import Response, as_json
from tdab_behave.errors import Fault, Refusal
from tdab_behave.judge.judge import check_rehearsal, credentials, is_hosted, preflight
from tdab_behave.settings import Price, Profile
from tdab_behave.transcripts.events import Usage
from tdab_behave.workspace.kata import Kata


@pytest.fixture(params=["anthropic", "openai"])
def serve(request):
    services = []
    yield lambda *moves: services.append(ModelService(request.param, *moves)) or services[-1]
    for service in services:
        service.close()


def test_a_service_is_asked_for_structured_output_with_no_tools_and_its_cost_is_worked_out(scratch, serve):
    service = serve(reply())
    profile = service.profile(price=Price(3, 15), effort="low")
    assert preflight(profile, scratch, None)
    verdict = judge_with(profile, scratch)
    assert (verdict.outcome, verdict.judgement.model) == ("met", "small")
    assert verdict.judgement.usage == Usage(1000, 100, 400, pytest.approx(0.0045))
    [request] = service.requests
    assert KEY in str(request.headers) and credentials(profile) == [KEY]
    assert "tools" not in request.json
    if service.kind == "openai":
        schema = request.json["response_format"]["json_schema"]["schema"]
        assert request.json["reasoning_effort"] == "low"
    else:
        schema = request.json["output_config"]["format"]["schema"]
        shared, rest = request.json["messages"][0]["content"]
        assert "cache_control" in shared and QUOTE in shared["text"] and CRITERION in rest["text"]
    assert list(schema["properties"]) == ["evidence", "reason", "verdict"]


def test_without_a_price_the_cost_is_unknown_and_the_judge_is_not_called_free(scratch, serve):
    service = serve(reply())
    assert judge_with(service.profile(), scratch).judgement.usage.cost is None
    assert is_hosted(service.profile())
    assert not is_hosted(service.profile(price=Price(0, 0)))


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_failure_is_retried_and_a_lasting_one_is_a_fault_that_does_not_rerun_the_agent(
    scratch, serve, status
):
    assert judge_with(serve(failure(status), reply()).profile(), scratch).outcome == "met"
    broken = serve(failure(status))
    with pytest.raises(Fault, match=f"the judge broke.*{status}") as fault:
        judge_with(broken.profile(), scratch)
    assert (len(broken.requests), fault.value.transient) == (3, False)


@pytest.mark.parametrize("move", [SILENCE, failure(429, retry_after="100")], ids=["silence", "retry-after"])
def test_a_service_is_waited_for_as_it_asks_but_only_until_the_time_limit(scratch, serve, move):
    service = serve(move, reply())
    with pytest.raises(Fault, match=r"no answer within 1\.5 s"):
        judge_with(service.profile(), scratch, timeout=1.5)
    assert len(service.requests) <= 1


@pytest.mark.parametrize(("reason", "why"), [("length", "was cut off"), ("refusal", "is a refusal")])
def test_a_cut_off_or_refused_reply_is_undecided_even_if_it_parses(scratch, serve, reason, why):
    verdict = judge_with(serve(Stopped(reply(), reason)).profile(), scratch)
    assert verdict.outcome == "undecided"
    assert why in verdict.evidence[0]
    assert verdict.judgement.usage.output_tokens == 200


@pytest.mark.parametrize("move", [failure(401), as_json({}), Response(b"<html>", content_type="text/html")])
def test_a_bad_key_or_another_kind_of_server_is_a_fault_at_once(scratch, serve, move):
    service = serve(move)
    with pytest.raises(Fault, match=r"401|cannot be read"):
        judge_with(service.profile(), scratch)
    assert len(service.requests) == 1


def test_evidence_that_the_service_finds_too_long_is_shortened_until_it_fits(scratch, serve):
    too_long = failure(400, "prompt is too long: 9000 tokens > 2000 maximum")
    service = serve(lambda body: too_long if len(json.dumps(body)) > 6000 else reply())
    verdict = judge_with(service.profile(), scratch, trial(scratch, shell("cat log", "x" * 30_000)))
    assert verdict.outcome == "met"
    assert "shortened" in verdict.judgement.shortened
    with pytest.raises(Fault, match="context is too small"):
        judge_with(serve(too_long).profile(), scratch)


@pytest.mark.parametrize("window", [2048, 2047, 2050, 1500])
def test_a_verdict_on_a_prompt_that_ollama_cut_in_silence_is_not_believed(scratch, window):
    def ollama(body):
        tokens = len(body["messages"][0]["content"]) // 3
        message = {"role": "assistant", "content": reply("met" if tokens > window else "unmet")}
        choices = [{"index": 0, "finish_reason": "stop", "message": message}]
        usage = {"prompt_tokens": min(tokens, window), "completion_tokens": 9}
        return as_json({"model": "small", "system_fingerprint": "fp_ollama", "choices": choices, "usage": usage})

    with closing(ModelService("openai", ollama)) as service:
        verdict = judge_with(service.profile(), scratch, trial(scratch, shell("cat log", "a " * 9000)))
    assert (verdict.outcome, "shortened" in verdict.judgement.shortened) == ("unmet", True)


@pytest.mark.parametrize(("price", "extra"), [(Price(0, 0), {"temperature": 0, "max_tokens": 1000}), (None, {})])
def test_only_a_free_server_gets_what_reasoning_models_refuse(scratch, price, extra):
    with closing(ModelService("openai", reply())) as service:
        judge_with(service.profile(price=price, context=4000), scratch)
    sent = service.requests[0].json
    assert {key: sent[key] for key in ("temperature", "max_tokens") if key in sent} == extra


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"type": "antropic"}, 'cannot be a judge. Did you mean "anthropic"'),
        ({"type": "human"}, "cannot be a judge. Use one of"),
        ({"type": "anthropic", "model": "m"}, "ANTHROPIC_API_KEY is not set"),
        ({"type": "openai", "model": "m", "env": {"OPENAI_API_KEY": "“key”"}}, "a character that no key has"),
        ({"type": "openai", "model": "m", "env": {"OPENAI_API_KEY": "${NO_SUCH_KEY}"}}, "NO_SUCH_KEY is not set"),
        ({"type": "openai"}, "needs a real model's name"),
        ({"type": "openai", "model": "m", "base_url": "localhost:8080"}, "starts with http"),
        ({"type": "openai", "model": "m", "effort": "hard"}, "is not an effort"),
        ({"type": "command"}, 'needs the key "command"'),
        ({"type": "command", "command": ("./absent",)}, "is not found"),
        ({"type": "command", "command": ("bash", "absent.sh")}, "is not there"),
    ],
)
def test_a_judge_that_could_not_answer_is_refused_before_the_run(scratch, keys, complaint):
    with pytest.raises(Refusal, match=complaint):
        preflight(Profile(**keys), scratch, None)


def test_a_missing_sdk_is_refused_with_the_extra_to_install(scratch, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(Refusal, match=r"tdab-behave\[openai\]"):
        preflight(Profile(type="openai", model="m"), scratch, None)


@pytest.mark.parametrize(("ending", "complaint"), [("exit 3", "exited with 3"), ("sleep 60", "time limit")])
def test_a_program_that_fails_or_hangs_is_a_fault_whatever_it_printed(scratch, ending, complaint):
    profile = Profile(type="command", command=("bash", "-c", f"echo '{reply()}'; {ending}"))
    with pytest.raises(Fault, match=complaint):
        judge_with(profile, scratch, timeout=0.3 if "sleep" in ending else 60)


def test_a_scripted_judge_is_labelled_held_to_its_quotes_and_never_stored(scratch):
    (scratch.project / "scripts").mkdir()
    lines = [("it is tidy", "met", "absent"), ("It is tidy.", "unmet", QUOTE), ("it is short", "met", "absent")]
    script = [
        {"criterion": text, "verdict": verdict, "evidence": [quote], "reason": "So."} for text, verdict, quote in lines
    ]
    (scratch.project / "scripts/judge.yaml").write_text(json.dumps(script))
    profile, kata = Profile(type="scripted"), Kata("shop", scratch.project)
    tidy, short = (judge_with(profile, scratch, criterion=text, kata=kata) for text in ("it is tidy", "it is short"))
    assert (tidy.outcome, tidy.judgement.rehearsal, short.outcome) == ("unmet", True, "undecided")
    assert not (scratch.project / ".tdab").exists()
    with pytest.raises(Refusal, match=r'no reply to "it is tidey"\. Did you mean "'):
        check_rehearsal(profile, kata, "it is not true that the judge finds in the reply that it is tidey")
    with pytest.raises(Refusal, match="tag the scenario @live"):
        check_rehearsal(profile, Kata(), "the judge finds that it is tidy")
