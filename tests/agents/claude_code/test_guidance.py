"""Guidance that Claude Code would silently not load is refused, and guidance that it loads is not."""

import json

import pytest
from batches import Batch, hooks

from tdab_behave.agents.agent import Extras
from tdab_behave.agents.claude_code import ClaudeCode
from tdab_behave.errors import Refusal
from tdab_behave.settings import Profile
from tdab_behave.workspace.store import Files

SETTINGS = ".claude/settings.json"
SKILL = ".claude/skills/tdd/SKILL.md"
GUARD = ".claude/hooks/guard.sh"


def check(scratch, guidance, kata=None):
    texts = {path: text if isinstance(text, str) else json.dumps(text) for path, text in guidance.items()}
    files = Files({}, scratch.store).with_texts(texts | (kata or {}))
    return ClaudeCode.check_guidance(Profile(type="claude-code"), files, frozenset(guidance), Extras())


@pytest.mark.parametrize(
    ("guidance", "advice"),
    [
        ({SETTINGS: '{\n"hooks": {},}'}, "settings.json:2: this is not valid JSON"),
        ({SETTINGS: "[]"}, "must hold a JSON object"),
        ({SETTINGS: {"disableAllHooks": True}}, "takes snapshots"),
        ({SETTINGS: hooks(PreTooluse="true")}, 'Did you mean "PreToolUse"'),
        ({SETTINGS: hooks(Stop="true")["hooks"]}, 'go under the key "hooks"'),
        ({SETTINGS: {"hooks": {"Stop": [{"type": "command", "command": "true"}]}}}, "missing required field `hooks`"),
        ({SETTINGS: hooks(Stop={"type": "command", "cmd": "true"})}, 'needs the key "command"'),
        ({SETTINGS: {"hooks": {"PreToolUse": [{"matcher": "bash", "hooks": []}]}}}, 'Write "Bash"'),
        ({SETTINGS: {"permissions": {"deny": "Bash"}}}, "permissions.deny"),
        ({SETTINGS: {"mcpServers": {}}}, "Move it to .mcp.json"),
        ({SETTINGS: hooks(Stop=f'"$CLAUDE_PROJECT_DIR"/{GUARD} now'), GUARD: "exit"}, "guard.sh lacks the run bit"),
        ({SETTINGS: hooks(Stop=f"./{GUARD}"), GUARD: "exit"}, "guard.sh lacks the run bit"),
        ({SETTINGS: hooks(Stop=f'cd "$CLAUDE_PROJECT_DIR" && CI=1 {GUARD}'), GUARD: "exit"}, "lacks the run bit"),
        ({SETTINGS: hooks(Stop=f"bash ${{CLAUDE_PROJECT_DIR}}/{GUARD}")}, "does not exist"),
        ({".claude/hooks.json": hooks(Stop="true")}, "does not read this file"),
        ({"settings.json": hooks(Stop="true")}, "the path must be .claude/settings.json"),
        ({"SKILL.md": "Body"}, 'is delivered as "skill"'),
        ({"skills/tdd/SKILL.md": "Body"}, "must be .claude/skills/NAME/SKILL.md"),
        ({".mcp.json": {"servers": {}}}, 'only under the key "mcpServers"'),
        ({SETTINGS: {"hooks": {"PreToolUse": [{"matcher": "Bash(rm *)", "hooks": []}]}}}, 'Write "Bash"'),
        ({"GEMINI.md": "Rules"}, "Name it CLAUDE.md"),
        ({"claude.md": "Rules"}, "Name it CLAUDE.md"),
        ({".claude/skills/tdd/skill.md": "Body"}, f"Move it to {SKILL}"),
        ({".claude/skills/tdd.md": "Body"}, f"Move it to {SKILL}"),
        ({".claude/skills/team/tdd/SKILL.md": "Body"}, f"Move it to {SKILL}"),
        ({".agents/skills/tdd/SKILL.md": "Body"}, f"Move it to {SKILL}"),
        ({SKILL: "---\ndescription: Use when: a\n  or b\n---\nBody"}, "front matter is not valid YAML"),
        ({SKILL: "Body", ".claude/skills/tidy.md": "---\nname: tidy\n---\n"}, "Move it to .claude/skills/tidy/"),
        ({SKILL: "Body", ".claude/skill/tidy/SKILL.md": "Body"}, "Move it to .claude/skills/tidy/"),
        ({SKILL: "Body", "claude.md": "Rules"}, "Name it CLAUDE.md"),
        ({SKILL: "---\nname: tdd\nBody"}, "end with a line of ---"),
        ({".claude/agents/reviewer.md": "---\nname: reviewer\n---\nBody"}, 'without "description"'),
    ],
)
def test_guidance_that_would_not_load_is_refused_with_the_next_step(scratch, guidance, advice):
    with pytest.raises(Refusal) as refusal:
        check(scratch, guidance)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    "guidance",
    [
        {"AGENTS.md": "Rules"},
        {"CLAUDE.md": "Rules", "AGENTS.md": "Rules", "GEMINI.md": "Rules"},
        {SKILL: "---\r\nname: tdd\r\ndescription: Use when: coding\r\nargument-hint: [a] [b]\r\n---\r\nBody"},
        {SKILL: "Body", ".agents/skills/tdd/SKILL.md": "Body", ".claude/skills/tdd/examples/SKILL.md": "---\nx: ["},
        {SETTINGS: hooks(Stop=f"sh {GUARD}", PreCompact="npx lint 'it"), GUARD: "exit"},
        {SETTINGS: hooks(Stop=f"[ -x {GUARD} ] && {GUARD}")},
        {"CLAUDE.md": "Follow skills/tdd/SKILL.md.", "skills/tdd/SKILL.md": "Body", "settings.json": {"port": 1}},
        {SETTINGS: {"enabledPlugins": {"a@b": True}, "hooks": {"_comment": "Ours"}}},
        {SKILL: "---\ndescription: `pytest` first\nwhen_to_use: Use when: coding\nmetadata:\n\tby: us\n---\nBody"},
        {".claude/rules/python.md": "---\npaths: **/*.py\n---\nBody", ".claude/agents/shared/notes.md": "# Notes"},
        {SKILL: "Body", ".claude/skills/INDEX.md": "All", ".agents/skills/other/SKILL.md": "", ".cursorrules": "Rules"},
        {".claude/skills/README.md": "About", ".claude/agents/README.md": "About"},
    ],
)
def test_guidance_that_loads_is_accepted(scratch, guidance):
    assert check(scratch, guidance) is None


