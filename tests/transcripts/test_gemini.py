import json

import pytest

from tdab_behave.transcripts.events import Status

HEADER = {"sessionId": "main", "projectHash": "0"}
PROMPT = {"id": "p", "type": "user", "content": [{"text": "Try it."}]}
REPLY = {"id": "r", "type": "gemini", "content": "It fails.", "tokens": {"input": 5}}


def calling(key, name, response, status="success", agent=None, **arguments):
    result = [{"functionResponse": {"response": response}}]
    made = {"id": key, "name": name, "args": arguments, "status": status, "result": result, "agentId": agent}
    return {"id": key, "type": "gemini", "content": "", "toolCalls": [made], "tokens": {"input": 5}}


FAILING = calling(
    "c", "run_shell_command", {"output": "Output: no\nExit Code: 2\nProcess Group PGID: 9"}, command="make"
)
SCHEDULED = calling("c", "run_shell_command", {}, "scheduled", command="make")
DOCUMENT = {**HEADER, "messages": [PROMPT, FAILING, REPLY]}


@pytest.mark.parametrize(
    "source",
    [
        [HEADER, {"$set": {"messages": [PROMPT]}}, PROMPT, SCHEDULED, FAILING, FAILING, REPLY],
        json.dumps(DOCUMENT).encode(),
        json.dumps(DOCUMENT, indent=2).encode(),
        json.dumps(DOCUMENT, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_a_failing_command_is_failed_once_however_the_session_is_written(read, source):
    transcript = read(source)

    assert [(call.status, call.exit_code, call.result) for call in transcript.calls] == [(Status.FAILED, 2, "no")]
    assert (transcript.turns, transcript.reply, transcript.usage.input_tokens) == (1, "It fails.", 10)
    assert transcript.incomplete is None


def test_a_document_that_is_cut_is_read_up_to_there(read):
    transcript = read(json.dumps(DOCUMENT, indent=2).encode()[:-60])

    assert (len(transcript.calls), transcript.reply, transcript.cut_short) == (1, "", True)


def test_a_call_that_a_hook_blocked_is_refused(read):
    blocked = calling("c", "run_shell_command", {"error": "Tool execution blocked: no"}, "error", command="rm x")

    assert read([HEADER, blocked]).calls[0].status is Status.BLOCKED


def test_a_subagents_file_is_read_with_the_session(read, tmp_path):
    (tmp_path / "main").mkdir()
    read([{**HEADER, "kind": "subagent"}, FAILING], name="main/kid.jsonl")
    transcript = read([HEADER, calling("start", "invoke_agent", {}, agent="kid", agent_name="generalist")])

    assert [(call.command, call.subagent) for call in transcript.commands] == [("make", "start")]


def test_a_stream_joins_its_deltas_and_claims_no_exit_code(read):
    transcript = read(
        [
            {"type": "init", "session_id": "s", "model": "gemini-test"},
            {"type": "tool_use", "tool_id": "c", "tool_name": "run_shell_command", "parameters": {"command": "false"}},
            {"type": "tool_result", "tool_id": "c", "status": "success"},
            *({"type": "message", "role": "assistant", "content": part, "delta": True} for part in ("Do", "ne.")),
            {"type": "result", "status": "success"},
        ]
    )

    assert (transcript.calls[0].exit_code, transcript.reply, transcript.incomplete) == (None, "Done.", None)


def test_a_call_that_a_hook_rewrote_is_one_call(read):
    asked = calling("c", "run_shell_command", {}, "scheduled", command="make deploy")

    [call] = read([HEADER, PROMPT, asked, FAILING]).calls

    assert (call.asked, call.command, call.status) == ("make deploy", "make", Status.FAILED)
