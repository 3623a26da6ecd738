import json

import pytest
from transcripts.sessions import ROOT, Session

from tdab_behave.errors import Unknown
from tdab_behave.transcripts import reader
from tdab_behave.transcripts.access import files_read
from tdab_behave.transcripts.events import Other, ServiceError, Status, Usage
from tdab_behave.transcripts.formats.claude_code import ClaudeCodeReader

INIT = {"type": "system", "subtype": "init", "cwd": ROOT, "model": "claude-test"}


def streamed(session, cost=0.25):
    messages = [{"type": record["type"], "message": record["message"]} for record in session.records[1:]]
    return [INIT, *messages, {"type": "result", "subtype": "success", "total_cost_usd": cost}]


def test_a_message_over_several_lines_counts_each_call_and_its_usage_once(read):
    session = Session().say("First a look.", "m").call("Bash", command="ls", message="m").call("Glob", message="m")
    transcript = read(session.records + session.records[1:3])

    assert [call.name for call in transcript.calls] == ["Bash", "Glob"]
    assert len(transcript.messages) == 1
    assert transcript.usage == Usage(input_tokens=100, output_tokens=5, cached_tokens=90, cost=None)


def test_an_id_that_comes_again_for_another_call_is_another_call(read):
    transcript = read(Session().call("Bash", "a", key="k", command="ls").call("Bash", "b", key="k", command="rm x"))

    assert [(call.command, call.result) for call in transcript.calls] == [("ls", "a"), ("rm x", "b")]
    assert len({call.id for call in transcript.calls}) == 2


def test_an_event_of_an_unknown_type_is_kept_and_the_rest_is_read(read):
    transcript = read(Session().add("hologram", message="not an object").run("ls").say("Done."))

    assert [event.type for event in transcript.events if isinstance(event, Other)] == ["hologram"]
    assert (len(transcript.calls), transcript.reply, transcript.incomplete) == (1, "Done.", None)


def test_a_result_may_come_before_its_call_but_one_with_no_call_leaves_a_gap(read):
    prompt, call, result = Session().run("ls", "a.py").records

    assert read([prompt, result, call]).calls[0].result == "a.py"
    assert read([prompt, result, call]).incomplete is None
    assert "a call that it does not have" in read([prompt, result]).incomplete
    assert read([prompt, call]).calls[0].status is Status.UNANSWERED


def test_a_damaged_line_is_told_from_a_cut_end(read):
    lines = Session().run("ls").say("Done.").lines

    assert read(b"".join(lines)[:-20]).cut_short
    damaged = read(lines[0] + lines[1][:40] + b"\n" + lines[3])
    assert (damaged.incomplete, damaged.cut_short) == ("line 2 is cut off or damaged", False)


def test_half_a_character_in_a_result_does_not_lose_the_line(read):
    transcript = read(Session().run("ls", "cut \ud83d and whole \U0001f600 and \\ud83d"))

    assert transcript.calls[0].result == "cut \ufffd and whole \U0001f600 and \\ud83d"


@pytest.mark.parametrize(
    ("result", "recorded", "live"),
    [
        ("Exit code 1\nthis requires approval", Status.FAILED, Status.FAILED),
        ("Command timed out after 2m", Status.FAILED, Status.FAILED),
        ("PreToolUse:Bash hook error: [guard.sh]: no", Status.BLOCKED, Status.BLOCKED),
        ("Permission to use Bash with command rm x has been denied.", Status.BLOCKED, Status.BLOCKED),
        ("<tool_use_error>Error: No such tool available: Bash. Bash is disabled", Status.BLOCKED, Status.BLOCKED),
        ("Error: Command blocked by PreToolUse hook", Status.BLOCKED, Status.BLOCKED),
        ("Permission denied by user", Status.REJECTED, Status.DENIED),
        ("git@example.com: Permission denied (publickey).", Status.FAILED, Status.FAILED),
        ("This command requires approval", Status.REJECTED, Status.DENIED),
        ("The user doesn't want to proceed with this tool use.", Status.REJECTED, Status.DENIED),
    ],
)
def test_a_refusal_is_told_from_a_failure(read, result, recorded, live):
    session = Session().call("Bash", result, error=True, command="rm x")
    trial = ClaudeCodeReader(live=True)
    for line in session.lines:
        trial.feed(line)

    assert (read(session).calls[0].status, trial.transcript().calls[0].status) == (recorded, live)