def test_agents_md_is_refused_beside_a_katas_claude_md_unless_that_imports_it(scratch):
    check(scratch, {"AGENTS.md": "Rules"}, kata={"CLAUDE.md": "@AGENTS.md"})
    with pytest.raises(Refusal, match=r"Add the line @AGENTS\.md"):
        check(scratch, {"AGENTS.md": "Rules"}, kata={"CLAUDE.md": "Rules"})


def test_a_value_for_which_claude_code_would_skip_the_whole_file_is_refused_in_its_words(scratch):
    settings = json.dumps(hooks(PreToolUse="true") | {"permissions": {"defaultMode": "acceptedits"}})
    files = Files({}, scratch.store).with_texts({SETTINGS: settings})
    with pytest.raises(Refusal, match=r"settings\.json: permissions\.defaultMode"):
        ClaudeCode.try_guidance(Profile(type="claude-code"), files, scratch)


def test_settings_of_which_only_harmless_parts_are_skipped_are_accepted(scratch, capfd):
    settings = {"permissions": {"allow": ["mcp__*"]}, "hooks": {"//": "Ours"}, "enabledPlugins": {"lint@team": True}}
    files = Files({}, scratch.store).with_texts({SETTINGS: json.dumps(settings)})
    ClaudeCode.try_guidance(Profile(type="claude-code"), files, scratch)
    assert "a trial has lint@team only by the step" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("rules", "advice"), [(b"Rules", "Deliver the skill after this step"), ("Rules".encode("utf-16"), "is UTF-16")]
)
def test_rules_that_would_be_lost_are_refused(project, rules, advice):
    batch = Batch(project)
    batch.write(".", {"tidy/SKILL.md": "Sweep.", "later/CLAUDE.md": ""})
    (project.path / "later/CLAUDE.md").write_bytes(rules)
    batch.add("lost", given=['Given the skill "tidy" is delivered as "rules"', 'Given the guidance "later"'])
    assert (batch.run().done.exit_code, advice in batch.done.output) == (2, True), batch.done.output


@pytest.mark.parametrize("path", [".claude-plugin/skills/tidy/SKILL.md", "hooks.json"])
def test_a_part_of_a_plugin_that_is_out_of_place_is_refused(scratch, path):
    for each in (scratch.project / "plugin" / name for name in (".claude-plugin/plugin.json", path)):
        each.parent.mkdir(parents=True, exist_ok=True)
        each.write_text("{}")
    extras = Extras(plugins=(scratch.project / "plugin",))
    with pytest.raises(Refusal, match="does not look there"):
        ClaudeCode.check_guidance(Profile(type="claude-code"), Files({}, scratch.store), frozenset(), extras)


def test_the_run_is_refused_with_the_file_named(project):
    batch = Batch(project)
    batch.write("plugin", {"hooks/hooks.json": hooks(Stop="${CLAUDE_PLUGIN_ROOT}/hooks/go.sh"), "hooks/go.sh": "exit"})
    batch.add("plugin", given=['Given the plugin "plugin"'])
    assert batch.run().done.exit_code == 2
    assert "hooks/go.sh lacks the run bit" in batch.done.output


def test_a_command_may_give_a_hook_its_run_bit_and_no_agent_starts_if_it_does_not(project):
    batch, guidance = Batch(project), {SETTINGS: hooks(Stop=GUARD), GUARD: "exit"}
    for name, command in (("mended", f"chmod +x {GUARD}"), ("left", "true")):
        given = [f'Given the command "{command}" is run']
        batch.add(name, 'the agent said "Done"', guidance=guidance, given=given, agent={"type": "scripted"})
    batch.run()
    assert [batch.trial(name)["verdict"] for name in ("mended", "left")] == ["passed", "error"]
    assert "guard.sh lacks the run bit" in batch.trial("left")["reason"]
