"""What a rehearsal costs over the bare Claude Code, on the same script: python benchmarks/rehearsal.py [TRIALS]"""

import ctypes
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from tdab_behave.agents.claude_code import ClaudeCode, launch
from tdab_behave.agents.claude_code.player import ClaudePlayer
from tdab_behave.agents.script import Playhead, load_script
from tdab_behave.agents.scripted_model import messages
from tdab_behave.agents.scripted_model.model import ScriptedModel

KATA = Path(__file__).parent.parent / "katas" / "miles-to-km"
SCRIPT = KATA / "scripts" / "convert.yaml"
BIN = Path(sys.executable).parent
REPEATS = 3
PR_SET_CHILD_SUBREAPER = 36
PROJECT = {
    "behave.ini": "[behave]\nrunner = tdab_behave:Runner\n",
    "steps/built_in.py": "import tdab_behave.steps\n",
    "tdab.yaml": "agent: rehearsal\njobs: 1\nagents: {rehearsal: {type: claude-code, model: scripted}}\n",
    "features/convert.feature": """Feature: Convert
  Scenario: Convert
    Given the kata "miles-to-km"
    When the agent is given the task "convert"
    Then the agent was shown " passed"
""",
}
COMMIT = "git init -q && git add . && git -c user.name=Dev -c user.email=dev@example.com commit -qm Start"


def environment(home):
    return {"PATH": f"{BIN}{os.pathsep}{os.defpath}", "HOME": str(home), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def bare(folder, trials):
    """Each in a fresh copy of one repository, with no confinement, snapshots, checks or record."""
    start = shutil.copytree(KATA / "start", folder / "start")
    subprocess.run(COMMIT, shell=True, cwd=start, env=environment(folder), check=True)
    options = ["--model", "scripted", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(python *)"]
    for trial in range(trials):
        workspace = shutil.copytree(start, folder / str(trial) / "project")
        with closing(ScriptedModel(messages, ClaudePlayer(Playhead(load_script(SCRIPT)), workspace).choose)) as model:
            env = environment(workspace.parent) | launch.QUIET | launch.rehearsal_variables(model.url)
            argv = [ClaudeCode.bundled(), "--print", *options]
            subprocess.run(argv, input=b"TASK.md", cwd=workspace, env=env, capture_output=True, check=True)
        assert b" passed" in model.requests[-1].body


def rehearsed(folder, trials):
    shutil.copytree(KATA, folder / "katas" / KATA.name)
    for path, text in PROJECT.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    argv = [BIN / "behave", "features", "-D", f"trials={trials}"]
    subprocess.run(argv, cwd=folder, env=environment(folder), capture_output=True, check=True)


def seconds(run, trials):
    """Of the clock and of the processors, for each trial."""
    with tempfile.TemporaryDirectory() as folder:
        start, spent = time.perf_counter(), sum(os.times()[:4])
        run(Path(folder).resolve(), trials)
        wall = time.perf_counter() - start
        with suppress(ChildProcessError):
            while True:
                os.wait()
        return wall / trials, (sum(os.times()[:4]) - spent) / trials


if __name__ == "__main__":
    if sys.platform == "linux":
        # Nobody waits for a sandbox's first process, so its time is counted only if it is left to us.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    trials = int(sys.argv[1]) if sys.argv[1:] else 10
    rounds = [(*seconds(bare, trials), *seconds(rehearsed, trials)) for _ in range(REPEATS)]
    bare_wall, bare_cpu, wall, cpu = map(statistics.median, zip(*rounds, strict=True))
    print(f"{trials} trials, one at a time, median of {REPEATS}; seconds a trial, with behave's start-up and report")
    print(f"wall  bare Claude Code {bare_wall:.2f}   rehearsal {wall:.2f}   ratio {wall / bare_wall:.2f}")
    print(f"CPU   bare Claude Code {bare_cpu:.2f}   rehearsal {cpu:.2f}   ratio {cpu / bare_cpu:.2f}")
