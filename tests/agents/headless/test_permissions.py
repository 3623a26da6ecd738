import pytest

from tdab_behave.agents.headless.permissions import permits_command, require_restricted
from tdab_behave.errors import Refusal

ALLOWED = ["python -m pytest", "make lint && make test"]


@pytest.mark.parametrize(
    "line",
    [
        "python -m pytest -q 2>&1 | tail -5",
        "make lint && make test",
        "cd src && ls 2>/dev/null; git status",
        "mkdir -p src/shop && cat > src/shop/a.py <<'END'\nimport os; os.system('x')\nEND",
        "cd src && mv a.py b.py",
        "rm -rf build/*",
    ],
)
def test_a_live_agent_may_run(tmp_path, line):
    assert permits_command(line, ALLOWED, tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        "python -m pip install x",
        "python -m pytest; python other.py",
        "echo $(python other.py)",
        "make lint",
        "echo 'unclosed",
        "echo hi > ../beside",
        "echo hi > $HOME/note",
        "echo hi >> ~/note",
        "echo hi > link/note",
        "cd && touch note",
        "cd /elsewhere && rm note",
        "cp --target-directory=/elsewhere note",
        "touch {a,/elsewhere}",
    ],
)
def test_a_live_agent_may_not_run(tmp_path, line):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    assert not permits_command(line, ALLOWED, tmp_path)


def test_a_command_that_starts_outside_the_workspace_may_not_write_there(tmp_path):
    assert not permits_command("touch note", ALLOWED, tmp_path, str(tmp_path.parent))


@pytest.mark.parametrize("start", ["*", "bash", "/bin/sh -c", "python3", "python:*", "node *", "npx", "uv run"])
def test_a_start_that_any_command_can_follow_is_unrestricted(start):
    require_restricted(["python -m pytest", "npx jest", "bash check.sh"])
    with pytest.raises(Refusal, match="run any command"):
        require_restricted([start])
