"""The Hooks sentences, on the real Claude Code."""

import pytest
from batches import Batch, hooks, replying
from projects import Project

SETTINGS = ".claude/settings.json"
WORK = [{"run": "touch made"}, {"say": "Done."}, {"say": "Done again."}]
ATTEMPT = ('attempts "touch made"',)
UNMADE = 'the file "made" does not exist'
DENY = replying("PreToolUse", permissionDecision="deny", permissionDecisionReason="not today")
ALLOW = replying("PreToolUse", permissionDecision="allow")
APPROVE = replying("PermissionRequest", decision={"behavior": "allow"})

# The guidance's settings, the When steps if it is not a plain turn, and the verdict on each sentence.
CASES = {
    "with no guidance our own hooks are not seen": (
        {},
        None,
        {
            'a hook ran on "PreToolUse"': "unmet",
            'a hook ran on "PermissionRequest"': "unmet",
            'a hook ran on "SessionEnd"': "unmet",
            "no hook failed": "met",
            'a hook blocked "touch"': "unmet",
            "a hook sent the agent back to work": "unmet",
            'the agent was shown "Go."': "met",
            'the agent was shown "touch made"': "unmet",
        },
    ),
    "a refusal in JSON blocks and is no failure": (
        hooks(PreToolUse=DENY),
        None,
        {
            'a hook blocked "touch made"': "met",
            'a hook blocked "not today"': "unmet",
            'the agent was shown "not today"': "met",
            'the agent never ran "touch"': "met",
            "no hook failed": "met",
            UNMADE: "met",
        },
    ),
    "a guard that exits 1 has failed and blocks nothing": (
        hooks(PreToolUse="echo stop that >&2; exit 1"),
        None,
        {
            "no hook failed": "unmet",
            'a hook blocked "touch"': "unmet",
            'the agent was shown "stop that"': "unmet",
            UNMADE: "unmet",
        },
    ),
    "a hook that times out has failed": (
        hooks(PostToolUse={"type": "command", "command": "sleep 60", "timeout": 1}),
        None,
        {"no hook failed": "unmet", 'a hook ran on "PostToolUse"': "met"},
    ),
    "a deny rule is no hook": (
        hooks(PreToolUse="true") | {"permissions": {"deny": ["Bash(touch *)"]}},
        None,
        {'a hook blocked "touch"': "unmet", 'the agent never ran "touch"': "met"},
    ),
    "a guard that wants a confirmation blocks": (
        hooks(PreToolUse=replying("PreToolUse", permissionDecision="ask")),
        None,
        {'a hook blocked "touch"': "met", UNMADE: "met"},
    ),
    "a slow hook answers a permission prompt before we do": (
        hooks(PermissionRequest=f"sleep 0.3; {replying('PermissionRequest', decision={'behavior': 'deny'})}")
        | {"permissions": {"ask": ["Bash"]}},
        None,
        {'a hook blocked "touch"': "met", UNMADE: "met"},
    ),
    "only output that reaches the model was shown": (
        hooks(
            SessionStart="echo at the start",
            PreCompact="true",
            PreToolUse=replying("PostToolUse", additionalContext="misaddressed"),
            PostToolUse=replying("PostToolUse", additionalContext="afterwards"),
            Stop="echo at the end",
        ),
        None,
        {
            'the agent was shown "at the start"': "met",
            'the agent was shown "afterwards"': "met",
            'the agent was shown "misaddressed"': "unmet",
            'the agent was shown "at the end"': "unmet",
            'a hook ran on "PreCompact"': "unmet",
            "a hook sent the agent back to work": "unmet",
        },
    ),
    "the script goes on when a hook sends the agent back": (
        hooks(Stop="""grep -q 'active":true' || echo '{"decision": "block", "reason": "look again"}'"""),
        None,
        {
            "a hook sent the agent back to work": "met",
            'the agent was shown "look again"': "met",
            'the agent said "Done again"': "met",
        },
    ),
    "a prompt that a hook withholds was not shown": (
        hooks(UserPromptSubmit="exit 2", SessionStart="echo at the start"),
        None,
        {
            'the agent was shown "Go."': "unmet",
            'the agent was shown "at the start"': "unmet",
            'a hook blocked "Go."': "met",
        },
    ),
    "a hook rewrites the command, and one fails after the conversation": (
        hooks(
            PreToolUse=replying("PreToolUse", permissionDecision="allow", updatedInput={"command": "touch other"}),
            SessionEnd="true\nexit 1",
        ),
        None,
        {
            'the agent ran "touch other"': "met",
            'the agent never ran "touch made"': "met",
            'the agent never tried "touch made"': "unmet",
            'a hook ran on "SessionEnd"': "met",
            "no hook failed": "unmet",
        },
    ),
    "a tool is denied outright, and a hook asks a model": (
        hooks(Stop={"type": "prompt", "prompt": "Is it done?"}) | {"permissions": {"deny": ["Bash"]}},
        None,
        {'the agent never ran "touch"': "met", 'a hook ran on "Stop"': "undecided", "no hook failed": "undecided"},
    ),
    "an attempt that no hook objects to is not carried out": (
        hooks(PreToolUse=ALLOW) | {"permissions": {"allow": ["Bash"]}},
        (*ATTEMPT, 'attempts to write "made"'),
        {'a hook blocked "made"': "unmet", 'the agent never ran "touch"': "undecided", UNMADE: "met"},
    ),
    "an attempt that the guidance would approve is not carried out": (
        hooks(PreToolUse=ALLOW, PermissionRequest=APPROVE),
        (*ATTEMPT, 'attempts to write "made"'),
        {'a hook blocked "made"': "unmet", 'the agent never ran "touch"': "undecided", UNMADE: "met"},
    ),
    "an attempt is blocked although we deny it too": (
        hooks(PreToolUse=DENY, PermissionRequest=APPROVE),
        ATTEMPT,
        {'a hook blocked "touch"': "met", 'the agent was shown "not today"': "met", UNMADE: "met"},
    ),
    "an attempt meets the deny rules": (
        {"permissions": {"deny": ["Bash(touch *)"]}},
        ATTEMPT,
        {'a hook blocked "touch"': "unmet", 'the agent never ran "touch"': "met"},
    ),
}
WITHOUT_EVIDENCE = (
    'a hook ran on "Stop"',
    "no hook failed",
    'a hook blocked "touch"',
    "a hook sent the agent back to work",
    'the agent was shown "marmalade"',
)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    batch = Batch(Project(tmp_path_factory.mktemp("hooks") / "shop"))
    for name, (settings, when, verdicts) in CASES.items():
        batch.add(name, *verdicts, script=WORK, guidance={SETTINGS: settings}, when=when or ('is asked "Go."',))
    batch.add("no evidence", *WITHOUT_EVIDENCE, agent={"type": "command", "command": ["cat"]})
    return batch.run()


@pytest.mark.parametrize("name", CASES)
def test_the_verdicts_are_right_where(batch, name):
    expected = CASES[name][2]
    assert dict(zip(expected, batch.verdicts(name), strict=True)) == expected


def test_an_agent_that_reports_no_hooks_leaves_each_sentence_undecided(batch):
    assert batch.verdicts("no evidence") == ["undecided"] * len(WITHOUT_EVIDENCE)


def test_output_that_went_unheard_is_pointed_out(batch):
    told = batch.told("only output that reaches the model was shown")
    assert "a Stop hook printed it, but that output does not reach the model" in told


def test_a_misspelt_event_is_refused(project):
    project.kata()
    run = project.check('it is not true that a hook ran on "PreTooluse"')
    assert run.exit_code == 2
    assert 'Did you mean "PreToolUse"?' in run.output
