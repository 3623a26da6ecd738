"""`tdab compare`, through the command, with a real agent whose odds are known."""

import json
import shutil
from contextlib import closing

import pytest
from counting import PASSES, WORK, Counting
from flaky import GUIDED, calls, commit, feature, findings, furnish, git
from model_services import KEY, ModelService

AGENTS = ("compare", "--agent", "a", "--agent", "b")
WIDE = ("--margin", "0.6")


def test_a_worse_agent_is_found_early_with_the_criterion_that_moved(project):
    furnish(project, a="", b="odds 0")
    project.write("environment.py", "import os\ndef before_all(context):\n    print('noise'); os.system('echo more')\n")
    code, found = findings(project, *AGENTS, "-D", "jobs=4")
    [scenario] = found["scenarios"]
    assert (code, scenario["name"], scenario["verdict"], scenario["trials"]) == (1, "The work", "worse", 8)
    assert scenario["difference"] == -1 and scenario["interval"][1] < 0
    assert [each["text"] for each in scenario["criteria"]] == ['the agent said "good"']
    assert scenario["b"]["per_trial"]["seconds"] > 0 and not found["rehearsal"]
    assert found["started"] >= calls(project) >= 8
    [folder] = project.runs()
    arms = json.loads((folder / "results.json").read_text())["scenarios"]
    assert [(arm["arm"], arm["verdict"], [trial["number"] for trial in arm["trials"]]) for arm in arms] == [
        ("a", "passed", [1, 3, 5, 7]),
        ("b", "failed", [2, 4, 6, 8]),
    ]
    assert found["report"] == str(folder / "report/index.html") and (folder / "report/index.html").is_file()


def test_scenarios_share_the_risk_and_one_that_cannot_differ_is_left_out(project):
    furnish(project, a="odds 0", b="")
    scenarios = {"One": [], "@trials=2\nTwo": [], "Own": ['Given the agent "a"'], "@wip\nUnselected": []}
    feature(project, scenarios)
    run = project.tdab(*AGENTS, "--tags", "not @wip")
    assert run.exit_code == 0
    assert "▲ better: One" in run.output and "▲ better: Two" in run.output and "Unselected" not in run.output
    assert "5 of 5 passed, against 0 of 5" in run.output
    assert '"Own": it names its own agent' in run.output


def test_a_cap_is_inconclusive_and_resuming_repeats_no_trial(project):
    furnish(project, a="", b="odds 0")
    code, found = findings(project, *AGENTS, "-D", "max_trials=5")
    assert (code, found["scenarios"][0]["verdict"], calls(project)) == (3, "inconclusive", 5)
    assert "max_trials" in found["scenarios"][0]["reason"] and found["stopped"]
    project.write("rules/CLAUDE.md", "Other rules.\n")
    refused = project.tdab("resume", found["run"], "-D", "max_trials=50")
    assert refused.exit_code == 2 and "rules/CLAUDE.md" in refused.output
    project.write("rules/CLAUDE.md", "Be brief.\n")
    code, resumed = findings(project, "resume", found["run"], "-D", "max_trials=50")
    assert (code, resumed["scenarios"][0]["trials"], calls(project)) == (1, 8, 8)
    assert (resumed["run"], resumed["stopped"]) == (found["run"], None)


def test_two_models_share_one_budget_and_their_costs_are_set_side_by_side(project):
    with closing(ModelService("openai", "All good.")) as service:
        shared = {"type": "openai", "base_url": service.url, "env": {"OPENAI_API_KEY": KEY}}
        # A reply is 1,000 tokens in and 100 out.
        prices = {"a": {"input": 0, "output": 100}, "b": {"input": 0, "output": 200}}
        project.settings({name: shared | {"model": name, "price": price} for name, price in prices.items()}, jobs=1)
        feature(project, {"The work": []})
        run = project.tdab(*AGENTS, "-D", "budget=0.045")
    assert run.exit_code == 3 and "Up to 400 paid trials" in run.output and "budget of $0.045" in run.output
    assert [request.json["model"] for request in service.requests] == ["a", "b"]
    assert "A trial took $0.02, 1,100 tokens" in run.output and "against $0.01, 1,100 tokens" in run.output


def test_an_arm_that_only_crashes_is_neither_worse_nor_the_same(project):
    furnish(project, a="", b="crash")
    run = project.tdab(*AGENTS, *WIDE, "-D", "trials=3")
    assert run.exit_code == 3 and "? inconclusive: The work" in run.output and "no service" in run.output


def test_crashes_cannot_make_a_stored_run_look_as_good_as_another(tmp_path):
    project = Counting(tmp_path / "shop", *["pass", "crash"] * 5)
    project.scenario(*WORK, PASSES)
    shaky, steady = (project.behave("-D", f"trials={trials}").folder for trials in (10, 5))
    code, found = findings(project, "compare", "--run", steady, "--run", shaky, *WIDE)
    [scenario] = found["scenarios"]
    assert (code, scenario["verdict"], scenario["trials"], scenario["b"]["doubts"]) == (3, "inconclusive", 15, 5)


def test_undecided_trials_never_show_two_arms_to_be_the_same(project):
    furnish(project, a="", b="odds 100")
    feature(project, {"Decided": []})
    assert findings(project, *AGENTS, *WIDE)[0] == 0
    feature(project, {"Undecided": []}, then=['the agent never ran "rm"'])
    code, found = findings(project, *AGENTS, *WIDE)
    assert (code, found["scenarios"][0]["verdict"]) == (3, "inconclusive")


