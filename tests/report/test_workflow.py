"""The shell steps of the example workflow, run as GitHub's runner would run them."""

import shutil
import subprocess

import yaml
from projects import ROOT
from reports import read

WORKFLOW = yaml.safe_load((ROOT / "docs" / "github-workflow.yml").read_text())
STEPS = {step["id"]: step["run"] for step in WORKFLOW["jobs"]["behave"]["steps"] if "id" in step}


def job(project, temp, agent=""):
    """Gives behave's exit code. Each job has a new machine, which keeps only the project and its cache."""
    shutil.rmtree(temp, ignore_errors=True)
    temp.mkdir()
    files = {name: str(temp / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    env = project.env | files | {"CI": "true", "RUNNER_TEMP": str(temp), "AGENT": agent}
    run, keep = (
        subprocess.run(["bash", "-e", "-c", STEPS[step]], cwd=project.path, env=env, capture_output=True, text=True)
        for step in ("run", "keep")
    )
    assert keep.returncode == 0, keep.stderr
    return run.returncode


def test_it_reports_a_failure_keeps_a_trend_and_reports_nothing_of_a_refused_run(project, tmp_path):
    temp = tmp_path / "temp"
    project.kata()
    project.scenario('Given the kata "shop"', 'When the agent is given the task "job"', 'Then the agent said "Done"')
    assert job(project, temp) == 0

    project.kata(script=[{"say": "No."}])
    assert job(project, temp) == 1
    assert "1 of 1 scenario failed" in (temp / "GITHUB_STEP_SUMMARY").read_text()
    assert (temp / "GITHUB_OUTPUT").read_text() == "reported=true\n"
    assert list(temp.glob("junit/*.xml"))
    [scenario] = temp.glob("run/report/scenarios/*/index.html")
    assert "the kata changed from" in read(scenario).text

    assert job(project, temp, agent="instant") == 2
    assert list(temp.iterdir()) == []
