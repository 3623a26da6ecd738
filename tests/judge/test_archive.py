from concurrent.futures import ThreadPoolExecutor

import pytest
from judging import Program, judge_with, reply, shell, trial

from tdab_behave.settings import Profile
from tdab_behave.workspace.scratch import Scratch


@pytest.fixture
def later(scratch):
    """The scratch of a later run of the same project."""
    made = Scratch(scratch.project).create()
    yield made
    made.remove()


def test_a_judgement_is_paid_for_once(scratch, later):
    program = Program(scratch.project, reply(), reply("unmet"))
    first, second = (judge_with(program.profile(), each) for each in (scratch, later))
    assert len(program.prompts) == 1
    assert (first.judgement.stored, first.judgement.usage.cost) == (False, None)
    assert (second.outcome, second.judgement.stored, second.judgement.usage.cost) == ("met", True, 0)
    assert later.store.get(second.judgement.prompt).decode() == program.prompts[0]


def test_trials_that_ask_the_same_at_once_pay_once(scratch):
    program = Program(scratch.project, reply())
    with ThreadPoolExecutor(8) as pool:
        verdicts = list(pool.map(lambda _: judge_with(program.profile(), scratch), range(8)))
    assert {verdict.outcome for verdict in verdicts} == {"met"}
    assert len(program.prompts) == sum(not verdict.judgement.stored for verdict in verdicts) == 1


def test_other_evidence_criterion_prompt_model_or_environment_is_another_judgement(scratch):
    program = Program(scratch.project, reply())
    (template := scratch.project / "judge.j2").write_text("{{ evidence }} {{ criterion }}")
    judge_with(program.profile(), scratch)
    judge_with(program.profile(), scratch, trial(scratch, shell("ls")))
    judge_with(program.profile(), scratch, criterion="it is tidy")
    judge_with(program.profile(), scratch, with_reply=True)
    judge_with(program.profile(), scratch, template=template)
    judge_with(program.profile(model="larger"), scratch)
    judge_with(program.profile(env={"MODE": "strict"}), scratch)
    assert len(program.prompts) == 7


@pytest.mark.parametrize("command", [("./say",), ("bash", "say"), ("bash", "-c", "true; bash 'say'")])
def test_a_judge_whose_program_has_changed_is_asked_again(scratch, later, command):
    def outcome(run, answer):
        (scratch.project / "say").write_text(f"#!/bin/sh\necho '{reply(answer)}'\n")
        (scratch.project / "say").chmod(0o755)
        return judge_with(Profile(type="command", command=command), run).outcome

    assert (outcome(scratch, "met"), outcome(later, "unmet")) == ("met", "unmet")


def test_a_judges_own_log_does_not_count_as_a_change_to_it(scratch, later):
    profile = Profile(type="command", command=("bash", "-c", f"echo asked >> calls.log; echo '{reply()}'"))
    for run in (scratch, later):
        for criterion in ("it is tidy", "it is short"):
            judge_with(profile, run, criterion=criterion)
    assert (scratch.project / "calls.log").read_text() == "asked\n" * 2


def test_an_undecided_judgement_is_kept_for_its_run_alone(scratch, later):
    program = Program(scratch.project, "", "", reply())
    outcomes = [judge_with(program.profile(), run).outcome for run in (scratch, scratch, later)]
    assert outcomes == ["undecided", "undecided", "met"]


def test_a_damaged_judgement_is_asked_for_again(scratch, later):
    program = Program(scratch.project, reply(), reply("unmet"))
    judge_with(program.profile(), scratch)
    [stored] = (scratch.project / ".tdab/judgements").iterdir()
    stored.write_text(stored.read_text()[:20])
    assert judge_with(program.profile(), later).outcome == "unmet"
