"""What is found before a run, for each CLI. Only its version is asked for, so a stand-in plays the CLI."""

import json

import pytest
from batches import Batch
from clis import CLAUDE, CLIS, CODEX, GEMINI, Service, stand_in

from tdab_behave.agents.agent import Extras, agent_type
from tdab_behave.agents.claude_code import ClaudeCode
from tdab_behave.errors import Refusal
from tdab_behave.settings import Profile
from tdab_behave.workspace.store import Files

SKILL = "---\nname: tidy\ndescription: Tidy up\n---\nSweep.\n"
HASTY = {"type": "command", "command": "true", "timeout": 30}
FIXES = {
    "claude-code": ("pip install 'tdab-behave[claude]'", "claude auth login"),
    "codex": ("npm install -g @openai/codex", "codex login"),
    "gemini": ("npm install -g @google/gemini-cli", "sign in with Google"),
}
ANY_COMMAND = {
    "claude-code": {CLAUDE.settings: {"permissions": {"allow": ["Bash(python:*)"]}}},
    "codex": {".codex/rules/mine.rules": 'prefix_rule(pattern = [["make", "bash"]], decision = "allow")'},
    "gemini": {GEMINI.settings: {"tools": {"allowed": ["run_shell_command"]}}},
}


def refusal(batch, cli, profile=(), guidance=None, **settings):
    """What a run says as it refuses, before any request."""
    service = Service(cli, "Unused.")
    agent = cli.live(service, command=stand_in(batch, "cli", "exit 1")) | dict(profile)
    batch.add("refused", agent={key: it for key, it in agent.items() if it}, guidance=guidance)
    done = batch.run(**settings).done
    service.close()
    assert (done.exit_code, service.requests) == (2, []), done.output
    return done.output


@pytest.mark.parametrize("cli", CLIS)
def test_a_missing_cli_is_named_with_the_command_that_installs_it(scratch, monkeypatch, cli):
    monkeypatch.setenv("PATH", str(scratch.project))
    monkeypatch.setattr(ClaudeCode, "bundled", lambda: None)
    with pytest.raises(Refusal) as refused:
        agent_type(cli.type).preflight(Profile(type=cli.type, model="scripted"), scratch)
    assert FIXES[cli.type][0] in str(refused.value)


@pytest.mark.parametrize("cli", CLIS)
def test_a_missing_login_is_named_with_the_command_that_makes_one(project, cli):
    assert FIXES[cli.type][1] in refusal(Batch(project), cli, {"env": None, "base_url": None})


@pytest.mark.parametrize("cli", CLIS)
def test_unconfined_a_hosted_model_is_refused_where_the_guidance_allows_any_command(project, cli):
    assert "run any command" in refusal(Batch(project), cli, guidance=ANY_COMMAND[cli.type], confine=False)


def test_unconfined_a_hosted_model_is_refused_where_the_kata_allows_any_command(project):
    batch = Batch(project)
    project.kata(allow=["*"])
    assert "run any command" in refusal(batch, CODEX, confine=False)


def test_a_skill_that_only_a_script_could_find_is_refused_to_a_live_model(project):
    said = refusal(Batch(project), CODEX, guidance={".claude/skills/tidy/SKILL.md": SKILL})
    assert "Move it to .agents/skills/tidy/SKILL.md" in said


@pytest.mark.parametrize(
    ("profile", "advice"),
    [
        ({"command": ["no-such-claude"]}, "was not found"),
        ({"version": "2.0.1"}, "asks for version 2.0.1, but claude is 1.2.3"),
        ({"effort": "hihg"}, 'Did you mean "high"?'),
    ],
)
def test_a_profile_that_cannot_work_is_refused(project, profile, advice):
    assert advice in refusal(Batch(project), CLAUDE, profile)