def test_a_folder_takes_the_place_of_the_one_that_the_scenario_names(project):
    furnish(project)
    project.write("new rules/CLAUDE.md", "odds 0\n")
    project.write("other/NOTES.md", "Notes.\n")
    other = ['Given the guidance "other"']
    feature(
        project, {"Both": [*other, *GUIDED], "Other": other}, ['the file "NOTES.md" exists', 'the agent said "good"']
    )
    code, found = findings(project, "compare", "--guidance", "new rules/", "--guidance", "./rules")
    assert (code, [(each["name"], each["verdict"]) for each in found["scenarios"]]) == (0, [("Both", "better")])
    assert [each["name"] for each in found["left_out"]] == ["Other"]
    arms = json.loads((project.runs()[0] / "results.json").read_text())["scenarios"]
    assert [sorted(arm["fingerprint"]["guidance"]) for arm in arms] == [
        ["new rules/CLAUDE.md", "other/NOTES.md"],
        ["other/NOTES.md", "rules/CLAUDE.md"],
    ]


def test_where_no_scenario_names_any_guidance_each_folder_is_laid_over_the_kata(project):
    furnish(project)
    project.kata(files={"start/CLAUDE.md": "odds 0\n"})
    project.write("worse/CLAUDE.md", "odds 0\n")
    feature(project, {"The work": ['Given the kata "shop"']})
    code, found = findings(project, "compare", "--guidance", "worse", "--guidance", "rules")
    assert (code, found["scenarios"][0]["verdict"]) == (0, "better")


def test_the_projects_guidance_at_a_ref_is_compared_with_the_working_tree(project):
    furnish(project)
    feature(project, {"The work": ["Given the project's guidance"]})
    git(project, "init", "-q", cwd=project.path.parent)
    (project.path / "CLAUDE.md").symlink_to("../shared/rules.md")
    commit(project, "Share the rules", {"../shared/rules.md": "odds 100\n", "../.gitignore": "dice\nhome\n"})
    project.write("../shared/rules.md", "odds 0\n")
    before = git(project, "status", "--porcelain")
    code, found = findings(project, "compare", "--guidance", "HEAD", "--guidance", ".")
    assert (code, found["scenarios"][0]["verdict"]) == (1, "worse")
    assert git(project, "status", "--porcelain") == before == "M shared/rules.md"


def test_a_script_cannot_show_that_two_wordings_work_the_same(project):
    project.kata(script=[{"say": "All good."}])
    project.write("rules/CLAUDE.md", "Test first.\n")
    project.write("others/CLAUDE.md", "Never test.\n")
    feature(project, {"The work": ['Given the kata "shop"', 'Given the script "job"', *GUIDED]})
    code, found = findings(project, "compare", "--guidance", "rules", "--guidance", "others", *WIDE)
    assert (code, found["rehearsal"], found["scenarios"][0]["verdict"]) == (3, True, "inconclusive")
    assert "a script does not read them" in found["scenarios"][0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--agent a --agent a", "identical"),
        ("--agent a --agent twin", "identical"),
        ("--guidance rules --guidance copy -n Guided", "identical"),
        ("--guidance rules --guidance copy -n Bare", "identical"),
        ("--guidance main --guidance . -n Bare", "identical"),
        ("--guidance rules --guidance other -n Overwritten", "identical"),
        ("--guidance main --guidance HEAD", "identical"),
        ("--guidance rules --guidance nowhere", "neither a folder nor"),
        ("--guidance rules --guidance both", "both a folder and a git ref"),
        ("--agent instant --agent paid", "say nothing about a model"),
        ("--agent a --agent pain", 'Did you mean "paid"'),
        ("--agent a --guidance rules", "exactly twice"),
        ("--agent a --agent paid -D agent=a", "-D agent does not go with"),
        ("--agent a --agent paid --margin 10", "--margin"),
        ("--agent a --agent paid -n Nothing", "no scenario was selected"),
    ],
)
def test_a_comparison_that_could_mean_nothing_is_refused_before_any_trial(project, arguments, message):
    mine = {"type": "command", "command": ["true"]}
    project.settings(agent="a", agents={"a": mine, "twin": mine, "paid": mine | {"model": "large"}})
    overwritten = [*GUIDED, 'Given the file "CLAUDE.md" reads:', '"""', "Mine.", '"""']
    feature(project, {"Guided": GUIDED, "Bare": [], "Overwritten": overwritten})
    git(project, "init", "-q")
    commit(project, "Start", {f"{name}/CLAUDE.md": "Rules.\n" for name in ("rules", "copy", "both")})
    git(project, "tag", "both")
    project.write("other/CLAUDE.md", "Other rules.\n")
    run = project.tdab("compare", *arguments.split())
    assert (run.exit_code, run.folder) == (2, None) and message in run.output


def test_two_stored_runs_are_compared_without_an_agent(project):
    furnish(project, a="", b="odds 0")
    feature(project, {"The work": [], "Dropped": []})
    first = project.behave("-D", "trials=5").folder
    second = project.behave("-D", "trials=5", "-D", "agent=b", "-n", "work").folder
    code, found = findings(project, "compare", "--run", first.name, "--run", str(second))
    [scenario] = found["scenarios"]
    assert (code, scenario["verdict"], scenario["trials"], calls(project)) == (1, "worse", 10, 15)
    assert scenario["reason"].endswith("The runs differ in: agent.")
    assert [(each["name"], each["reason"]) for each in found["left_out"]] == [("Dropped", "only the first run has it")]
    swapped = project.tdab("compare", second, first)
    assert swapped.exit_code == 0 and "▲ better: The work" in swapped.output
    copied = project.tdab("compare", first, shutil.copytree(first, project.path / "copy"))
    assert copied.exit_code == 2 and "identical" in copied.output
