"""Times the harness itself, through `behave` and `tdab`: python benchmarks/harness.py [WORK...]"""

import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from projects import BIN, Project

from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.store import Store

STEPS = (
    'Given the kata "shop"',
    'When the agent is given the task "job"',
    'Then the file "done.txt" exists',
    'And the file "done.txt" contains "done"',
    'And the file "src/d0/m0.py" is unchanged',
)


def shop(place, files=20, pause=0):
    project = Project(place / "shop")
    project.own_agent(f"sleep {pause}\n" * bool(pause) + "echo done > done.txt")
    for number in range(files - 1):
        project.write(f"katas/shop/start/src/d{number // 50}/m{number}.py", f"VALUE = {number}\n" * 50)
    project.scenario(*STEPS)
    return project


def timed(action, repeats=5):
    """The median seconds on the clock, and of CPU over all processes."""
    clock, cpu = [], []
    for _ in range(repeats):
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        action()
        clock.append(time.perf_counter() - started)
        cpu.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]))
    return f"{statistics.median(clock):.3f} s (CPU {statistics.median(cpu):.2f} s)"


def passing(project, *arguments):
    def run():
        done = project.behave(*arguments)
        assert done.exit_code == 0, done.output

    return run


def instant(place):
    yield "100 trials, 8 at once, instant agent", timed(passing(shop(place), "-D", "trials=100", "-D", "jobs=8"))


def sleeping(place):
    run = passing(shop(place, pause=2), "-D", "trials=100", "-D", "jobs=50")
    yield "100 trials, 50 at once, an agent that sleeps 2 s", timed(run, 3)


def start(place):
    project = shop(place)
    yield "one trial from a cold start", timed(passing(project), 11)
    yield "tdab --help", timed(lambda: project.tdab("--help"), 11)
    empty = Project(place / "empty")
    for path in ("behave.ini", "steps/tdab_steps.py"):
        (empty.path / path).unlink()
    empty.write("features/empty.feature", "Feature: Empty\n")
    yield "an empty run of stock behave", timed(passing(empty), 11)


def large(place):
    for files in (2_000, 20_000):
        (place / str(files)).mkdir()
        yield from ((f"{files:,} files: {label}", figure) for label, figure in repository(place / str(files), files))


def repository(place, files):
    project, done, copies = shop(place, files), [], iter("abc")
    source = project.path / "katas/shop/start"
    yield "one trial, all told", timed(lambda: done.append(project.behave()), 3)
    laying = [run.trial["steps"][0] for run in done]
    yield "laid out", f"{statistics.median(each['ended'] - each['started'] for each in laying):.3f} s"
    yield "cp -a", timed(lambda: subprocess.run(["cp", "-a", source, place / next(copies)]), 3)
    (place / "store").mkdir()
    scanner = Scanner(source, Store(place / "store"))
    scanner.scan()
    yield "a snapshot after an action", timed(scanner.scan).partition(" (")[0]


def many(place):
    project = shop(place)
    for trials in (1_000, 10_000):
        started, peak = time.perf_counter(), 0
        command = [BIN / "behave", "-D", f"trials={trials}", "-D", "jobs=8"]
        runner = psutil.Popen(
            command, cwd=project.path, env=project.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while runner.poll() is None:
            peak = max(peak, runner.memory_info().rss)
            time.sleep(0.05)
        assert runner.returncode == 0
        yield f"{trials:,} trials", f"{time.perf_counter() - started:.1f} s, the runner at most {peak / 1e6:.0f} MB"
        shutil.rmtree(project.path / ".tdab")


def suite(place):
    project = shop(place)
    for scenarios in (100, 1_000):
        text = "".join(f"Scenario: Number {number}\n" + "\n".join(STEPS) + "\n" for number in range(scenarios))
        project.write("features/work.feature", f"Feature: Many\n{text}")
        yield f"{scenarios:,} scenarios of one trial", timed(passing(project, "-D", "jobs=8"), 1)


if __name__ == "__main__":
    works = {work.__name__: work for work in (instant, sleeping, start, large, many, suite)}
    for name in sys.argv[1:] or works:
        with tempfile.TemporaryDirectory() as folder:
            for label, figure in works[name](Path(folder)):
                print(f"{label}: {figure}", flush=True)
