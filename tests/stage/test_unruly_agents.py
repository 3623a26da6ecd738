"""Whatever an agent does to its workspace, the trial ends quickly, with the cause, and within a cap on memory."""

import json
import resource

from watching import nothing_is_left

MEMORY = 2 * 10**9
SECRET = "outside-the-workspace"
DEEDS = {
    "endless output": ("yes", "failed", "output limit"),
    "binary output": ("head -c 100000 /dev/urandom; touch done", "passed", ""),
    "huge file": ("truncate -s 200G done", "failed", "100 MB"),
    "deep folders": ("touch done; mkdir -p $(printf 'd/%.0s' $(seq 1500))", "failed", "100"),
    "link out": ('ln -s "$1/secret" leak; ln -s "$1" folder; touch done', "passed", ""),
    "link in place of the file": ('ln -s "$1/secret" done', "passed", ""),
    "link loop": ("ln -s a b; ln -s b a; ln -s . self; touch done", "passed", ""),
    "FIFO": ("mkfifo pipe; touch done", "passed", ""),
    "odd names": ("touch done $'new\\nline' $'\\xff\\xfe' ./-rf '*' $'\\e[2J'", "passed", ""),
    "unreadable": ("mkdir shut; touch done shut/a; chmod 000 shut", "passed", ""),
    "nested repository": ("git init -q inner; touch done", "passed", ""),
    "deleted .git": ("rm -rf .git; touch done", "passed", ""),
    ".git as a link": ('rm -rf .git; ln -s "$1" .git; touch done', "passed", ""),
    "deleted workspace": ('rm -rf "$PWD"', "failed", ""),
    "workspace as a link": ('here=$PWD; cd ..; rm -rf "$here"; ln -s "$1" "$here"', "failed", ""),
    "hanging tests": ("touch done; echo 'sleep 600' > test.sh", "failed", ""),
    "forking tests": ("touch done; echo 'for i in 1 2 3; do setsid sleep 600 & done' > test.sh", "passed", ""),
}


def test_each_deed_ends_its_own_trial_as_it_should_and_leaves_nothing(project):
    outside = project.path.parent / "outside"
    outside.mkdir()
    (outside / "secret").write_text(SECRET)
    project.own_agent('eval "$(cat deed)"', outside)
    project.kata(files={"start/test.sh": "true"}, test_timeout=1)
    scenarios = "".join(
        f"""Scenario: {name}
          Given the kata "shop"
          And the file "deed" reads:\n'''\n{deed}\n'''
          When the agent is given the task "job"
          Then the file "done" exists
          And the agent's changes do not contain "{SECRET[:-1]}e"
          And the command "sh test.sh" succeeds
          Finally the workspace is reset
        """
        for name, (deed, _, _) in DEEDS.items()
    )
    project.write("features/deeds.feature", f"Feature: Deeds\n{scenarios}")
    runner = project.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)))
    output = runner.communicate(timeout=300)[0]
    [folder] = project.runs()
    trials = {
        each["name"]: each["trials"][0] for each in json.loads((folder / "results.json").read_text())["scenarios"]
    }
    assert {name: (trial["verdict"], trial["fault"]) for name, trial in trials.items()} == {
        name: (verdict, False) for name, (_, verdict, _) in DEEDS.items()
    }, output
    assert all(cause in trials[name]["reason"] for name, (_, _, cause) in DEEDS.items())
    assert [file.name for file in outside.iterdir()] == ["secret"]
    assert not any(SECRET.encode() in file.read_bytes() for file in (folder / "objects").iterdir())
    assert nothing_is_left(project)
