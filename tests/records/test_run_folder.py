"""The run folder: nothing in it is lost, half-written or overwritten."""

import json
import os
import resource
import signal
import subprocess
import time
from tempfile import TemporaryDirectory

import pytest
from watching import eventually, nothing_is_left

from tdab_behave.records.folder import RunFolder

WORK = ('Given the kata "shop"', 'When the agent is given the task "job"', 'Then the file "TASK.md" exists')


@pytest.fixture
def working(project):
    project.kata()
    project.scenario(*WORK)
    return project


def test_two_runs_at_once_get_a_folder_each_which_git_ignores(working):
    subprocess.run(["git", "init", "-q"], cwd=working.path, check=True)
    runners = [working.start("-D", "trials=5"), working.start("-D", "trials=5", "-D", "out=named")]
    assert [runner.wait() for runner in runners] == [0, 0]
    assert [len(list(folder.glob("trials/*/*/trial.json"))) for folder in working.runs()] == [5, 5]
    listed = subprocess.run(["git", "status", "--short"], cwd=working.path, capture_output=True, text=True).stdout
    assert ".tdab" not in listed and "named" not in listed


def test_runs_are_listed_newest_first_also_where_a_second_ends(tmp_path):
    made = []
    time.sleep((0.99 - time.time()) % 1)
    for _ in range(100):
        made.append(RunFolder.create(tmp_path).path)
        (made[-1] / "results.json").touch()
    assert [each.path for each in RunFolder.all_in(tmp_path)] == made[::-1]


def test_a_runner_that_is_killed_as_its_temporary_folders_appear_leaves_none(working):
    runner = working.start()
    while runner.poll() is None and not any(working.temporary.glob("tmp*/")):
        pass
    runner.kill()
    runner.communicate()
    assert nothing_is_left(working)


def test_a_run_folder_that_cannot_be_made_is_refused(working):
    working.write(".tdab", "a file")
    run = working.behave()
    assert (run.exit_code, "cannot be made" in run.output) == (2, True)


def limit_files():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))


def test_a_disk_that_fills_while_planning_is_not_taken_for_a_failed_scenario(working):
    working.write("katas/shop/start/large.txt", "x" * 500_000)
    runner = working.start(preexec_fn=limit_files)
    output = runner.communicate()[0]
    assert (runner.returncode, "File too large" in output, "Traceback" in output) == (3, True, False), output
    assert nothing_is_left(working)


def test_a_run_folder_on_another_file_system_gets_copies_of_the_snapshots(working):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == os.stat(working.path).st_dev:
        pytest.skip("there is no second file system")
    with TemporaryDirectory(dir="/dev/shm") as elsewhere:
        assert working.behave("-D", f"out={elsewhere}").exit_code == 0
        assert working.tdab("rescore", elsewhere).exit_code == 0


def test_a_disk_that_fills_stops_the_run_with_the_cause_and_it_can_be_resumed(working):
    working.own_agent("head -c 40000 /dev/zero | tr '\\0' x")
    runner = working.start("-D", "trials=12", preexec_fn=limit_files)
    output = runner.communicate()[0]
    assert (runner.returncode, "File too large" in output, "Traceback" in output) == (3, True, False), output
    [folder] = working.runs()
    json.loads((folder / "results.json").read_text())
    finished = set(folder.glob("trials/*/*/trial.json"))
    assert finished and nothing_is_left(working)
    assert working.tdab("resume", folder).exit_code == 0
    assert finished <= (now := set(folder.glob("trials/*/*/trial.json"))) and len(now) == 12


def test_clean_removes_old_runs_and_nothing_else(working):
    for arguments in ([], ["-D", "out=named"], []):
        working.behave(*arguments)
    notes = working.write(".tdab/runs/notes/mine.txt", "mine")
    newest = working.runs()[-1]
    assert "Would remove" in working.tdab("clean", "--keep", "1", "--dry-run").output
    assert len(working.runs()) == 3
    working.tdab("clean", "--keep", "1")
    assert working.runs() == [newest]
    assert notes.exists() and (working.path / "named/results.json").exists()


def test_clean_spares_a_run_that_is_still_going(working):
    working.own_agent("sleep 600")
    runner = working.start()
    eventually(working.runs)
    assert "still going" in working.tdab("clean", "--keep", "0").output
    runner.terminate()
    assert (runner.wait(), len(working.runs())) == (3, 1)
