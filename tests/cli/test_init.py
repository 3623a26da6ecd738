"""`tdab init`, in a new folder and in a project that has behave already."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from projects import ROOT


@pytest.fixture
def bare(project):
    shutil.rmtree(project.path)
    project.path.mkdir()
    return project


def test_from_a_wheel_a_new_project_passes_and_says_how_to_go_live(bare, tmp_path):
    def run(*command, cwd=bare.path):
        done = subprocess.run(command, cwd=cwd, env=bare.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # The wheel is built from the source archive, and takes its dependencies from this environment.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    home = tmp_path / "tdab-behave-env"
    venv.create(home, symlinks=True)
    run(sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-deps", *tmp_path.glob("*.whl"))
    [packages] = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(home / "bin/python", "-c", "import tdab_behave; print(tdab_behave.__file__)")
    run(home / "bin/tdab", "init", "demo")
    output = run(home / "bin/python", "-m", "behave", "features/", cwd=bare.path / "demo")
    assert "3 passed" in output and "rehearsal" in output and "-D agent=" in output
    run(home / "bin/tdab", "init", "--workshop", "from-wheel")
    bare.tdab("init", "--workshop", "from-checkout")
    run("diff", "-r", "from-wheel", "from-checkout")
    for path in (".claude/skills/tdab-run", "guidance/tdd/.claude/skills/tdd", "guidance/tdd/.agents/skills/tdd"):
        assert (bare.path / "from-wheel" / path / "SKILL.md").is_file()


def test_the_tdd_skill_is_the_same_for_every_cli():
    """It is a copy, as a wheel takes a linked folder only once."""
    assert len({file.read_text() for file in ROOT.glob("guidance/tdd/.*/skills/tdd/SKILL.md")}) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("behave.ini", "[behave.userdata]\nshare = 5%%\n"),
        ("pyproject.toml", '[tool.behave.userdata]\nshare = "5%"\n'),
    ],
)
def test_in_a_behave_project_nothing_is_overwritten_and_its_scenarios_still_pass(bare, name, text):
    files = {
        name: text,
        "tests/test_theirs.py": "def test_it():\n    pass\n",
        "features/theirs.feature": 'Feature: Theirs\n  Scenario: Old\n    Then the file "x" exists\n',
        "features/environment.py": "def before_all(context):\n    context.share = context.config.userdata['share']\n",
        "features/steps/theirs.py": "@then('the file \"{name}\" exists')\ndef _(c, name): assert c.share == '5%'\n",
    }
    for path, content in files.items():
        bare.write(path, content)
    assert bare.tdab("init", ".").exit_code == 0
    assert {path: (bare.path / path).read_text() for path in files} == files
    run = bare.behave("features/", "-n", "Old|is caught")
    assert (run.exit_code, len(run.scenarios)) == (0, 2), run.output
    if name == "pyproject.toml":
        collected = bare.run(sys.executable, "-m", "pytest", "--collect-only", "-q", "--disable-plugin-autoload")
        assert (collected.exit_code, "1 test collected" in collected.output) == (0, True), collected.output
    assert "Wrote 0 files" in bare.tdab("init", ".").output
