"""Nine judged criteria against a judge that takes one second: the whole `behave` run, and the Then steps alone."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from projects import Project

CRITERIA = [f"the judge finds that the work has quality {number}" for number in range(1, 10)]
REPLY = json.dumps({"evidence": ["Do the job."], "reason": "It does.", "verdict": "met"})
FORMS = {
    "one scorecard": [
        "Then the scorecard reaches 100%:\n| criterion | weight |\n" + "".join(f"| {each} | 1 |\n" for each in CRITERIA)
    ],
    "nine Then steps": [f"Then {each}" for each in CRITERIA],
}


def measure(steps: list[str]) -> tuple[float, float]:
    """In a new project, so that no judgement is stored."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder) / "shop")
        slow = {"type": "command", "command": ["sh", "-c", f"sleep 1; echo '{REPLY}'"]}
        project.settings(judge="slow", agents={"slow": slow})
        project.kata()
        project.scenario('Given the kata "shop"', 'When the agent is given the task "job"', *steps)
        started = time.monotonic()
        run = project.behave()
        seconds = time.monotonic() - started
        assert list(run.verdicts.values()) == ["met"] * 9, run.output
        judged = [step for step in run.trial["steps"] if step["role"] == "critic"]
        return seconds, judged[-1]["ended"] - judged[0]["started"]


if __name__ == "__main__":
    for name, steps in FORMS.items():
        whole, judging = map(statistics.median, zip(*(measure(steps) for _ in range(3)), strict=True))
        print(f"{name}: {whole:.2f} s for the run, {judging:.2f} s of it judging (median of 3)")
