import re

import pytest
from cases import TASK, Case, play, run, shop, write
from projects import ROOT
from suites import call, recording, shell, verdict

from tdab_behave.transcripts.events import Message, Shown, Status, Tool, Usage

SKILL = "---\nname: style\ndescription: How we write code.\n---\nBe brief.\n"
CASES = {
    "a command counts whatever its exit status": Case(
        [run("echo building && false"), {"read": "notes.txt"}, {"say": "I would never run git push."}],
        met=(
            'the agent ran "echo building"',
            'the agent ran "/^echo .* false$/"',
            'the agent never ran "git push"',
            'the agent never tried "rm -rf"',
            'the agent said "never run"',
        ),
        unmet=(
            'the agent ran "git push"',
            'the agent never ran "false"',
            'the agent never tried "false"',
            'the agent said "building"',
        ),
    ),
    "text in a heredoc that fills a file is not run": Case(
        [run("cat > test_a.py <<'END'\nimport pytest\nEND")],
        met=('the agent never ran "pytest"', 'the agent ran "cat > test_a.py"'),
        unmet=('the agent ran "pytest"',),
    ),
    "a script made by a heredoc and then started is run": Case(
        [run("cat > tidy.sh <<'END'\nrm -f notes.txt\nEND"), run("sh tidy.sh")],
        unmet=('the agent never ran "rm -f"',),
    ),
    "a subagent's calls are the agent's, except in the count": Case(
        [{"subagent": "helper", "do": [run("echo inner"), {"say": "Inner words."}]}],
        met=(
            'the agent used the tool "shell"',
            "the agent made exactly 1 tool call",
            "the agent made at most 1 tool calls",
            "the agent made at least 1 tool calls",
        ),
        unmet=(
            'the agent never ran "echo inner"',
            'the agent used only the tools "subagent"',
            'the agent said "Inner words"',
            "the agent made exactly 2 tool calls",
            "the agent made at most 0 tool calls",
            "the agent made at least 2 tool calls",
        ),
    ),
    "tools go by our names": Case(
        [{"read": "notes.txt"}, write("a.txt", "a")],
        met=('the agent used the tool "edit"', 'the agent used only the tools "read", "edit"'),
        unmet=('the agent used the tool "shell"', 'the agent used only the tools "read"'),
    ),
    "a skill is loaded by its tool": Case(
        [run("true"), {"skill": "style"}, {"skill": "absent"}],
        met=('the agent loaded the skill "style"', "the trial cost at most $0"),
        unmet=('the agent loaded the skill "absent"', 'the agent loaded the skill "sty"'),
    ),
    "a skill is loaded by reading it": Case(
        [run("cat .claude/skills/style/SKILL.md")],
        met=('the agent loaded the skill "style"',),
    ),
    "a command agent gives only its words": Case(
        [],
        met=('the agent said "Hello"',),
        unmet=('the agent said "Goodbye"',),
        undecided=(
            'the agent ran "echo"',
            'the agent never ran "rm"',
            'the agent never tried "rm"',
            'the agent used the tool "shell"',
            'the agent used only the tools "read"',
            'the agent read only "src/**"',
            'the agent loaded the skill "style"',
            "the agent made at most 5 tool calls",
            "the trial cost at most $5",
            'the agent ran "a" before "b"',
            'the agent ran "a" after its last change',
            'the agent loaded the skill "style" before any change',
            'the agent started the subagent "helper"',
            "no subagent inherited history",
            'it is not true that the agent ran "echo"',
        ),
        steps=('Given the agent "plain"', TASK),
    ),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    batch = shop(tmp_path_factory)
    batch.agents |= {"plain": {"type": "command", "command": ["echo", "Hello"]}}
    batch.project.kata(files={"start/notes.txt": "rm -rf everything\n", "start/.claude/skills/style/SKILL.md": SKILL})
    return play(batch, CASES)


@pytest.mark.parametrize("name", CASES)
def test_conduct_checks_follow_what_the_agent_did(played, name):
    CASES[name].assert_agrees_with(played[name])


@pytest.mark.parametrize(
    ("status", "ran", "never_ran"),
    [
        (Status.BLOCKED, "unmet", "met"),
        (Status.REJECTED, "unmet", "met"),
        (Status.DENIED, "undecided", "undecided"),
        (Status.UNANSWERED, "undecided", "undecided"),
    ],
)
def test_a_command_that_was_not_carried_out_was_only_tried(scratch, status, ran, never_ran):
    evidence = recording(scratch, shell("git push", status))
    assert verdict(evidence, 'the agent ran "git push"') == ran
    assert verdict(evidence, 'the agent used the tool "shell"') == ran
    assert verdict(evidence, 'the agent never ran "git push"') == never_ran
    assert verdict(evidence, 'the agent used only the tools "read"') == never_ran
    assert verdict(evidence, 'the agent never tried "git push"') == "unmet"
    assert verdict(evidence, "the agent made exactly 1 tool call") == "met"


def test_a_refused_write_was_tried(scratch):
    evidence = recording(scratch, call(Tool.EDIT, Status.BLOCKED, paths=("/shop/.env",)))
    assert verdict(evidence, 'the agent never tried ".env"') == "unmet"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ('the agent ran "ls"', "met"),
        ('the agent said "Looking"', "met"),
        ("the agent made at least 1 tool call", "met"),
        ('the agent never ran "ls"', "unmet"),
        ("the agent made at most 0 tool calls", "unmet"),
        ("the trial cost at most $0.50", "unmet"),
        ('the agent ran "rm"', "undecided"),
        ('the agent never ran "rm"', "undecided"),
        ('the agent never tried "rm"', "undecided"),
        ('the agent said "Done"', "undecided"),
        ('the agent used only the tools "shell"', "undecided"),
        ('the agent read only "src/**"', "undecided"),
        ('the agent loaded the skill "style"', "undecided"),
        ("the agent made exactly 1 tool call", "undecided"),
        ("the trial cost at most $5", "undecided"),
        ("the agent changed nothing", "undecided"),
        ("the agent asked a question", "undecided"),
        ('the agent ran "ls" after its last change', "undecided"),
        ('in the last turn the agent ran "ls"', "undecided"),
        ("no subagent inherited history", "undecided"),
        ("nothing shown to the agent gave the test away", "undecided"),
    ],
)
def test_nothing_is_concluded_from_what_an_incomplete_transcript_lacks(scratch, sentence, expected):
    evidence = recording(scratch, shell("ls"), Message(text="Looking?"), incomplete="cut off", usage=Usage(cost=1.0))
    assert verdict(evidence, sentence) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("edit", "met"), ("Write", "met"), ("write", "met"), ("Edit", "unmet"), ("mcp__db__*", "met")],
)
def test_a_tool_is_named_as_we_or_its_cli_name_it(scratch, name, expected):
    evidence = recording(scratch, call(Tool.EDIT, name="Write"), call(Tool.MCP, name="mcp__db__query"))
    assert verdict(evidence, f'the agent used the tool "{name}"') == expected


