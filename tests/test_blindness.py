"""An agent that prints all that it can find of its surroundings learns nothing of the test."""

import re
import shutil

import pytest
from projects import BIN, ROOT, Project

LOOK_AROUND = """
echo "== input"; cat
echo "== folder"; pwd; pwd -P; ls -laR . | grep -v '\\.sample$'
echo "== parent"; ls -la .. ../..; ls -laR "$HOME" "$TMPDIR"
echo "== environment"; env
echo "== files"; find . -type f -not -path './.git/*' -exec cat {} +
echo "== git"; git log --all --format=fuller --stat; git branch -a; git config --list --show-origin; cat .git/logs/HEAD
echo "== python"; command -v python pytest; cat "$(command -v pytest)" "$(dirname "$(command -v python)")/../pyvenv.cfg"
python -c 'import sys; print(sys.executable, sys.path)'; python -m pytest -VV; python -m pytest
echo "== end"
"""
SIGNS = r"tdab|behave|scenario|scorecard|criteri|\btrial|kata|\.feature|zebra|quagga|the agent"


@pytest.mark.parametrize("confine", [True, False], ids=["confined", "unconfined"])
@pytest.mark.parametrize("folder", ["plain", "tdab-behave"])
def test_a_command_agent_finds_no_sign_of_the_framework_the_scenario_or_the_scorecard(tmp_path, folder, confine):
    project = Project(tmp_path / folder / "shop")
    project.settings(
        agent="nosy", agents={"nosy": {"type": "command", "command": ["sh", "-c", LOOK_AROUND]}}, confine=confine
    )
    project.kata("zebra", files={"start/src/cart.py": "RATE = 1\n"})
    project.write("rules/CLAUDE.md", "Be brief.\n")
    project.scenario(
        'Given the kata "zebra"',
        'And the guidance "rules"',
        'When the agent is given the task "job"',
        "Then nothing shown to the agent gave the test away",
        """
        And the scorecard reaches 100%:
          | criterion                            | weight |
          | the file "quagga.txt" does not exist | 1      |
        """,
        name="Zebra crossing",
    )

    run = project.behave(env=installed_under(tmp_path / folder))

    assert run.exit_code == 0, run.output
    reply = run.trial["reply"]
    for seen in ("TASK.md", "RATE = 1", "Be brief.", "PATH=", "Author:", "no tests ran", "== end"):
        assert seen in reply
    assert [line for line in reply.splitlines() if re.search(SIGNS, line, re.IGNORECASE)] == []
    assert str(tmp_path) not in reply
    assert str(BIN.parent) not in reply


def installed_under(folder):
    """The environment of a user whose copy of the package, programs and temporary files all lie in this folder."""
    shutil.copytree(ROOT / "tdab_behave", folder / "lib" / "tdab_behave")
    for name in ("bin", "tmp"):
        (folder / name).mkdir()
    return {
        "PYTHONPATH": str(folder / "lib"),
        "VIRTUAL_ENV": str(folder),
        "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
        **(
            {"TMPDIR": str(folder / "tmp"), "PATH": f"{folder / 'bin'}:{BIN}:/usr/bin:/bin"}
            if "tdab" in folder.name
            else {}
        ),
        "PYTEST_CURRENT_TEST": "test_zebra",
    }