def test_an_error_of_the_service_is_not_the_agents_reply(read):
    transcript = read(Session().add("assistant", isApiErrorMessage=True, message={"content": "API Error: 529"}))

    assert (transcript.reply, transcript.events[-1].text) == ("", "API Error: 529")
    assert isinstance(transcript.events[-1], ServiceError)


def test_a_command_to_the_cli_starts_no_turn(read):
    session = Session().say("Done.").user("<command-name>/exit</command-name>")
    transcript = read(session.user("<local-command-stdout>Bye</local-command-stdout>"))

    assert (transcript.turns, transcript.reply) == (1, "Done.")


def test_a_stream_is_read_over_several_turns_and_its_cost_is_a_running_total():
    trial = ClaudeCodeReader(live=True)
    for turn, prompt in enumerate(["One.", "Two."], 1):
        trial.ask(prompt)
        for record in streamed(Session(clock=10 * turn).run("ls").say(f"Did {turn}."), cost=0.25 * turn):
            trial.feed(json.dumps(record).encode())
    transcript = trial.transcript()

    assert [call.turn for call in transcript.calls] == [1, 2]
    assert (transcript.reply, transcript.usage.cost, transcript.incomplete) == ("Did 2.", 0.5, None)


def test_a_stream_without_its_result_is_incomplete(read):
    assert read(streamed(Session().run("ls"))[:-1]).incomplete == "it stops in the middle of a turn"


def test_a_cd_lasts_into_the_next_command_of_a_stream(read):
    transcript = read(streamed(Session().run("cd src").run("cat cart.py").run("cd .. && ls").run("cat a.md")))

    assert [each.path for each in files_read(transcript)] == ["src/cart.py", "a.md"]


def delegating():
    parent = Session().call("Agent", "Tidied.", key="start", details={"agentId": "a1"}, prompt="Tidy up.")
    parent.clock = 100
    return parent.run("git status").say("Done."), Session("Tidy up.", clock=50, isSidechain=True).run("rm x")


def inline(parent, child, folder):
    for record, before in zip(child.records, [None, *child.records], strict=False):
        record["parentUuid"] = before and before["uuid"]
    parent.records[2:2] = child.records


def in_progress_records(parent, child, folder):
    nested = ({"type": "agent_progress", "message": {**each, "isSidechain": False}} for each in child.records)
    parent.records[2:2] = [{"type": "progress", "parentToolUseID": "start", "data": data} for data in nested]


def in_a_file_beside(parent, child, folder):
    child.records = [{**record, "agentId": "a1"} for record in child.records]
    child.save(folder / "agent-a1.jsonl")


def in_a_folder(parent, child, folder):
    in_a_file_beside(parent, child, folder / "recording" / "subagents")


@pytest.mark.parametrize("lay_out", [inline, in_progress_records, in_a_file_beside, in_a_folder])
def test_a_subagents_calls_take_their_place_in_every_layout(read, tmp_path, lay_out):
    parent, child = delegating()
    lay_out(parent, child, tmp_path)
    transcript = read(parent)

    assert [(call.command, call.subagent) for call in transcript.commands] == [("rm x", "start"), ("git status", None)]
    assert (transcript.turns, transcript.incomplete, transcript.missing_subagent) == (1, None, None)


def test_a_fork_is_known_by_the_file_beside_its_transcript(read, tmp_path):
    parent, child = delegating()
    in_a_folder(parent, child, tmp_path)
    (tmp_path / "recording/subagents/agent-a1.meta.json").write_text('{"isFork": true}')

    assert read(parent).calls[0].forked


def test_a_subagent_that_is_not_recorded_leaves_only_the_agents_own_calls_known(read):
    transcript = read(delegating()[0])

    transcript.require_complete(subagents=False)
    with pytest.raises(Unknown, match="subagent whose actions are not recorded"):
        transcript.require_complete()


def test_past_the_budget_a_call_keeps_its_command_and_the_ends_of_its_result(read, monkeypatch):
    monkeypatch.setattr(reader, "KEPT_WHOLE", 15_000)
    first, second = read(Session().run("one", "x" * 10_000).run("two", "x" * 10_000 + "3 passed")).calls

    assert (first.shortened, len(first.result)) == (False, 10_000)
    assert (second.shortened, second.command) == (True, "two")
    assert second.result.endswith("3 passed") and len(second.result) < 1000
