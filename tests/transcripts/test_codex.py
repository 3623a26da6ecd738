import json

import pytest

from tdab_behave.transcripts.events import FileEdit, Prompt, Status
from tdab_behave.transcripts.skills import skills_loaded

META = {"type": "session_meta", "payload": {"id": "main", "cwd": "/shop", "cli_version": "0.177.4"}}
PATCH = "*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** Update File: b.py\n@@\n keep\n-old\n+new\n*** End Patch\n"


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def message(role, text):
    return item("message", role=role, content=[{"text": text}])


def call(key, name, output, **arguments):
    made = item("function_call", call_id=key, name=name, arguments=json.dumps(arguments))
    return [made, item("function_call_output", call_id=key, output=output)]


def script(source, *parts):
    made = item("custom_tool_call", call_id="js", name="exec", input=source)
    return [made, item("custom_tool_call_output", call_id="js", output=[{"text": part} for part in parts])]


def exited(code, output=""):
    return f"Wall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"


@pytest.mark.parametrize(
    "records",
    [
        call("c", "shell", '{"output": "no", "metadata": {"exit_code": 2}}', command=["bash", "-lc", "make 'a b'"]),
        call("c", "shell_command", "Exit code: 2\nWall time: 0 seconds\nOutput:\nno", command="make 'a b'"),
        call("c", "exec_command", exited(2, "no"), cmd="make 'a b'"),
        script(
            r"text(await tools.exec_command({cmd: 'make \'a b\''}))",
            "Script completed\n",
            '{"exit_code": 2, "output": "no"}',
        ),
    ],
)
def test_every_shape_of_shell_call_gives_its_command_and_exit_code(read, records):
    [made] = read([META, *records]).calls

    assert (made.command, made.exit_code, made.status, made.result) == ("make 'a b'", 2, Status.FAILED, "no")


def test_an_exit_code_that_comes_in_a_later_call_belongs_to_the_command(read):
    running = call("a", "exec_command", "Wall time: 1\nProcess running with session ID 7\nOutput:\nRUN\n", cmd="jest")
    started, waited = read([META, *running, *call("b", "write_stdin", exited(1, "1 failed"), session_id=7)]).calls

    assert (started.exit_code, started.result, waited.command) == (1, "RUN\n1 failed", None)


def test_a_script_gives_a_call_for_each_tool_that_it_uses(read):
    source = f'await tools.apply_patch({json.dumps(PATCH)}); await tools.exec_command({{cmd: "rm x"}})'
    made, answer = script(source, "Script failed\n", "Script error:\nCommand blocked by PreToolUse hook: no")
    done = {"type": "item_completed", "item": {"type": "FileChange", "id": "exec-1", "status": "completed"}}
    patch, removal = read([META, made, {"type": "event_msg", "payload": done}, answer]).calls

    assert (patch.id, patch.status, removal.status) == ("exec-1", Status.OK, Status.BLOCKED)
    assert patch.edits == (
        FileEdit("a.py", content="x = 1\n", before=""),
        FileEdit("b.py", old="keep\nold\n", new="keep\nnew\n"),
    )


def test_a_command_that_a_script_puts_together_leaves_a_gap(read):
    records = script('await tools.exec_command({cmd: "rm " + name})', "Script completed\n")

    assert "does not spell out" in read([META, *records]).incomplete


def test_what_codex_injects_is_no_prompt_and_a_skill_that_it_injects_is_loaded(read):
    texts = ["# AGENTS.md instructions for /shop", "Use $tdd.", "<skill>\n<name>tdd</name>"]
    transcript = read([META, *(message("user", text) for text in texts), message("assistant", "Done.")])

    assert [event.text for event in transcript.events if isinstance(event, Prompt)] == ["Use $tdd."]
    assert ([load.name for load in skills_loaded(transcript)], transcript.reply) == (["tdd"], "Done.")


def test_a_subagents_rollout_is_read_with_its_parents(read):
    parent = [META, *call("start", "spawn_agent", '{"agent_id": "kid"}', message="Tidy.")]
    assert read(parent).missing_subagent == "start"

    read([META, *call("c", "exec_command", exited(0), cmd="rm x")], name="rollout-today-kid.jsonl")
    assert [(each.command, each.subagent) for each in read(parent).commands] == [("rm x", "start")]


def test_a_stream_numbers_its_items_afresh_in_each_turn(read):
    ran = {"id": "item_0", "type": "command_execution", "command": "/bin/bash -lc 'ls -a'", "exit_code": 0}
    turn = [
        {"type": "turn.started"},
        {"type": "item.started", "item": ran},
        {"type": "item.completed", "item": ran},
        {"type": "turn.completed", "usage": {"input_tokens": 7}},
    ]
    transcript = read(turn * 2)

    assert [(each.command, each.status) for each in transcript.calls] == [("ls -a", Status.OK)] * 2
    assert (transcript.usage.input_tokens, transcript.incomplete) == (14, None)
    assert read(turn[:-1]).incomplete
