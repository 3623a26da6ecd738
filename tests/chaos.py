"""Killing a run's processes at random points. By itself, `python tests/chaos.py 200` makes that many kills."""

import json
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from projects import Project
from watching import nothing_is_left

TRIALS = 12
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
VICTIMS = ("runner", "director", "subagent", "agent")


def prepare(project):
    project.own_agent("setsid sleep 600 & sleep 0.1; touch done")
    project.scenario(
        'Given the kata "shop"',
        'When the agent is given the task "job"',
        'Then the file "done" exists',
        'Finally the command "true" is run',
        tags=f"@trials={TRIALS}",
    )


def candidates(runner, victim):
    """The runner's own janitor is the child that has none."""
    directors = [each for each in runner.children() if each.children()]
    subagents = [each for director in directors for each in director.children()]
    agents = [each for subagent in subagents for each in subagent.children(recursive=True)]
    return {"runner": [runner], "director": directors, "subagent": subagents, "agent": agents}[victim]


def passed_on_disk(project):
    files = project.path.glob(".tdab/runs/*/trials/*/*/trial.json")
    return {file.parent.name for file in files if json.loads(file.read_text())["verdict"] == "passed"}


def kill_once(project, chance, victim, number):
    """Start a run, kill one process in it, and see the run to its end. Answers whether there was one to kill."""
    shutil.rmtree(project.path / ".tdab", ignore_errors=True)
    runner = project.start("-D", f"confine={chance.choice(['true', 'false'])}")
    wanted = chance.randrange(-1, TRIALS - 4)
    while runner.poll() is None and wanted >= 0 and (not project.runs() or len(passed_on_disk(project)) < wanted):
        time.sleep(0.005)
    time.sleep(chance.random() * (0.1 if wanted >= 0 else 0.5))
    killed = False
    while not killed and runner.poll() is None:
        with suppress(psutil.Error, IndexError):
            chance.choice(candidates(psutil.Process(runner.pid), victim)).send_signal(number)
            killed = True
    output = runner.communicate(timeout=120)[0]
    assert nothing_is_left(project)
    for file in project.path.glob(".tdab/**/*.json"):
        json.loads(file.read_text())
    if not project.runs():
        assert runner.returncode != 0 and not passed_on_disk(project), output
        return killed
    finished, [folder] = passed_on_disk(project), project.runs()
    if runner.returncode != 0:
        resumed = project.tdab("resume", folder)
        assert resumed.exit_code == 0, output + resumed.output
    [scenario] = json.loads((folder / "results.json").read_text())["scenarios"]
    assert (scenario["verdict"], len(scenario["trials"])) == ("passed", TRIALS), output
    kept = {Path(trial["folder"]).name for trial in scenario["trials"]}
    assert finished <= kept, output
    return killed


def storm(project, kills, seed=0):
    prepare(project)
    made, chance = Counter(), random.Random(seed)
    while made.total() < kills:
        victim, number = VICTIMS[made.total() % 4], SIGNALS[made.total() % 3]
        made[victim, number.name] += kill_once(project, chance, victim, number)
    return made


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        shop = Project(Path(place) / "shop")
        print(storm(shop, int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0))
        shutil.rmtree(shop.temporary)
