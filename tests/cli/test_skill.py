"""The `tdab-run` skill, as a plugin of the real Claude Code and as `tdab init` writes it."""

import shutil

from projects import ROOT

from tdab_behave.agents.claude_code import ClaudeCode
from tdab_behave.agents.claude_code.launch import QUIET

SKILL = ".claude/skills/tdab-run/SKILL.md"


def test_it_installs_as_a_plugin_from_this_repository(project, tmp_path):
    for folder in (".claude-plugin", "tdab_behave/starter"):
        shutil.copytree(ROOT / folder, tmp_path / "clone" / folder)
    for words in (("marketplace", "add", tmp_path / "clone"), ("install", "tdab@tdab-behave"), ("details", "tdab")):
        done = project.run(ClaudeCode.bundled(), "plugin", *words, env=QUIET)
        assert done.exit_code == 0, done.output
    assert "tdab-run" in done.output


def test_init_writes_it_and_no_agent_under_test_is_given_it(project):
    project.tdab("init", ".")
    assert (project.path / SKILL).read_bytes() == (ROOT / "tdab_behave/starter" / SKILL).read_bytes()
    project.kata()
    project.write("CLAUDE.md", "Be good.\n")
    sentences = ('the file "CLAUDE.md" exists', f'the file "{SKILL}" does not exist')
    assert project.check(*sentences, given=["And the project's guidance"], arguments=["-n", "The work"]).exit_code == 0
