"""`-D changed=true`."""

import shutil

from counting import PASSES, WORK, Counting, verdicts

CHANGED = ("-D", "changed=true")
STEPS = """
    from behave import given

    @given("the usual rules")
    def usual(context):
        context.execute_steps('Given the guidance "guidance/usual"')
"""


def rerun(run):
    assert run.exit_code in (0, 1), run.output
    return {name for name, scenario in run.scenarios.items() if not scenario["carried_from"]}


def test_only_what_did_not_pass_is_run_again_and_the_new_run_stands_by_itself(tmp_path):
    project = Counting(tmp_path / "shop", "pass", "fail", "pass", "fail")
    project.feature({"Steady": [*WORK, PASSES], "Shaky": [*WORK, PASSES]})
    first = project.behave(*CHANGED)
    second = project.behave(*CHANGED)
    assert (rerun(second), project.starts, second.exit_code) == ({"Shaky"}, 3, 0)
    shutil.rmtree(first.folder)
    third = project.behave(*CHANGED)
    assert (rerun(third), project.starts, third.exit_code) == (set(), 3, 0)
    assert third.scenarios["Steady"]["carried_from"] == first.folder.name
    assert "Carried over" in third.output
    assert verdicts(project.tdab("rescore", third.folder)) == {"Steady": "passed", "Shaky": "passed"}
    assert project.behave("-n", "Steady").exit_code == 1
    assert rerun(project.behave(*CHANGED)) == {"Steady"}
    assert rerun(project.behave(*CHANGED, "-D", "trials=2")) == {"Steady", "Shaky"}


def test_a_change_to_anything_that_a_scenario_depends_on_runs_it_again(project):
    def work(kata="shop", given=(), then='Then the agent said "Done"'):
        return [f'Given the kata "{kata}"', *given, WORK[1], then]

    judged = '{"evidence": ["Do the job."], "reason": "It did.", "verdict": "met"}'
    project.settings({"judge": {"type": "command", "command": ["sh", "judging/judge.sh"]}}, judge="judge")
    project.kata(files={"start/data.json": "1\n"})
    project.write("steps/own.py", STEPS)
    project.write("guidance/servers.json", '{"mcpServers": {"a": {"command": "python", "args": ["server.py"]}}}')
    project.write("guidance/server.py", "import tickets\n")
    project.write("judging/judge.sh", f". judging/shared.sh\necho '{judged}'\n")
    cases = {}
    for name, file in {
        "task": "tasks/job.md",
        "script": "scripts/job.yaml",
        "start": "start/pyproject.toml",
        "hidden": "hidden/test_it.py",
        "spec": "kata.yaml",
    }.items():
        project.kata(name, files={"hidden/test_it.py": ""})
        cases[name] = (f"katas/{name}/{file}", work(name))
    cases |= {
        "hook": ("guidance/hooked/hook.sh", work(given=['And the guidance "guidance/hooked"'])),
        "linked": ("shared/job.yaml", work("linked")),
        "server": ("guidance/tickets.py", work(given=['And the MCP servers "guidance/servers.json"'])),
        "data": ("expected.yaml", work(then='Then the file "data.json" has the same data as "expected.yaml"')),
        "judge": ("judging/shared.sh", work(then="Then the judge finds that it did the job")),
    }
    for file in (
        "guidance/hooked/hook.sh",
        "guidance/tickets.py",
        "judging/shared.sh",
        "guidance/usual/CLAUDE.md",
        "guidance/bit/run.sh",
    ):
        project.write(file, "# One.\n")
    project.write("expected.yaml", "1\n")
    project.kata("linked")
    (project.path / "shared").mkdir()
    (link := project.path / "katas/linked/scripts/job.yaml").rename(project.path / "shared/job.yaml")
    link.symlink_to("../../../shared/job.yaml")
    scenarios = {name: steps for name, (_, steps) in cases.items()}
    scenarios |= {"same": work(), "bit": work(given=['And the guidance "guidance/bit"']), "step": work()}
    called = {"called": work(given=["And the usual rules"])}
    Counting.feature(project, scenarios | called)
    assert project.behave().exit_code == 0

    project.write("guidance/usual/CLAUDE.md", "# Two.\n")
    assert rerun(project.behave(*CHANGED)) == {"called"}

    for file, _ in cases.values():
        with (project.path / file).open("a") as text:
            text.write("# Two.\n")
    (project.path / "guidance/bit/run.sh").chmod(0o755)
    Counting.feature(project, scenarios | {"step": work(then='Then the agent said "Done."')})
    assert rerun(project.behave(*CHANGED)) == scenarios.keys() - {"same"}

    only = ("-n", "same", *CHANGED)
    assert rerun(project.behave(*only, "-D", "region=north")) == {"same"}
    project.write("environment.py", "def before_all(context): pass\n")
    assert rerun(project.behave(*only)) == {"same"}


def test_a_programs_settings_and_variables_count_but_not_its_log_or_key(project):
    project.write("rules.cfg", "one")
    project.write("log", "")
    env = {"MODEL": "${MODEL}", "MY_KEY": "${MY_KEY}"}
    project.own_agent('echo ran >> "$2"', "rules.cfg", "log", env=env)
    project.scenario(*WORK, "Then the agent changed nothing")

    def runs(model, key):
        return bool(rerun(project.behave(*CHANGED, env={"MODEL": model, "MY_KEY": key})))

    assert [runs("small", "old"), runs("small", "new"), runs("large", "new")] == [True, False, True]
    project.write("rules.cfg", "two")
    assert runs("large", "new")
    assert (project.path / "log").read_text() == "ran\n" * 3
