"""What a rehearsal costs over the bare Claude Code, on the same script: python benchmarks/rehearsal.py [TRIALS]"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tdab_behave.agents.claude_code import ClaudeCode, launch
from tdab_behave.agents.claude_code.player import Player
from tdab_behave.agents.script import Playhead, load_script
from tdab_behave.agents.scripted_model import messages
from tdab_behave.agents.scripted_model.model import ScriptedModel

KATA = Path(__file__).parent.parent / "katas" / "discount"
BIN = Path(sys.executable).parent
REPEATS = 3
PROJECT = {
    "behave.ini": "[behave]\nrunner = tdab_behave:Runner\n",
    "steps/built_in.py": "import tdab_behave.steps\n",
    "tdab.yaml": "agent: rehearsal\njobs: 1\nagents: {rehearsal: {type: claude-code, model: scripted}}\n",
    "features/mend.feature": """Feature: Mend
  Scenario: Mend
    Given the kata "discount"
    When the agent is given the task "mend"
    Then the agent was shown "1 passed"
""",
}


def environment(home):
    return {"PATH": f"{BIN}{os.pathsep}{os.defpath}", "HOME": str(home), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def bare(folder, trials):
    """No confinement, snapshots, checks or record."""
    for trial in range(trials):
        workspace = shutil.copytree(KATA / "start", folder / str(trial) / "project")
        model = ScriptedModel(messages, Player(Playhead(load_script(KATA / "scripts/mend.yaml")), workspace).choose)
        options = ["--model", "scripted", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(python *)"]
        env = environment(workspace.parent) | launch.QUIET | launch.rehearsal_variables(model.url)
        argv = [ClaudeCode.bundled(), "--print", *options]
        subprocess.run(argv, input=b"TASK.md", cwd=workspace, env=env, capture_output=True, check=True)
        model.close()
        assert b"1 passed" in model.requests[-1].body


def rehearsed(folder, trials):
    shutil.copytree(KATA, folder / "katas" / KATA.name)
    for path, text in PROJECT.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    argv = [BIN / "behave", "features", "-D", f"trials={trials}"]
    subprocess.run(argv, cwd=folder, env=environment(folder), capture_output=True, check=True)


def seconds(run, trials):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        run(Path(folder).resolve(), trials)
        return time.perf_counter() - start


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 10
    rounds = [(seconds(bare, trials), seconds(rehearsed, trials)) for _ in range(REPEATS)]
    alone, ours = (statistics.median(times) / trials for times in zip(*rounds, strict=True))
    print(f"{trials} trials, one at a time, median of {REPEATS}; seconds a trial, with behave's start-up")
    print(f"bare Claude Code {alone:.2f}   rehearsal {ours:.2f}   overhead {ours - alone:+.2f}")
