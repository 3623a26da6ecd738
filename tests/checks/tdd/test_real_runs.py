"""Twelve published runs of a real model, replayed from scripts."""

import json


def test_every_verdict_on_the_real_runs_agrees_with_its_label(project, shared):
    runs = json.loads((shared / "tdd-runs" / "expected.json").read_text())
    (project.path / "katas").mkdir()
    (project.path / "katas" / "miles-to-km").symlink_to(shared / "tdd-runs" / "miles-to-km")
    project.copy("guidance/tdd")
    lines = ["Feature: Real runs"]
    for name, run in runs.items():
        scene = f' at the scene "{run["scene"]}"' if run["scene"] else ""
        lines += [f"Scenario: {name}", f'Given the kata "miles-to-km"{scene}', 'And the guidance "guidance/tdd"']
        lines += [f'And the script "{name}"', 'When the agent is given the task "job"']
        lines += [f"Then {sentence}" for sentence in run["verdicts"]]
    project.write("features/real.feature", "\n".join(lines))

    found = {
        name: {each["text"]: each["verdict"] for each in scenario["trials"][0]["criteria"]}
        for name, scenario in project.behave().scenarios.items()
    }

    assert found == {name: run["verdicts"] for name, run in runs.items()}
    assert sum(map(len, found.values())) == 78
