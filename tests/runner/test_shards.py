"""`-D shard` and `tdab merge`."""

import json
import shutil

import pytest
from counting import PASSES, WORK, Counting
from projects import Project
from scale_suite import ARGUMENTS, TOKEN, verdicts, write_suite

from tdab_behave.errors import Refusal
from tdab_behave.records.folder import RunFolder
from tdab_behave.runner.programmes.merging import merge
from tdab_behave.runner.programmes.shards import Shard

STEPS = ('Given the kata "shop"', 'And the guidance "rules"', 'When the agent is given the task "job"')


def test_merged_shards_from_separate_checkouts_give_the_verdicts_of_a_local_run(tmp_path):
    jobs = [Project(tmp_path / name / "shop") for name in ("one", "two", "three")]
    for job in jobs:
        write_suite(job)
    shards = [job.behave(*ARGUMENTS, "-D", f"shard={at}/3", env=TOKEN) for at, job in enumerate(jobs, 1)]
    local = jobs[0].behave(*ARGUMENTS, env=TOKEN)
    assert sum(len(each.scenarios) for each in shards) == len(local.scenarios) > max(len(s.scenarios) for s in shards)

    downloads = [shutil.copytree(each.folder, tmp_path / "downloads" / str(at)) for at, each in enumerate(shards)]
    merged = jobs[0].tdab("merge", *reversed(downloads))
    shutil.rmtree(tmp_path / "downloads")
    assert (merged.exit_code, verdicts(merged)) == (1, verdicts(local)), merged.output
    assert merged.results["features"] == local.results["features"]
    assert "A repository at a ref" in (merged.folder / "report/index.html").read_text()
    folder = RunFolder.open(merged.folder)
    acted = [trial for scenario in folder.read().scenarios for trial in scenario.trials if trial.steps]
    assert acted and all(map(folder.holds, acted))


def test_shards_share_the_caps_by_their_trials_and_keep_their_shares_when_resumed(tmp_path):
    project = Counting(tmp_path / "shop", max_trials=4)
    project.feature({f"Work {number}": [*WORK, PASSES] for number in range(4)}, "@trials=2")
    shards = [project.behave("-D", f"shard={number}/2") for number in (1, 2)]
    assert [len(each.scenarios) for each in shards] in ([1, 3], [3, 1], [2, 2])
    assert ([each.exit_code for each in shards], project.starts) == ([3, 3], 4)
    assert "of the run's caps" in shards[0].output
    assert (project.tdab("resume", shards[0].folder, "-D", "max_trials=7").exit_code, project.starts < 8) == (3, True)
    assert [project.tdab("resume", each.folder, "-D", "max_trials=8").exit_code for each in shards] == [0, 0]


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    """One scenario in two shards: the project, the shard that has it, and the one that has none."""
    project = Project(tmp_path_factory.mktemp("split") / "shop")
    project.kata()
    project.write("rules/CLAUDE.md", "Be brief.\n")
    project.scenario(*STEPS, "Then the agent changed nothing")
    runs = [project.behave("-D", f"shard={number}/2") for number in (1, 2)]
    return project, *sorted(runs, key=lambda run: not run.scenarios)


def test_a_shard_with_no_scenario_passes_but_a_filter_that_selects_none_does_not(split, tmp_path):
    project, full, empty = split
    assert (full.exit_code, empty.exit_code, empty.scenarios) == (0, 0, {}), empty.output
    assert "0 of 1 scenarios" in empty.output
    merged = project.tdab("merge", full.folder, empty.folder, "--out", "all", cwd=tmp_path)
    assert merged.exit_code == 0, merged.output
    assert (tmp_path / "all/report/index.html").is_file()
    assert project.behave("-D", "shard=1/2", "--tags", "@nothing").exit_code == 2
    missing = project.tdab("merge", full.folder)
    assert (missing.exit_code, missing.folder) == (2, None)
    assert f"1 of the 2 shards is missing: {empty.results['shard']}" in missing.output


def refusal_of(project, *folders):
    before = project.runs()
    with pytest.raises(Refusal) as refusal:
        merge([RunFolder.open(folder) for folder in folders], project.path, None)
    assert project.runs() == before
    return str(refusal.value)


def altered(run, folder, **keys):
    shutil.copytree(run.folder, folder)
    (folder / "results.json").write_text(json.dumps(run.results | keys))
    return folder


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"finished": False, "stopped": "the run was interrupted"}, "is not finished: the run was interrupted"),
        ({"shard": None}, "is no shard"),
        ({"shard": "1/3"}, "not of the same split"),
        ({"framework": "0.0.1"}, "0.0.1"),
        ({"scenarios": []}, "does not hold the scenarios that fall to it"),
    ],
)
def test_a_shard_that_does_not_fit_is_refused(split, tmp_path, keys, said):
    project, full, empty = split
    assert said in refusal_of(project, empty.folder, altered(full, tmp_path / "odd", **keys))


def test_a_repeated_shard_is_refused(split):
    project, full, empty = split
    assert "given twice" in refusal_of(project, full.folder, empty.folder, full.folder)


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        ("rules/CLAUDE.md", "brief", "long", "it had other guidance"),
        ("tdab.yaml", "agent: instant", "agent: instant\ntrials: 2", "another number of trials"),
        ("tdab.yaml", "type: scripted", "type: scripted\n    env: {A: b}", "it had another agent"),
        ("features/work.feature", "The work", "Other work", "another suite or selection"),
    ],
)
def test_a_foreign_shard_is_refused_even_if_it_ran_nothing(split, tmp_path, path, old, new, said):
    project, full, empty = split
    other = Project(tmp_path / "shop")
    shutil.copytree(project.path, other.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".tdab"))
    other.write(path, (other.path / path).read_text().replace(old, new))
    foreign = other.behave("-D", f"shard={empty.results['shard']}")
    assert said in refusal_of(project, full.folder, foreign.folder)


def test_a_hook_that_failed_in_one_shard_fails_the_merge(project):
    project.kata()
    project.write("rules/CLAUDE.md", "Be brief.\n")
    project.scenario(*STEPS, "Then the agent changed nothing")
    project.write("environment.py", "def after_all(context):\n    raise OSError('left running')\n")
    shard = project.behave("-D", "shard=1/1")
    merged = project.tdab("merge", shard.folder)
    assert (shard.exit_code, merged.exit_code, merged.scenario["verdict"]) == (3, 3, "passed")


def test_every_scenario_falls_to_exactly_one_shard_and_the_shares_are_about_even():
    ids = [f"scenario-{number}" for number in range(800)]
    shares = [list(filter(Shard(number, 8).takes, ids)) for number in range(1, 9)]
    assert sorted(id for share in shares for id in share) == sorted(ids)
    assert all(70 <= len(share) <= 130 for share in shares)


@pytest.mark.parametrize("text", ["0/8", "9/8", "1/0", "2", "two/8", "-1/8", "1/100000"])
def test_a_shard_that_cannot_be_is_refused(text):
    with pytest.raises(Refusal, match="shard: "):
        Shard.read(text)
