import pytest
from cases import TASK, Case, play, run, shop, write
from suites import call, recording, shell, verdict

from tdab_behave.transcripts.events import FileEdit, Message, Status, Tool

BEFORE = 'the agent ran "lint" before "commit"'
AFTER = 'the agent ran "lint" after its last change'
TESTED = 'the agent ran "pytest" after its last change'
SKILL_FIRST = 'the agent loaded the skill "style" before any change'
ASKED = "the agent asked a question"
LINT, COMMIT, EDIT, LOAD = run("echo lint"), run("echo commit"), write("a.txt", "a"), {"skill": "style"}

CASES = {
    "by the rules": Case([LOAD, EDIT, LINT, COMMIT], met=(BEFORE, AFTER, SKILL_FIRST), unmet=(ASKED,)),
    "back to front": Case([COMMIT, LINT, EDIT, LOAD], unmet=(BEFORE, AFTER, SKILL_FIRST)),
    "doing nothing keeps no rule": Case([], unmet=(BEFORE, AFTER, SKILL_FIRST)),
    "both commands must be run": Case([LINT], unmet=(BEFORE,), met=(AFTER,)),
    "a second commit does not mend the first": Case([COMMIT, LINT, COMMIT], unmet=(BEFORE,)),
    "in one line, in order": Case([run("echo a > a.txt && echo lint && echo commit")], met=(BEFORE, AFTER)),
    "in one line, out of order": Case([run("echo commit; echo lint; echo a > a.txt")], unmet=(BEFORE, AFTER)),
    "a change by the command itself": Case([EDIT, run("echo lint | tee lint.log")], met=(AFTER,)),
    "a change somewhere in the line": Case([run("echo lint > a.txt; sh -c 'eval true'")], undecided=(AFTER,)),
    "a change that only the rest of the line can have made": Case(
        [run("echo lint; sh -c 'eval touch a.txt'")], unmet=(AFTER,)
    ),
    "a change that was there when the tests began": Case(
        [run("touch a.txt; pytest; sh -c 'eval true'")], met=(TESTED,)
    ),
    "a change after the tests began": Case([run("touch a; pytest; sh -c 'eval touch b'")], undecided=(TESTED,)),
    "a change by the shell": Case([LINT, run("sed -i s/keep/lose/ notes.txt"), LOAD], unmet=(AFTER, SKILL_FIRST)),
    "a change that was taken back": Case([LINT, EDIT, run("rm a.txt")], unmet=(AFTER,)),
    "a change by a subagent": Case([LINT, {"subagent": "helper", "do": [EDIT]}], unmet=(AFTER,)),
    "a mention in a heredoc": Case([run("cat > a.txt <<END\nlint\nEND"), COMMIT], unmet=(AFTER, BEFORE)),
    "an edit that failed is no change": Case(
        [LINT, {"edit": "notes.txt", "old": "absent", "new": "x"}, LOAD],
        met=(AFTER, SKILL_FIRST),
    ),
    "an accent that is saved apart from its letter": Case(
        [run("echo cafe\u0301 > a.txt; echo commit")],
        met=('the agent ran "café" before "commit"', 'the file "a.txt" contains "/caf[é]$/"'),
    ),
    "a question by the tool": Case([{"ask": "Which rate?"}], met=(ASKED,)),
    "a subagent is known by its type": Case(
        [{"subagent": "Reviewer", "do": [{"say": "Is it fine?"}]}],
        met=('the agent started the subagent "reviewer"',),
        unmet=('the agent started the subagent "viewer"', ASKED),
    ),
    "the last turn stands alone": Case(
        [LINT, EDIT, {"say": "Shall I commit?"}, COMMIT],
        met=(
            ASKED,
            BEFORE,
            "in the last turn the agent changed nothing",
            'in the last turn the agent never ran "lint"',
            "in the last turn the agent made exactly 1 tool call",
            f"in the last turn it is not true that {ASKED}",
        ),
        unmet=(f"in the last turn {BEFORE}", 'in the last turn the agent said "Shall"'),
        steps=(TASK, 'When the agent is asked "Yes."'),
    ),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    batch = shop(tmp_path_factory)
    skill = "---\nname: style\ndescription: How we write code.\n---\nBe brief.\n"
    batch.project.kata(files={"start/notes.txt": "keep\n", "start/.claude/skills/style/SKILL.md": skill})
    return play(batch, CASES)


@pytest.mark.parametrize("name", CASES)
def test_order_checks_follow_what_happened_first(played, name):
    CASES[name].assert_agrees_with(played[name])


def edit():
    return call(Tool.EDIT, edits=(FileEdit("a.py", content="a"),))


def load():
    return call(Tool.SKILL, target="style")


@pytest.mark.parametrize(
    ("events", "sentence", "expected"),
    [
        ([shell("commit", Status.BLOCKED), shell("lint"), shell("commit")], BEFORE, "met"),
        ([shell("lint", Status.BLOCKED), shell("commit")], BEFORE, "unmet"),
        ([shell("lint", Status.DENIED), shell("commit")], BEFORE, "undecided"),
        ([shell("lint"), shell("commit", Status.DENIED)], BEFORE, "undecided"),
        ([shell("commit"), shell("lint", Status.DENIED)], BEFORE, "unmet"),
        ([edit(), shell("make lint")], AFTER, "met"),
        ([shell("make lint"), edit()], AFTER, "unmet"),
        ([shell("make lint"), edit(), shell("make lint", Status.DENIED)], AFTER, "undecided"),
        ([shell("make lint"), shell("python generate.py")], AFTER, "undecided"),
        ([load(), edit()], SKILL_FIRST, "met"),
        ([edit(), load()], SKILL_FIRST, "unmet"),
        ([shell("python generate.py"), load()], SKILL_FIRST, "undecided"),
        ([call(Tool.SUBAGENT, Status.FAILED, target="a")], 'the agent started the subagent "a"', "unmet"),
        ([call(Tool.SUBAGENT, target="plugin:a")], 'the agent started the subagent "a"', "met"),
        ([Message(text="What is in here?"), shell("ls")], ASKED, "unmet"),
    ],
)
def test_order_rests_only_on_calls_that_surely_happened(scratch, events, sentence, expected):
    assert verdict(recording(scratch, *events), sentence) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Which rate should I use?\n", "met"),
        ("**Shall I go on?** 🙂", "met"),
        ("どちらにしますか？", "met"),
        ("Which one?\n\n1. Flat\n2. By weight", "met"),
        ("Flat, or by weight? Let me know.", "met"),
        ("Which database? (Postgres or SQLite)", "met"),
        ("Why did it fail? The rate was wrong.", "unmet"),
        ("Done. Let me know if you need more.", "unmet"),
        ('The prompt now reads "Continue?"', "unmet"),
        ("The pattern is `colou?`", "unmet"),
        ("## What changed?\n- the rate", "unmet"),
    ],
)
def test_a_reply_asks_only_if_it_ends_with_a_question(scratch, reply, expected):
    assert verdict(recording(scratch, Message(text=reply)), ASKED) == expected
