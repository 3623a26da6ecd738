"""Guidance as a commit had it, or with one file rewritten."""

import pytest
from flaky import commit, git

from tdab_behave.errors import Refusal
from tdab_behave.experiments.sources import AtCommit, Rewritten
from tdab_behave.workspace.store import Kind


def test_a_commit_gives_the_files_that_its_guidance_imports_or_runs_and_no_others(project, scratch):
    git(project, "init", "-q")
    project.write("tools/check.sh", "old", executable=True)
    settings = '{"hooks": "$CLAUDE_PROJECT_DIR/tools/check.sh . src"}'
    files = {"CLAUDE.md": "@docs/café.md", "docs/café.md": "old", ".claude/settings.json": settings, "src/a.py": ""}
    source = AtCommit(scratch, project.path.resolve(), commit(project, "Start", files))
    commit(project, "Later", {"docs/café.md": "new", "tools/check.sh": "new", "AGENTS.md": "new"})
    found = source.files(None)
    assert sorted(found) == [".claude/settings.json", "CLAUDE.md", "docs/café.md", "tools/check.sh"]
    assert (found["docs/café.md"], found.tree["tools/check.sh"].kind) == ("old", Kind.PROGRAM)
    paths = ["docs/café.md", "AGENTS.md", ".claude/skills/new/SKILL.md", "src/a.py", "docs/other.md"]
    assert [source.rests_on([path]) for path in paths] == [True, True, True, False, False]


def test_links_are_followed_within_the_commit(project, scratch):
    git(project, "init", "-q")
    (project.path / "guidance").symlink_to("shared")
    (project.path / "loop").symlink_to("loop")
    source = AtCommit(scratch, project.path.resolve(), commit(project, "Start", {"shared/tdd/CLAUDE.md": "old"}))
    project.write("shared/tdd/CLAUDE.md", "new")
    assert dict(source.files("guidance/tdd/")) == {"CLAUDE.md": "old"}
    assert not source.files("loop")
    assert source.absences("v1") == ["At v1, loop is missing, which counts as no guidance."]


def test_a_plugin_is_varied_in_a_copy(project, scratch):
    git(project, "init", "-q")
    skill = "plugins/style/skills/money/SKILL.md"
    source = AtCommit(scratch, project.path.resolve(), commit(project, "Start", {skill: "old"}))
    file = project.write(skill, "new")
    copies = [each.plugin("plugins/style") for each in (source, Rewritten(scratch, file, b"less"))]
    assert [(each.name, (each / "skills/money/SKILL.md").read_text()) for each in copies] == [
        ("style", "old"),
        ("style", "less"),
    ]
    assert file.read_text() == "new"
    with pytest.raises(Refusal, match="has no plugin"):
        source.plugin("plugins/other")
