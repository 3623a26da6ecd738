"""How often `tdab ablate` and `tdab bisect` are right: `python benchmarks/experiments.py`.

The real commands run a real `command` agent, at 4 jobs. It works well at odds that depend on its guidance.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import flaky
from projects import Project


def ablate(project, seed, good, bad):
    """It is right if it names the one section of six that matters, and no other."""
    heading = flaky.six_sections(project, seed, good, bad)
    _, found = flaky.findings(project, "ablate", "rules/CLAUDE.md", "-D", "jobs=4")
    named = {each["heading"]: each["worth"] for each in found["sections"]}
    named = {key: worth for key, worth in named.items() if worth in ("earns its tokens", "does harm")}
    return found["started"], "right" if named == {heading: "earns its tokens"} else "wrong" if named else "none named"


def bisect(project, seed, good, bad):
    culprit = flaky.thirty_two_commits(project, seed, good, bad)
    _, found = flaky.findings(project, "bisect", "good", "HEAD", "-D", "jobs=4")
    [hunt] = found["scenarios"]
    return found["started"], "right" if hunt["commit"] == culprit else "wrong" if hunt["commit"] else hunt["verdict"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--good", type=int, default=95, help="the agent's odds with the right guidance, in percent")
    parser.add_argument("--bad", type=int, default=40)
    options = parser.parse_args()
    print("| Case | Mean trials started | Answers |\n|---|---|---|")
    for case in (bisect, ablate):
        outcomes = []
        for seed in range(1, options.runs + 1):
            with tempfile.TemporaryDirectory() as folder:
                outcomes.append(case(Project(Path(folder) / "shop"), seed, options.good, options.bad))
        started, answers = zip(*outcomes, strict=True)
        counts = ", ".join(f"{answer} {count} of {options.runs}" for answer, count in Counter(answers).most_common())
        print(f"| {case.__name__}, {options.good}% to {options.bad}% | {fmean(started):.1f} | {counts} |", flush=True)
