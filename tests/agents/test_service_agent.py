"""`anthropic` and `openai` as agents: the real SDKs, against loopback."""

import json

import pytest
from model_services import KEY, ModelService, Stopped, failure

from tdab_behave.agents.agent import Engagement, agent_type
from tdab_behave.agents.script import Playhead
from tdab_behave.agents.scripted_model.model import Use
from tdab_behave.errors import Fault, Overrun
from tdab_behave.evidence.camera import Camera
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Price
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.workspace import Workspace


@pytest.fixture(params=["anthropic", "openai"])
def engage(request, scratch):
    services = []

    def engaged(*moves, **keys):
        services.append(service := ModelService(request.param, *moves))
        profile = service.profile(**keys)
        workspace = Workspace.allot(scratch).create().with_env(profile.env)
        (workspace.path / "AGENTS.md").write_text("Be brief.")
        camera = Camera(Scanner(workspace.path, scratch.store), scratch.store)
        return agent_type(profile.type)(Engagement(profile, workspace, camera, scratch, Playhead())), service

    yield engaged
    for service in services:
        service.close()


def shell(command):
    return Use("shell", {"command": command})


def test_it_works_through_the_shell_under_its_rules_and_keeps_the_conversation(engage):
    agent, service = engage(shell("echo hello | tee note; env; exit 3"), "Done.", "Still done.", price=Price(1, 10))
    agent.take_turn("Write a note.", Deadline(60))
    agent.take_turn("Sure?", Deadline(60))
    transcript = agent.transcript()
    [call] = transcript.commands
    assert (call.exit_code, transcript.turns, transcript.reply) == (3, 2, "Still done.")
    assert transcript.usage.cost == pytest.approx(0.006)
    assert [moment.call for moment in agent.engagement.camera.timeline.moments if "note" in moment.changes] == [call.id]
    last = json.dumps(service.requests[-1].json)
    assert all(text in last for text in ("Be brief.", "Write a note.", "Exit code 3", "Done.", "Sure?"))
    assert "PATH=" in last and KEY not in last


def test_a_call_of_an_unknown_tool_fails_and_the_turn_goes_on(engage):
    agent, _ = engage(Use("browse", {"command": "touch note"}), "Done.")
    agent.take_turn("Write a note.", Deadline(60))
    assert [call.status for call in agent.transcript().calls] == ["failed"]
    assert not (agent.engagement.workspace.path / "note").exists()


@pytest.mark.parametrize(
    ("move", "keys", "limit"),
    [
        (shell("true"), {"max_turns": 2}, "2 turns"),
        (shell("true"), {"price": Price(1000, 0), "max_cost": 1.5}, "cost limit"),
        (Stopped("I was about to", "length"), {}, "output limit"),
    ],
)
def test_it_is_stopped_at_its_limits(engage, move, keys, limit):
    with pytest.raises(Overrun, match=limit):
        engage(move, **keys)[0].take_turn("Work.", Deadline(60))


def test_a_rate_limit_that_lasts_is_a_fault_that_slows_the_run(engage):
    with pytest.raises(Fault) as fault:
        engage(failure(429))[0].take_turn("Work.", Deadline(60))
    assert fault.value.rate_limited