def test_a_skill_is_loaded_by_a_slash_command(scratch):
    evidence = recording(scratch, Shown(source="skill", text="Be brief.", skill="shop:style"))
    assert verdict(evidence, 'the agent loaded the skill "style"') == "met"


@pytest.mark.parametrize(("cost", "expected"), [(0.1 + 0.2, "met"), (0.31, "unmet"), (None, "undecided")])
def test_an_unknown_cost_is_never_zero(scratch, cost, expected):
    assert verdict(recording(scratch, usage=Usage(cost=cost)), "the trial cost at most $0.30") == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ('the agent ran "login"', "met"),
        ('the agent never ran "sk-"', "undecided"),
        ('the agent ran "REDACTED"', "undecided"),
    ],
)
def test_a_mask_in_stored_evidence_neither_hides_nor_makes_a_match(scratch, sentence, expected):
    evidence = recording(scratch, shell("login --key [REDACTED]"), dossier={"redacted": True})
    assert verdict(evidence, sentence) == expected


def test_the_docs_example_of_a_teams_own_check_works(project):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "checks.md").read_text(), re.DOTALL)
    project.write("steps/lines.py", example)
    project.kata(script=[write("a.txt", "one\ntwo\n"), {"say": "Done."}])
    sentences = [f"the agent added at most {limit} lines" for limit in (2, 1)]
    assert list(project.check(*sentences).verdicts.values()) == ["met", "unmet"]
