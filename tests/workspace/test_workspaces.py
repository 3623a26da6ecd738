"""What an agent finds in its workspace."""

import subprocess

import pytest

LOOK = "find . -path ./.git -prune -o -type f -print | sort; git log --format=%s; git status --short"
WORK = ('When the agent is asked "Look."', "Then the agent changed nothing")


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def seen(run):
    assert run.exit_code == 0, run.output
    return run.trial["reply"].splitlines()


@pytest.fixture
def looking(project):
    project.own_agent(LOOK)
    return project


def test_scene_guidance_and_files_are_laid_in_order_under_one_commit(looking):
    looking.own_agent(f"{LOOK}; cat a b $1", "c")
    looking.write("c", "the project's\n")
    looking.kata(files={"start/c": "the kata's\n"})
    looking.write("first/c", "guidance\n")
    looking.kata(files={"start/a": "start\n", "start/b": "b skip\n", "scenes/late/a": "scene\n", "hidden/h": "h"})
    looking.write("rules/CLAUDE.md", "Be brief.")
    looking.scenario(
        'Given the guidance "first"',
        'And the kata "shop" at the scene "late"',
        'And the guidance "rules"',
        'And " skip" has been removed from "b"',
        'And the command "touch made" is run',
        *WORK,
    )
    *files, _message, a, b, c = seen(looking.behave())
    assert files == ["./CLAUDE.md", "./a", "./b", "./c", "./made", "./pyproject.toml"]
    assert (a, b, c) == ("scene", "b", "guidance")


def test_setup_runs_once_and_what_it_makes_reaches_every_trial_unseen_as_a_change(project):
    count = project.path / "count"
    project.own_agent("cat node_modules/tool built; mkdir __pycache__; touch __pycache__/x.pyc node_modules/new")
    project.kata(setup=f"echo >> {count}; mkdir node_modules; echo tool > node_modules/tool; echo built > built")
    project.scenario('Given the kata "shop"', *WORK, tags="@trials=3")
    run = project.behave()
    assert (run.exit_code, count.read_text()) == (0, "\n")
    assert {trial["reply"] for trial in run.scenario["trials"]} == {"tool\nbuilt"}


def test_a_repository_is_copied_at_its_ref_without_history_or_our_own_files(looking):
    looking.write("src/old.py", "")
    looking.write("CLAUDE.md", "Be brief.")
    looking.write(".claude/skills/tdab-run/SKILL.md", "")
    looking.scenario('Given the repository "." at "v1"', *WORK)
    git(looking.path, "init", "-q")
    git(looking.path, "add", "-A")
    git(looking.path, "commit", "-qm", "A telling message")
    git(looking.path, "tag", "v1")
    looking.write("src/new.py", "")
    git(looking.path, "add", "-A")
    git(looking.path, "commit", "-qm", "Later")
    *files, message = seen(looking.behave())
    assert files == ["./CLAUDE.md", "./agent.sh", "./src/old.py"]
    assert message not in ("A telling message", "Later")
    looking.scenario('Given the repository "." at "v2"', *WORK)
    refused = looking.behave()
    assert (refused.exit_code, "v2" in refused.output) == (2, True)


def test_the_projects_guidance_is_its_rules_skills_and_hooks_alone(looking):
    for path in ("CLAUDE.md", ".claude/skills/tdd/SKILL.md", ".claude/skills/tdab-run/SKILL.md", "src/shop.py"):
        looking.write(path, "Be brief.")
    looking.scenario("Given the project's guidance", *WORK)
    assert seen(looking.behave())[:-1] == ["./.claude/skills/tdd/SKILL.md", "./CLAUDE.md"]


def test_the_environment_is_an_allow_list_with_the_katas_and_the_profiles_additions(project):
    project.own_agent('echo "$PERSONAL|$TZ|$GIVEN"; python -m pytest --version', env={"GIVEN": "${SHORT}"})
    project.kata(env={"TZ": "UTC"})
    project.scenario('Given the kata "shop"', *WORK)
    values, version = seen(project.behave(env={"PERSONAL": "mine", "SHORT": "abc"}))
    assert (values, version.split()[0]) == ("|UTC|abc", "pytest")
