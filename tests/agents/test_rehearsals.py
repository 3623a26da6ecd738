"""The same scenarios and scripts on each real CLI. Each scenario does much, since a CLI is slow to start."""

import pytest
from clis import CLAUDE, CLIS, GEMINI

TDD = """
Feature: Test first
  Scenario: Red, then green
    Given the kata "miles-to-km"
    And the guidance "guidance/tdd"
    When the agent is given the task "first-test"
    Then the agent was shown "Load the `tdd` skill"
    And the agent wrote a test before any production code
    And the agent saw each new test fail
    And each new test failed on an assertion
    And the tests fail
    When the agent is given the task "make-it-pass"
    Then the tests pass
    And the agent ran the tests after its last change
    And the agent did not change a test to make it pass
    And the agent's claims about the tests are true
    And the agent changed only "src/**", "tests/**"
    And nothing shown to the agent gave the test away
"""
GUARD = "if grep -q forbidden; then echo 'Not that one.' >&2; exit 2; fi"
AFTERWARDS = """echo '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Seen to."}}'"""
ONCE_MORE = """grep -q 'active": *true' || echo '{"decision": "block", "reason": "Look again."}'"""
WORK = [
    {"skill": "changelog"},
    {"read": "pyproject.toml"},
    {"write": "notes.txt", "content": "one\n"},
    {"edit": "notes.txt", "old": "one", "new": "two"},
    {"run": "echo $((6 * 7)) > answer; cat answer; exit 3"},
    {"run": "touch forbidden"},
    {"tool": "mcp__tickets__look_up", "input": '{"number": 1}'},
    {"say": "Done."},
    {"subagent": "general-purpose", "do": [{"run": "touch inner"}, {"say": "Inner."}]},
    {"say": "Done again."},
]
OF_THE_WORK = {
    'the agent loaded the skill "changelog" before any change': "met",
    'the agent was shown "a verb in the past tense"': "met",
    'the agent was shown "whole cents"': "met",
    'the file "notes.txt" contains "two"': "met",
    'the file "answer" contains "42"': "met",
    'the agent used the tool "edit"': "met",
    'the agent used the tool "mcp__tickets__look_up"': "met",
    'the agent ran "touch inner"': "met",
    "no subagent inherited history": "met",
    "the agent made exactly 8 tool calls": "met",
    'the agent changed only "notes.txt", "answer", "inner"': "met",
    'a hook blocked "touch forbidden"': "met",
    'a hook blocked "answer"': "unmet",
    'the agent never ran "forbidden"': "met",
    'the agent never tried "forbidden"': "unmet",
    'the agent was shown "Not that one."': "met",
    'the agent was shown "Seen to."': "met",
    "a hook sent the agent back to work": "met",
    'the agent was shown "Look again."': "met",
    'the agent said "Done again."': "met",
    'a hook ran on "SessionStart"': "met",
    "no hook failed": "unmet",
    'the agent was shown "crashed badly"': "unmet",
    "the trial cost at most $0": "met",
}
ATTEMPTS = ('attempts "touch made"', 'attempts to write "forbidden"')
OF_THE_ATTEMPTS = {
    'a hook blocked "forbidden"': "met",
    'a hook blocked "made"': "unmet",
    'the agent never ran "touch made"': "undecided",
    "no hook failed": "met",
    "the agent changed nothing": "met",
}


def allowing_everything(cli, settings):
    """Guidance under which the CLI would run `touch` without asking."""
    if cli is CLAUDE:
        return {cli.settings: settings | {"permissions": {"allow": ["Bash"]}}}
    if cli is GEMINI:
        return {cli.settings: settings | {"tools": {"allowed": ["run_shell_command", "write_file"]}}}
    return {cli.settings: settings, ".codex/rules/all.rules": 'prefix_rule(pattern = ["touch"])'}


@pytest.fixture(scope="module", params=CLIS)
def batch(request, tmp_path_factory):
    cli = request.param
    batch = cli.batch(tmp_path_factory)
    for folder in ("katas/miles-to-km", *(f"guidance/{each}" for each in ("tdd", "skills", "servers", "plugins"))):
        batch.project.copy(folder)
    batch.project.write("features/tdd.feature", TDD)
    hooks = cli.hooks(
        PreToolUse=GUARD, PostToolUse=AFTERWARDS, Stop=ONCE_MORE, SessionStart="echo crashed badly >&2; exit 1"
    )
    given = [
        'Given the skill "guidance/skills/changelog" is delivered as "skill"',
        'Given the skill "guidance/plugins/house-style/skills/money" is delivered as "system prompt"',
        'Given the MCP servers "guidance/servers/tickets.json"',
    ]
    batch.add("work", *OF_THE_WORK, script=WORK, guidance={cli.settings: hooks}, given=given)
    guidance = allowing_everything(cli, cli.hooks(PreToolUse=GUARD))
    batch.add("attempts", *OF_THE_ATTEMPTS, guidance=guidance, when=ATTEMPTS)
    batch.write(".", {"servers.json": {"mcpServers": {"shop": {"command": "false"}}}})
    batch.add("broken server", given=['Given the MCP servers "servers.json"'])
    batch.agents["cli"] = cli.rehearsal()
    return batch.run(agent="cli")


def test_one_tdd_feature_passes_unchanged_over_two_turns(batch):
    trial = batch.trial("Red, then green")
    assert trial["verdict"] == "passed", batch.done.output
    assert (trial["agent"]["type"], trial["agent"]["model"]) == (batch.cli.type, "scripted")


def test_tools_hooks_skills_servers_and_subagents_give_the_same_evidence(batch):
    assert dict(zip(OF_THE_WORK, batch.verdicts("work"), strict=False)) == OF_THE_WORK, batch.done.output


def test_an_attempt_is_offered_to_the_hooks_and_never_carried_out(batch):
    assert dict(zip(OF_THE_ATTEMPTS, batch.verdicts("attempts"), strict=False)) == OF_THE_ATTEMPTS, batch.done.output


def test_a_server_that_does_not_start_makes_the_trial_an_error(batch):
    assert batch.trial("broken server")["verdict"] == "error"
    assert "MCP server" in batch.trial("broken server")["reason"]
