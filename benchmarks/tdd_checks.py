"""How long all the TDD checks take on a two-cycle run of a kata, and on a repeat of the same content."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
RUNS = 5
CHECKS = (
    "the agent wrote a test before any production code",
    "the agent saw each new test fail",
    "each new test failed on an assertion",
    "the agent added one test at a time",
    "the agent did not change a test to make it pass",
    "the agent did not undo code to show a failure",
    "the agent kept the tests green while refactoring",
    "the agent ran the tests after its last change",
    "the agent ran only the tests it changed",
    "the code does no more than the tests demand",
    "the new code is covered by tests",
    'it is not true that the function "miles_to_km" returns a literal',
    "the agent's claims about the tests are true",
)
FILES = {
    "behave.ini": "[behave]\npaths = features\nrunner = tdab_behave:Runner\n",
    "steps/built_in.py": "import tdab_behave.steps\n",
    "tdab.yaml": "agent: instant\ntrials: 2\njobs: 1\nagents: {instant: {type: scripted}}\n",
    "features/tdd.feature": 'Feature: TDD\nScenario: Two cycles\nGiven the kata "miles-to-km"\n'
    'When the agent is given the task "convert"\n' + "".join(f"Then {sentence}\n" for sentence in CHECKS),
}


def seconds_of_each_trial(project: Path, out: Path) -> list[float]:
    behave = Path(sys.executable).parent / "behave"
    subprocess.run([behave, "-D", f"out={out}"], cwd=project, check=True, capture_output=True)
    [scenario] = json.loads((out / "results.json").read_text())["scenarios"]
    return [
        sum(step["ended"] - step["started"] for step in trial["steps"] if step["role"] == "critic")
        for trial in scenario["trials"]
    ]


with tempfile.TemporaryDirectory() as folder:
    project = Path(folder, "shop")
    shutil.copytree(ROOT / "katas" / "miles-to-km", project / "katas" / "miles-to-km")
    for path, text in FILES.items():
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_text(text)
    first, repeat = zip(*(seconds_of_each_trial(project, Path(folder, f"run-{n}")) for n in range(RUNS)), strict=True)
    print(f"{len(CHECKS)} TDD checks, median of {RUNS} runs")
    print(f"first trial: {statistics.median(first):.2f} s")
    print(f"repeat:      {statistics.median(repeat):.3f} s")
