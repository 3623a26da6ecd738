"""The project's own features, as `make run` plays them."""

import shutil

from projects import ROOT


def test_they_pass_as_a_rehearsal_and_only_the_live_ones_are_skipped(project):
    for folder in ("features", "guidance", "katas", "recordings", "steps"):
        project.copy(folder)
    shutil.copy(ROOT / "tdab.yaml", project.path)
    run = project.behave("features/")
    assert (run.exit_code, "rehearsal" in run.output) == (0, True), run.output
    verdicts = {("live" in each["tags"], each["verdict"]) for each in run.results["scenarios"]}
    assert verdicts == {(False, "passed"), (True, "skipped")}
