"""tdab.lock, drift and `tdab doctor`."""

import pytest
import yaml
from counting import WORK
from model_services import KEY, ModelService
from projects import TOOLS

from tdab_behave.agents.claude_code import ClaudeCode
from tdab_behave.errors import Fault
from tdab_behave.records.pins import require_model

DONE = 'Then the agent said "Done"'


def lock(project):
    return yaml.safe_load((project.path / "tdab.lock").read_text())


def answering_as(*models):
    """A service that names these models in turn, whichever is asked for."""

    def rename(body):
        service.asked.append(body["model"])
        body["model"] = models[min(len(service.asked), len(models)) - 1] or body["model"]
        return "Done."

    service = ModelService("anthropic", rename)
    service.asked = []
    return service


def test_two_real_versions_of_claude_code_show_the_pin_refusing_and_drift_naming_the_change(project):
    previous = next(TOOLS.glob("@anthropic-ai/claude-code-*/claude"), None)
    if previous is None:
        pytest.skip("the test tools are not installed")
    program = project.path.parent / "claude"
    program.symlink_to(previous)
    project.settings({"cli": {"type": "claude-code", "model": "scripted", "command": [str(program)]}}, agent="cli")
    project.kata(script=[{"run": "$CLAUDE_CODE_EXECPATH --version > version.txt"}, {"say": "Done."}])
    assert project.tdab("pin", "cli").exit_code == 0
    pinned = lock(project)
    assert pinned == {
        "format": 1,
        "agents": {"cli": {"type": "claude-code", "version": "2.1.357", "model": "scripted"}},
    }
    first = project.check('the file "version.txt" contains "357"')
    assert (first.exit_code, first.trial["agent"]["version"]) == (0, "2.1.357"), first.output

    program.unlink()
    program.symlink_to(ClaudeCode.bundled())
    refused, doctor = project.behave(), project.tdab("doctor")
    assert (refused.exit_code, refused.folder, doctor.exit_code) == (2, None, 1)
    for run in (refused, doctor):
        assert "tdab.lock pins claude-code 2.1.357, but 2.1.358 is installed" in run.output

    tried = project.behave("-D", "pinned=false")
    assert (tried.exit_code, tried.scenario["drift"]) == (1, ["CLI: claude-code 2.1.357 → 2.1.358"])
    assert "CLI: claude-code 2.1.357 → 2.1.358" in tried.output
    assert lock(project) == pinned
    assert "(was claude-code 2.1.357" in project.tdab("pin", "cli").output
    assert lock(project)["agents"]["cli"]["version"] == "2.1.358"


def test_an_alias_is_pinned_to_the_id_that_the_cli_resolves_it_to_and_another_model_is_an_error(project):
    service = answering_as(None, "claude-haiku-4-5")
    profile = {"type": "claude-code", "model": "opus", "effort": "high", "base_url": service.url}
    profile["env"] = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_DEFAULT_OPUS_MODEL": "${OPUS}"}
    project.settings({"opus": profile, "gone": {"type": "codex", "command": ["./nowhere"]}}, agent="opus")
    project.kata()
    project.scenario(*WORK, DONE, tags="@trials=2")
    done = project.tdab("pin", env={"OPUS": "claude-opus-4-8"})
    assert (done.exit_code, service.asked) == (0, [])
    assert "gone: not pinned" in done.output
    wanted = {
        "type": "claude-code",
        "version": "2.1.358",
        "model": "claude-opus-4-8",
        "alias": "opus",
        "effort": "high",
    }
    assert lock(project)["agents"]["opus"] == wanted

    run = project.behave("-D", "jobs=1", env={"OPUS": "claude-opus-4-7"})
    service.close()
    assert service.asked == ["claude-opus-4-8"] * 2
    assert (run.exit_code, [each["verdict"] for each in run.scenario["trials"]]) == (3, ["passed", "error"])
    assert "the model that answered is claude-haiku-4-5, but claude-opus-4-8 is pinned" in run.output


def test_a_services_alias_is_pinned_to_what_last_answered_and_drift_sees_it_move(project):
    service = answering_as("small-20260101", "small-20260601")
    service.moves = (service.moves[0], lambda body: service.moves[0](body) and "No.")
    project.settings({"api": {"type": "anthropic", "model": "small", "base_url": service.url}}, agent="api")
    project.kata()
    assert project.check('the agent said "Done"').exit_code == 0
    project.tdab("pin", "api")
    assert lock(project)["agents"]["api"] == {"type": "anthropic", "model": "small-20260101", "alias": "small"}
    assert project.behave("-D", "pinned=false").scenario["drift"] == ["model: small-20260101 → small-20260601"]
    service.close()