def check(scratch, cli, guidance, extras=None):
    texts = {path: text if isinstance(text, str) else json.dumps(text) for path, text in guidance.items()}
    files, profile = Files({}, scratch.store).with_texts(texts), Profile(type=cli.type, model="scripted")
    return agent_type(cli.type).check_guidance(profile, files, frozenset(guidance), extras or Extras())


@pytest.mark.parametrize(
    ("cli", "guidance", "advice"),
    [
        (CODEX, {"CLAUDE.md": "Rules"}, "Name it AGENTS.md"),
        (CODEX, {".agents/skills/a/SKILL.md": "---\nname: a\ndescription: b\ntools: *\n---\n"}, "not valid YAML"),
        (GEMINI, {".gemini/agents/a.md": "---\nname: a\ndescription: Use when: b\n---\n"}, "not valid YAML"),
        (CODEX, {"AGENTS.md": "word " * 7000}, "cuts it off at 32 KiB"),
        (CODEX, {CLAUDE.settings: CLAUDE.hooks(Stop="true")}, "go in .codex/hooks.json"),
        (CODEX, {CODEX.settings: GEMINI.hooks(Stop="true")}, 'Did you mean "Stop"'),
        (CODEX, {".codex/config.toml": "features.hooks = false"}, "takes snapshots"),
        (CODEX, {".codex/config.toml": "model = "}, "not valid TOML"),
        (CODEX, {".codex/rules/a.rules": "prefix_rule(pattern = ["}, "cannot read these rules"),
        (CODEX, {".agents/skills/tidy/SKILL.md": "Sweep."}, 'without "name"'),
        (CODEX, {".agents/skills/tidy/SKILL.md": f"\ufeff{SKILL}"}, "without BOM"),
        (GEMINI, {GEMINI.settings: "\ufeff{}"}, "without BOM"),
        (GEMINI, {GEMINI.settings: {"hooks": {"AfterAgent": [{"hooks": [HASTY]}]}}}, "number of milliseconds"),
        (GEMINI, {"AGENTS.md": "Rules"}, "Name it GEMINI.md"),
        (GEMINI, {GEMINI.settings: CLAUDE.hooks(PreToolUse="true")}, 'Did you mean "BeforeTool"'),
        (GEMINI, {GEMINI.settings: {"hooks": {"BeforeTool": [{"matcher": "Bash", "hooks": []}]}}}, "run_shell_command"),
        (GEMINI, {GEMINI.settings: GEMINI.hooks(Stop=".gemini/go.sh"), ".gemini/go.sh": "exit"}, "lacks the run bit"),
        (GEMINI, {GEMINI.settings: {"hooksConfig": {"enabled": False}}}, "takes snapshots"),
        (GEMINI, {GEMINI.settings: {"security": {"auth": {"selectedType": "vertex-ai"}}}}, "to a hosted model"),
        (GEMINI, {".gemini/policies/mine.toml": ""}, "reads no policy from a project"),
    ],
)
def test_guidance_that_would_not_load_is_refused_with_the_next_step(scratch, cli, guidance, advice):
    with pytest.raises(Refusal) as refused:
        check(scratch, cli, guidance)
    assert advice in str(refused.value)


@pytest.mark.parametrize(
    ("cli", "guidance"),
    [
        (CODEX, {"CLAUDE.md": "Rules", ".codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]'}),
        (CODEX, {".claude/skills/tidy/SKILL.md": SKILL}),
        (GEMINI, {"AGENTS.md": "Rules", GEMINI.settings: '// Ours\n{"context": {"fileName": "AGENTS.md"}}'}),
    ],
)
def test_guidance_that_loads_is_accepted(scratch, cli, guidance):
    assert check(scratch, cli, guidance) is None


@pytest.mark.parametrize("cli", CLIS[1:])
def test_a_plugin_is_for_claude_code_alone(scratch, cli):
    with pytest.raises(Refusal, match="Claude Code alone"):
        check(scratch, cli, {}, Extras(plugins=(scratch.project,)))
