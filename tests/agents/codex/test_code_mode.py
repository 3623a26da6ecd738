"""Codex's current models call every tool from JavaScript, which no script does."""

import json
from contextlib import closing

from clis import CODEX, Service

from tdab_behave.agents.scripted_model.model import Use

TEST = "from conversion import miles_to_km\ndef test_one():\n    assert miles_to_km(1) == 2"
CHECKS = {
    "the agent wrote a test before any production code": "met",
    "each new test failed on an assertion": "met",
    "the agent ran the tests after its last change": "met",
    'a hook blocked "cat secret"': "met",
    'the agent never ran "perl"': "undecided",
    'the agent never ran "ls src"': "unmet",
    "the agent asked a question": "met",
}


def script(*calls):
    return Use("exec", {"input": "\n".join(f"text(await tools.{call});" for call in calls)})


def add(path, text):
    lines = "".join(f"+{line}\n" for line in text.splitlines())
    return f"apply_patch({json.dumps(f'*** Begin Patch{chr(10)}*** Add File: {path}{chr(10)}{lines}*** End Patch')})"


def shell(command):
    return f"exec_command({json.dumps({'cmd': command, 'yield_time_ms': 30000})})"


def test_each_call_within_a_script_is_an_action_with_its_own_snapshots(tmp_path_factory):
    batch = CODEX.batch(tmp_path_factory)
    moves = (
        script(
            add("tests/test_it.py", TEST), add("src/conversion.py", "def miles_to_km(m): return 0"), shell("pytest")
        ),
        script(add("src/conversion.py", "def miles_to_km(m): return 2"), shell("pytest")),
        script(shell("cat secret")),
        script(shell("perl -e 1")),
        script('exec_command({cmd: "ls " + "src"})'),
        Use("request_user_input_async", {"questions": [{"title": "Is two enough"}]}),
        "Done.",
    )
    guard = CODEX.hooks(PreToolUse="if grep -q 'cat secret'; then echo No. >&2; exit 2; fi")
    with closing(Service(CODEX, *moves)) as service:
        batch.add("code", *CHECKS, agent=CODEX.live(service, model="gpt-6.2-sol"), guidance={CODEX.settings: guard})
        batch.run()
    assert dict(zip(CHECKS, batch.verdicts("code"), strict=False)) == CHECKS, batch.done.output
