"""`tdab bisect`, through the command, on real repositories."""

import pytest
from flaky import GUIDED, calls, commit, feature, findings, furnish, git, thirty_two_commits


def rules(text):
    return {"rules/CLAUDE.md": text}


@pytest.fixture
def repository(project):
    furnish(project)
    git(project, "init", "-q")
    git(project, "tag", "good", commit(project, "Start"))
    return project


def test_the_one_commit_of_32_is_found_in_two_sittings_and_the_repository_is_untouched(project):
    culprit = thirty_two_commits(project, seed=1, good=95, bad=20)
    project.write("rules/CLAUDE.md", "Work in progress, at odds 0.\n")

    def state():
        files = [*(project.path / ".git").rglob("*"), project.path / "rules/CLAUDE.md"]
        return {file: file.stat().st_mtime_ns for file in files}

    before = state()
    code, capped = findings(project, "bisect", "good", "HEAD", "-D", "max_trials=20")
    [hunt] = capped["scenarios"]
    assert (code, hunt["verdict"], hunt["commit"]) == (3, "inconclusive", None) and culprit in hunt["suspects"]
    code, found = findings(project, "resume", capped["run"], "-D", "max_trials=200")
    [hunt] = found["scenarios"]
    assert (code, hunt["verdict"], hunt["commit"]) == (0, "found", culprit) and hunt["confidence"] >= 0.95
    assert hunt["trials"] == found["started"] == calls(project)
    assert state() == before


def test_only_commits_that_change_the_guidance_are_tried_and_a_merge_is_one(repository):
    project = repository
    commit(project, "Code", {"src/a.py": ""})
    reworded = commit(project, "Reword", rules("Be short.\n"))
    git(project, "switch", "-qc", "side")
    commit(project, "Break it on a branch", rules("odds 0\n"))
    git(project, "switch", "-q", "main")
    commit(project, "More code", {"src/b.py": ""})
    git(project, "merge", "-q", "--no-ff", "-m", "Merge \x1b[2J side", "side")
    merge = git(project, "rev-parse", "HEAD")
    commit(project, "Nothing")
    run = project.tdab("bisect", "good", "main")
    assert run.exit_code == 0 and f"{merge[:10]} Merge \\x1b[2J side" in run.output
    [hunt] = run.results["findings"]["hunts"]
    assert [each["hash"] for each in hunt["commits"]] == [git(project, "rev-parse", "good"), reworded, merge]


def test_deleting_the_guidance_is_a_change_like_any_other(repository):
    furnish(repository, mine="needs-rule")
    git(repository, "tag", "ruled", commit(repository, "Rule", rules("Write the test first.\n")))
    git(repository, "rm", "-rq", "rules")
    deletion = commit(repository, "Tidy up")
    code, found = findings(repository, "bisect", "ruled", "HEAD")
    assert (code, found["scenarios"][0]["commit"]) == (0, deletion)


def test_a_commit_that_cannot_be_tried_is_not_cleared(repository):
    feature(repository, {"The work": [*GUIDED, 'Given "brief" has been removed from "CLAUDE.md"']})
    untestable = commit(repository, "Unusable", rules("odds 0\n"))
    last = commit(repository, "Usable again", rules("Be brief, at odds 0.\n"))
    code, found = findings(repository, "bisect", "good", "HEAD")
    [hunt] = found["scenarios"]
    assert (code, hunt["verdict"], hunt["commit"], hunt["suspects"]) == (3, "inconclusive", None, [untestable, last])
    assert "cannot be removed" in hunt["commits"][1]["untestable"]


def test_no_commit_is_blamed_unless_bad_is_worse(repository):
    commit(repository, "Reword", rules("Be short.\n"))
    code, found = findings(repository, "bisect", "good", "HEAD", "--margin", "0.6")
    [hunt] = found["scenarios"]
    assert (code, hunt["verdict"], hunt["suspects"]) == (1, "no regression", [])


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        ("HEAD good", "Give the older commit first"),
        ("good good", "the same commit"),
        ("good nowhere", 'no branch, tag or commit "nowhere"'),
        ("good HEAD", "identical"),
    ],
)
def test_a_search_that_could_find_nothing_is_refused(repository, ends, message):
    commit(repository, "Code", {"src/a.py": ""})
    run = repository.tdab("bisect", *ends.split())
    assert (run.exit_code, run.folder) == (2, None) and message in run.output
