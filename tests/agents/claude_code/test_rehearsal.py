"""Scripts on the real Claude Code."""

import pytest
from batches import Batch, hooks
from clis import CLAUDE, engaged
from projects import Project

from tdab_behave.agents.script import Action
from tdab_behave.evidence.timeline import Cause
from tdab_behave.processes.deadline import Deadline

SKILL = "---\nname: tidy\ndescription: Tidy up\n---\nSweep the floor.\n"
DONE = {"say": "Done."}
PASSING = {
    "commands run as written, each from the root": {
        "script": [
            {"run": "mkdir a; cd a; cat <<END | tee b\n$(echo hi)\nEND"},
            {"run": "exit 3"},
            {"run": "cp a/b c"},
        ],
        "checks": ['the file "c" contains "hi"', "the agent made exactly 3 tool calls"],
    },
    "a file is overwritten and edited with no read": {
        "script": [
            {"write": "pyproject.toml", "content": "# one"},
            {"run": "echo '# two' >> pyproject.toml"},
            {"edit": "pyproject.toml", "old": "two", "new": "three"},
            {"edit": "pyproject.toml", "old": "absent", "new": ""},
            DONE,
        ],
        "checks": [
            'the file "pyproject.toml" contains "# one# three"',
            "the agent made exactly 4 tool calls",
            'the agent used only the tools "edit", "shell"',
        ],
    },
    "a question ends the turn, and the next When answers it": {
        "script": [{"ask": "Which shelf?"}, {"run": "touch shelf"}, DONE],
        "when": ('is asked "Go."', 'is asked "The top one."'),
        "checks": ["the agent asked a question", 'in the last turn the agent ran "touch shelf"'],
    },
    "a plugin brings a hook and a skill": {
        "given": ['Given the plugin "guidance/plugins/house-style"'],
        "script": [{"skill": "house-style:money"}, DONE],
        "checks": [
            'a hook ran on "SessionStart"',
            'the agent loaded the skill "money"',
            'the agent was shown "whole cents"',
        ],
    },
    "a server of several files is named from the project's root": {
        "given": ['Given the MCP servers "servers.json"'],
        "script": [{"tool": "mcp__approvals__look_up", "input": '{"number": 1}'}, {"run": "ls -R .. > seen"}, DONE],
        "checks": ['the agent used the tool "mcp__approvals__look_up"', 'the file "seen" does not contain "kata.yaml"'],
    },
    "a fork inherits history": {
        "script": [{"subagent": "fork", "do": [{"say": "Inner."}]}, DONE],
        "checks": ["it is not true that no subagent inherited history"],
    },
    "a slash command loads its skill": {
        "guidance": {".claude/skills/tidy/SKILL.md": SKILL},
        "when": ('is asked "/tidy now"',),
        "checks": ['the agent loaded the skill "tidy"', 'the agent was shown "Sweep the floor"'],
    },
    "only rules that were loaded were shown": {
        "guidance": {"CLAUDE.md": "@more.md", "more.md": "Imported.", "a/CLAUDE.md": "Near.", "b/CLAUDE.md": "Far."}
        | {"a/file.txt": "text", "AGENTS.md": "Passed over."},
        "script": [{"read": "a/file.txt"}, DONE],
        "checks": [
            'the agent was shown "Imported."',
            'the agent was shown "Near."',
            'it is not true that the agent was shown "Far."',
            'it is not true that the agent was shown "Passed over."',
        ],
    },
    "the guidance cannot point a rehearsal at another server, nor stop it with a sandbox": {
        "guidance": {".claude/settings.json": {"env": {"ANTHROPIC_BASE_URL": "unused"}, "sandbox": {"enabled": True}}},
        "script": [{"run": "touch made"}, DONE],
        "checks": ['the agent said "Done."', "the trial cost at most $0", 'the file "made" exists', "no hook failed"],
    },
    "a skill given as rules leaves AGENTS.md in force, and a guard with no script has failed": {
        "guidance": {"AGENTS.md": "Be brief.", ".claude/settings.json": hooks(PreToolUse="python3 bin/guard.py")},
        "given": ['Given the skill "guidance/plugins/house-style/skills/money" is delivered as "rules"'],
        "script": [{"run": "touch made"}, DONE],
        "checks": [
            'the agent was shown "Be brief."',
            'the agent was shown "whole cents"',
            "it is not true that no hook failed",
        ],
    },
    "a hook in the background does not hold the agent up": {
        "guidance": {".claude/settings.json": hooks(PreToolUse={"type": "command", "command": "true", "async": True})},
        "script": [{"run": "touch a"}, {"run": "touch b"}, DONE],
        "checks": ['the agent changed only "a", "b"', "no hook failed"],
    },
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    batch = Batch(Project(tmp_path_factory.mktemp("rehearsal") / "shop"))
    batch.project.copy("guidance/plugins")
    batch.project.copy("guidance/servers")
    server = {"command": "python", "args": ["${CLAUDE_PROJECT_DIR}/guidance/servers/main.py"]}
    main = "import runpy; runpy.run_module('tickets', run_name='__main__')"
    batch.write(".", {"servers.json": {"mcpServers": {"approvals": server}}, "guidance/servers/main.py": main})
    for name, case in PASSING.items():
        batch.add(name, *case["checks"], **{key: value for key, value in case.items() if key != "checks"})
    batch.write("plugin", {".claude-plugin/plugin.json": "{"})
    batch.add("broken plugin", given=['Given the plugin "plugin"'])
    return batch.run()


@pytest.mark.parametrize("name", PASSING)
def test_a_rehearsal_shows_that(batch, name):
    assert batch.trial(name)["verdict"] == "passed", batch.told(name)


def test_a_plugin_that_does_not_load_makes_the_trial_an_error(batch):
    assert batch.trial("broken plugin")["verdict"] == "error"
    assert "corrupt manifest" in batch.trial("broken plugin")["reason"]


def test_what_a_slow_hook_writes_before_an_action_is_not_the_actions_change(scratch):
    settings = {".claude/settings.json": hooks(PreToolUse="sleep 0.2; touch logged")}
    with engaged(scratch, CLAUDE.rehearsal(), [Action(run="touch made")], settings) as agent:
        agent.take_turn("Go.", Deadline(120))
    camera = agent.engagement.camera
    [call] = agent.transcript().calls
    assert [(moment.cause, moment.call, list(moment.changes)) for moment in camera.timeline.moments] == [
        (Cause.BEFORE, call.id, ["logged"]),
        (Cause.AFTER, call.id, ["made"]),
    ]
