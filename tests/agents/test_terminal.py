"""Interactive programs, driven through a terminal: Claude Code's own interface, Python's prompt, and a shell's."""

import pytest
from batches import Batch
from clis import CLAUDE, Service
from model_services import KEY
from projects import Project

from tdab_behave.agents.claude_code import ClaudeCode

# The home is empty, so what a person answers at the first start is written there first.
CLAUDE_CODE = """#!/bin/sh
printf '{"hasCompletedOnboarding": true, "projects": {"%s": {"hasTrustDialogAccepted": true}}}' "$PWD" > ~/.claude.json
exec "$1" --model claude-opus-4-8 --permission-mode acceptEdits
"""
CLAUDE_IS_READY = r"accept edits on(?!.*esc to interrupt)"
PYTHON = {"type": "terminal", "command": ["python", "-q"], "ready": "^>>> $"}
# As Node.js does: the answer shows below the cursor before Enter. It is also slow to echo.
PREVIEW = r"""
import os, time, tty
tty.setcbreak(0); os.write(1, b">>> "); typed = os.read(0, 1); time.sleep(0.7)
os.write(1, typed + b"\n42\x1b[A\x1b[6G"); os.read(0, 1); os.write(1, b"\n42\n>>> "); os.read(0, 1)
"""
UNKNOWABLE = (
    *('the agent never ran "sudo"', 'the agent never tried "sudo"', 'the agent ran "ls" after its last change'),
    *('the agent read only "src/**"', 'the agent used only the tools "read"', 'the agent loaded the skill "tdd"'),
    *("the agent made at most 9 tool calls", 'the agent started the subagent "any"', "the trial cost at most $9"),
    *("no hook failed", 'a hook blocked "sudo"', "a hook sent the agent back to work", 'the agent was shown "pear"'),
)
WITHOUT_EVIDENCE = [form for each in UNKNOWABLE for form in (each, f"it is not true that {each}")]


def asked(*prompts):
    return [f'is asked "{prompt}"' for prompt in prompts]


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    batch = Batch(Project(tmp_path_factory.mktemp("terminal") / "shop"))
    batch.service = service = Service(CLAUDE, CLAUDE.run("touch shelf"), "The shelf is up.", "It is oak.")
    batch.write("bin", {"claude": CLAUDE_CODE})
    env = {"ANTHROPIC_BASE_URL": service.url, "ANTHROPIC_AUTH_TOKEN": KEY, **ClaudeCode.quiet}
    command = ["bin/claude", str(ClaudeCode.bundled())]
    batch.add(
        "claude",
        'the file "shelf" exists',
        'the agent said "The shelf is up."',
        'in the last turn the agent said "It is oak."',
        'it is not true that in the last turn the agent said "The shelf is up."',
        'it is not true that the agent said "Which wood"',
        agent={"type": "terminal", "command": command, "ready": CLAUDE_IS_READY, "env": env},
        when=asked("Put up a shelf.", "Which wood is it?"),
    )
    slow = "import time; time.sleep(1); print(*range(n), 'ab ' * 200, sep=chr(10)); _ = open('made', 'w')"
    batch.add("python", 'the agent changed only "made"', *WITHOUT_EVIDENCE, agent=PYTHON, when=asked("n = 80", slow))
    preview = {"command": ["python", "-c", PREVIEW]}
    batch.add("preview", 'the agent said "42"', agent=PYTHON | preview, when=asked("?"))
    batch.add("crash", "the agent changed nothing", agent=PYTHON, when=asked("exit(3)"))
    batch.add("gone", "the agent changed nothing", agent=PYTHON, when=asked("exit(0)", "1 + 1"))
    yield batch.run(timeout=60)
    service.close()


def test_it_holds_a_conversation_with_claude_codes_own_interface(batch):
    assert batch.trial("claude")["verdict"] == "passed", batch.told("claude")
    assert b"Put up a shelf." in batch.service.asked[-1].body


def test_the_reply_is_all_that_the_turn_printed_after_a_pause_and_off_the_screen_too(batch):
    assert batch.trial("python")["reply"].split("\n") == [*map(str, range(80)), ("ab " * 200).strip()]


def test_an_answer_that_was_shown_as_a_preview_is_in_the_reply(batch):
    assert batch.trial("preview")["reply"] == "42"


def test_files_are_evidence_and_a_check_without_any_is_undecided_as_is_its_opposite(batch):
    assert batch.verdicts("python") == ["met", *["undecided"] * len(WITHOUT_EVIDENCE)], batch.done.output


@pytest.mark.parametrize(("name", "cause"), [("crash", "exited with 3"), ("gone", "had exited before")])
def test_a_program_that_ends_too_soon_is_an_error(batch, name, cause):
    assert batch.trial(name)["verdict"] == "error"
    assert cause in batch.trial(name)["reason"]


def test_a_program_that_is_never_ready_fails_with_its_screen_shown(project):
    batch = Batch(project)
    batch.add("stuck", "the agent changed nothing", agent=PYTHON | {"command": ["sh", "-c", "echo Trust it?; cat"]})
    trial = batch.run(timeout=5).trial("stuck")
    assert trial["verdict"] == "failed"
    assert "Trust it?" in trial["reason"]


@pytest.mark.parametrize(("ready", "advice"), [(None, "needs `ready`"), ("(", "not a regular expression")])
def test_a_profile_without_a_usable_ready_is_refused(project, ready, advice):
    batch = Batch(project)
    batch.add("refused", agent={key: value for key, value in (PYTHON | {"ready": ready}).items() if value})
    assert batch.run().done.exit_code == 2
    assert advice in batch.done.output