def test_a_pass_by_another_model_with_pins_off_is_not_carried_into_a_run_with_them_on(project):
    service = answering_as("claude-haiku-4-5")
    project.settings({"api": {"type": "anthropic", "model": "claude-opus-4-8", "base_url": service.url}}, agent="api")
    project.kata()
    project.scenario(*WORK, DONE)
    assert [project.behave("-D", each).exit_code for each in ("pinned=false", "changed=true")] == [0, 3]
    service.close()


@pytest.mark.parametrize(
    ("profile", "pins", "message"),
    [
        ({}, "format: 2\nsomething: new\n", "tdab.lock has format 2, and this tdab-behave reads up to 1"),
        ({}, "# was format: 3\n<<<<<<< HEAD\nformat: 1\n", "delete it and run: tdab pin"),
        ({}, "format: 1\nagents: {cli: {type: claude-code, verison: 1}}\n", 'Did you mean "version"?'),
        ({}, "format: 1\nagents: {cli: {type: claude-code, model: other}}\n", "pins the model other, but tdab.yaml"),
        ({"version": "2.0.0"}, "format: 1\n", "asks for version 2.0.0, but claude is 2.1.358"),
    ],
)
def test_a_pin_that_does_not_hold_is_refused_before_the_run(project, profile, pins, message):
    project.settings({"cli": {"type": "claude-code", "model": "scripted", **profile}}, agent="cli")
    project.kata()
    project.write("tdab.lock", pins)
    run = project.check('the agent said "Done"')
    assert (run.exit_code, run.folder) == (2, None)
    assert message in run.output
    if profile:
        assert project.behave("-D", "pinned=false").exit_code == 0
    elif "format: 2" in pins:
        assert (project.tdab("pin").exit_code, (project.path / "tdab.lock").read_text()) == (2, pins)


@pytest.mark.parametrize(
    ("asked", "reported", "pinned", "accepted"),
    [
        ("claude-haiku-4-5", "claude-haiku-4-5-20251001", True, True),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001", True, True),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5-20251001", True, True),
        ("claude-opus-4-8[1m]", "claude-opus-4-8", True, True),
        ("gpt-5", "gpt-5-2025-08-07", True, True),
        ("gpt-5", "gpt-5-mini", True, False),
        ("claude-opus-4", "claude-opus-4-1-20250805", True, False),
        ("claude-haiku-4-5-20251001", "claude-haiku-4-5-20260101", True, False),
        ("claude-opus-4-8", "claude-haiku-4-5", False, False),
        ("claude-opus-4-8", "gateway-large", False, True),
        ("claude-opus-4-8", "gateway-large", True, False),
        ("opus", "claude-opus-4-8", False, True),
    ],
)
def test_which_reported_models_are_the_one_that_was_asked_for(asked, reported, pinned, accepted):
    if accepted:
        require_model(asked, reported, pinned=pinned)
    else:
        with pytest.raises(Fault, match="the model that answered"):
            require_model(asked, reported, pinned=pinned)


def test_drift_names_each_file_that_differs_or_says_that_nothing_does(project, tmp_path):
    (mood := tmp_path / "mood").write_text("Done")
    project.own_agent('cat "$1"', mood)
    project.write("guidance/rules/CLAUDE.md", "Be good.\n")
    project.write("guidance/rules/old.md", "Be brief.\n")
    project.scenario(WORK[0], 'And the guidance "guidance/rules"', WORK[1], DONE)
    assert project.behave().scenario["drift"] is None
    mood.write_text("No")
    assert "Nothing that it depends on differs." in project.behave().output
    project.write("guidance/rules/CLAUDE.md", "Be bad.\n")
    (project.path / "guidance/rules/old.md").rename(project.path / "guidance/rules/new.md")
    project.write("katas/shop/start/new.py", "")
    assert project.behave().scenario["drift"] == [
        "guidance: guidance/rules/CLAUDE.md changed",
        "guidance: guidance/rules/new.md was added",
        "guidance: guidance/rules/old.md was removed",
        "kata: katas/shop/start/new.py was added",
    ]


def test_the_doctor_shows_clis_logins_and_confinement_and_no_key(project):
    project.settings({"opus": {"type": "claude-code", "model": "claude-opus-4-8"}}, agent="opus")
    project.env["PATH"] = project.env["PATH"].replace(f"{TOOLS / '.bin'}:", "")
    out, keyed = project.tdab("doctor"), project.tdab("doctor", env={"ANTHROPIC_API_KEY": KEY})
    assert (out.exit_code, keyed.exit_code) == (1, 0)
    assert "✗ opus (the agent): Claude Code is not logged in" in out.output
    assert "✓ opus (the agent): claude-code 2.1.358, claude-opus-4-8, uses ANTHROPIC_API_KEY" in keyed.output
    assert "Confinement: " in keyed.output
    assert KEY not in keyed.output
