"""How long a report takes to write and to open: python benchmarks/report.py

One real trial (nine actions, five diffs, four criteria) is copied to make runs of each size. Every copy has file
contents of its own, so no diff is computed only once. Each report is written in a fresh process that has loaded what
behave's runner has, and its time includes importing jinja2.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tdab_behave.evidence.dossier import Dossier
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.redaction import Redactor
from tdab_behave.workspace.store import Entry

ROOT = Path(__file__).parent.parent
TRIALS_A_SCENARIO = 10
FEATURE = """
Feature: Test first
  Scenario: A new function is test-driven
    Given the kata "miles-to-km"
    And the guidance "guidance/tdd"
    When the agent is given the task "convert"
    Then the agent wrote a test before any production code
    And the agent saw each new test fail
    And the agent ran the tests after its last change
    And the tests pass
"""


def real_run(project: Path, feature: str = FEATURE, agent: str = "{type: scripted}") -> RunFolder:
    for folder in ("katas/miles-to-km", "guidance/tdd"):
        shutil.copytree(ROOT / folder, project / folder)
    files = {
        "behave.ini": "[behave]\nrunner = tdab_behave:Runner\n",
        "tdab.yaml": f"agent: it\nlive: false\nagents:\n  it: {agent}\n",
        "steps/tdab_steps.py": "import tdab_behave.steps\n",
        "features/first.feature": feature,
    }
    for path, text in files.items():
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_text(text)
    subprocess.run([sys.executable, "-m", "behave"], cwd=project, check=False, stdout=subprocess.DEVNULL)
    return RunFolder.all_in(project)[0]


def grown(seed: RunFolder, path: Path, trials: int, files: int = 0, repeats: int = 1) -> RunFolder:
    """A run of that many trials, with that many more files in the workspace, and the actions done that many times."""
    folder, run, redactor = RunFolder(path), seed.read(), Redactor()
    shutil.copytree(seed.store.folder, folder.store.folder)
    [scenario] = run.scenarios
    [trial] = scenario.trials
    stored, beats = (seed.part(trial, name).read_bytes() for name in ("evidence.json", "beats.json"))
    start = seed.store.get_tree(seed.dossier(trial).timeline.start)
    start = folder.store.put_tree(start | {f"lib/{n}.py": Entry(f"{n:032x}") for n in range(files)})
    run.scenarios = []
    for count in range(trials):
        if count % TRIALS_A_SCENARIO == 0:
            run.scenarios.append(replace(scenario, id=f"s{count}", name=f"{scenario.name} {count}", trials=[]))
        whole, *others = (_variant(stored, folder, f"{count}-{repeat}", repeat) for repeat in range(repeats))
        for other in others:
            whole.transcript.events += other.transcript.events[1:]
            whole.timeline.moments += other.timeline.moments
        whole.transcript.numbered()
        whole.timeline.start = start
        copy = replace(trial, number=count % TRIALS_A_SCENARIO + 1)
        parts = {"evidence.json": msgspec.json.encode(whole), "beats.json": beats}
        folder.write_trial(run.scenarios[-1].id, copy, parts, redactor)
        run.scenarios[-1].trials.append(copy)
    folder.write(run, redactor)
    return folder


def _variant(stored: bytes, folder: RunFolder, mark: str, repeat: int) -> Dossier:
    dossier = msgspec.json.decode(stored, type=Dossier)
    for moment in dossier.timeline.moments:
        if moment.call and repeat:
            moment.call += mark
        for path, entry in moment.changes.items():
            moment.changes[path] = Entry(folder.store.put(folder.store.get(entry.digest) + f"# {mark}\n".encode()))
    for call in dossier.transcript.calls if repeat else ():
        call.id += mark
    return dossier


def write(path: Path) -> None:
    """In the fresh process."""
    import tdab_behave.report.terminal
    import tdab_behave.runner.runner  # noqa: F401

    folder = RunFolder(path)
    run = folder.read()
    wall, cpu = time.perf_counter(), time.process_time()
    from tdab_behave.report.site import write_report

    write_report(folder, run, None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, peak]))


def measure(label: str, folder: RunFolder, times: int) -> None:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    results = []
    for _ in range(times):
        shutil.rmtree(folder.path / "report", ignore_errors=True)
        results.append(json.loads(subprocess.check_output([sys.executable, __file__, folder.path], env=env)))
    wall, cpu, peak = sorted(results)[times // 2]
    size = sum(file.stat().st_size for file in (folder.path / "report").rglob("*.*")) / 1e6
    print(f"{label:<42} {wall:7.3f} s  {cpu:7.3f} s CPU  {peak:4.0f} MB peak  {size:6.1f} MB of pages", flush=True)


def opening(page: Path) -> float:
    """The median of five, in seconds from asking for the page until it has loaded and been drawn."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        times = []
        for _ in range(5):
            tab = browser.new_page()
            tab.goto(page.as_uri())
            drawn = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
            times.append(tab.evaluate(drawn) / 1000)
            tab.close()
    return sorted(times)[2]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        seed = real_run(place)
        for trials, times in ((1, 5), (100, 3), (1000, 3), (10_000, 1)):
            measure(f"write: {trials:,} trials", grown(seed, place / str(trials), trials), times)
        measure("write: 1 trial, 20,000 files, 9,000 actions", grown(seed, place / "vast", 1, 20_000, 1000), 3)
        print(f"{'open: the overview of 1,000 trials':<42} {opening(place / '1000/report/index.html'):7.3f} s")


if __name__ == "__main__":
    write(Path(sys.argv[1])) if sys.argv[1:] else main()
