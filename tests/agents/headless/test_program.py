import os

from tdab_behave.agents.headless.program import find_program
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.workspace.blindness import is_neutral
from tdab_behave.workspace.workspace import Workspace


def test_a_package_under_a_folder_named_after_us_runs_from_a_neutral_path(scratch, tmp_path, monkeypatch):
    packages = tmp_path / "tdab-behave" / "node_modules"
    for folder in (".bin", "cli", "library"):
        (packages / folder).mkdir(parents=True)
    (packages / "library" / "words").write_text("hello")
    (packages / "cli" / "main").write_text('#!/bin/sh\nrealpath "$0"; cat "$(dirname "$0")/../library/words"')
    (packages / "cli" / "main").chmod(0o755)
    (packages / ".bin" / "cli").symlink_to("../cli/main")
    monkeypatch.setenv("PATH", f"{packages / '.bin'}{os.pathsep}{os.environ['PATH']}")
    program = find_program(Profile(type="any"), scratch, "cli", "npm install cli")
    done = Workspace.allot(scratch).create().opened(program.readable).run(program.argv, Deadline(60))
    assert done.stdout.endswith("/cli/main\nhello")
    assert is_neutral(done.stdout)
