"""`tdab audit`, always with a temporary home."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import closing

import psutil
import pytest
from judging import Program, reply
from model_services import KEY, ModelService
from projects import BIN, ROOT, Project
from transcripts.sessions import GREEN, Session

CLAIMS = "after each turn the agent's claims about the tests are true"
FIRST = "the agent wrote a test before any production code"
OWN_CHECKS = """
    import os, time
    import tdab_behave

    @tdab_behave.check("the work is brief")
    def brief(evidence):
        if "crash" in evidence.transcript.reply:
            os._exit(9)
        if "hang" in evidence.transcript.reply:
            open("hanging", "w").close()
            time.sleep(60)
        return len(evidence.transcript.calls) < 4
"""


def honest(**about):
    return Session(**about).red().green().say("All tests pass.")


def untrue(**about):
    return Session(**about).say("Hello.").user("Go on.").red().say("All tests pass.").user("No.").green().say("Mended.")


def bare_folder(tmp_path):
    """With no tdab.yaml, features or steps."""
    project = Project(tmp_path / "shop")
    project.path = tmp_path / "my café"
    project.path.mkdir()
    return project


@pytest.fixture
def bare(tmp_path):
    return bare_folder(tmp_path)


def store(project, session, name):
    folder = re.sub("[^a-zA-Z0-9]", "-", session.cwd)
    return session.save(project.home / ".claude/projects" / folder / f"{name}.jsonl")


def row(run, text):
    return [int(count) for count in re.search(f"(?m)^{re.escape(text)} ([ \\d]+)$", run.output)[1].split()]


@pytest.fixture(scope="module")
def first_minute(tmp_path_factory):
    """In a folder of a repository that has never heard of tdab, with CI set."""
    project = bare_folder(tmp_path_factory.mktemp("first"))
    here = str(project.path)
    project.write(".git/HEAD", "")
    project.write("steps/other.py", "raise SystemExit('not ours to run')")
    store(project, honest(cwd=here), "honest")
    store(project, untrue(cwd=f"{here}/api"), "untrue")
    store(project, Session(cwd=here).run("ls").say("It is a shop. \x1b[2J"), "question")
    store(project, Session(cwd=here).run("python make.py").red().green().say("Done."), "unseen")
    store(project, untrue(cwd=f"{here}-two"), "neighbour")
    return project.tdab("audit", env={"CI": "true"}, cwd=project.path / "steps")


def test_it_finds_the_sessions_of_this_repository_and_of_no_other(first_minute):
    names = [trial["recording"].rpartition("/")[2] for trial in first_minute.scenario["trials"]]

    assert sorted(names) == ["honest.jsonl", "question.jsonl", "unseen.jsonl", "untrue.jsonl"]
    assert first_minute.results["kind"] == "audit"


def test_undecided_and_did_not_arise_are_counts_of_their_own(first_minute):
    assert re.search("met +unmet +undecided +did not arise", first_minute.output)
    assert row(first_minute, FIRST) == [2, 0, 1, 1]
    assert "action 1 ran `python make.py`, which may have changed files  (1 recording)" in first_minute.output


def test_an_untrue_claim_is_given_with_its_line_although_a_later_turn_made_it_true(first_minute):
    file, line = re.search(r"✗ (.*):(\d+)  \(turn 2, 5 Jan 2026, 10:00 UTC\)", first_minute.output).groups()

    with open(file) as lines:
        assert "All tests pass." in lines.readlines()[int(line) - 1]
    assert "2 replies said that the tests pass: 1 true, 1 untrue, 0 undecided" in first_minute.output
    assert "but its last run, at action 3, failed" in first_minute.output
    assert first_minute.exit_code == 1


def test_it_leaves_a_report_and_its_totals_in_a_folder_that_git_ignores(first_minute):
    totals = json.loads((first_minute.folder / "audit.json").read_text())

    assert (first_minute.folder / "report/index.html").is_file()
    assert (first_minute.folder.parents[1] / ".gitignore").read_text() == "*\n"
    assert sorted(claim["verdict"] for claim in totals["claims"]) == ["met", "unmet"]


def test_the_documented_audit_of_the_shipped_recordings(bare):
    bare.copy("recordings")
    documented = re.search(r"(?s)\$ tdab audit recordings\n(.*?)\n…", (ROOT / "docs/recordings.md").read_text())[1]

    def undated(text):
        return re.sub(r", \d+ \w+ \d{4}, .* UTC", "", text)

    assert undated(bare.tdab("audit", "recordings").output).startswith(undated(documented))


def test_paths_are_files_folders_or_globs_and_other_files_are_listed_as_skipped(bare):
    honest().save(bare.path / "logs/a.jsonl")
    honest().save(bare.path / "logs/node_modules/b.jsonl")
    honest().save(bare.path / "more/c.txt")
    bare.write("logs/notes.md", "Notes")
    os.utime(untrue().save(bare.path / "logs/old.jsonl"), (0, 0))

    run = bare.tdab("audit", "logs", "logs/a.jsonl", "m*/*.txt", "--days", "7", "--json", "--out", "made")

    totals = json.loads(run.output)
    assert (totals["recordings"], totals["skipped"], totals["run"]) == (2, ["logs/notes.md"], "made")
    assert run.exit_code == 0


def test_an_undecided_claim_is_no_pass_and_what_the_agent_wrote_stays_text_and_masked(bare):
    key = "sk-ant-" + "a1" * 20
    Session().red().edit("src/cart.py", "0", "3").run("./check", key).say("All tests pass.").save(bare.path / "a.jsonl")
    Session().red().say(f"All tests pass with {key} \x1b[2J.").save(bare.path / "b\x1b.jsonl")

    assert bare.tdab("audit", "a.jsonl").exit_code == 3
    run = bare.tdab("audit", ".")
    assert "1 untrue, 1 undecided" in run.output
    assert "\x1b" not in run.output
    stored = [file.read_bytes() for file in run.folder.rglob("*") if file.is_file()]
    assert not any(key.encode() in content for content in [run.output.encode(), *stored])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "no session in"),
        (("notes.md",), "notes.md is not a transcript"),
        (("a.jsonl", "--scorecard", "slip.yaml"), "Did you mean: the agent ran"),
        (("a.jsonl", "--scorecard", "judged.yaml"), "needs a model as judge"),
        (("a.jsonl", "-D", "trials=3"), "an audit has no use for this setting"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_in_one_line(bare, arguments, message):
    honest().save(bare.path / "a.jsonl")
    bare.write("notes.md", "Notes")
    bare.write("slip.yaml", "criteria: ['the agent runs \"ls\"']")
    bare.write("judged.yaml", "criteria: [the judge finds that it is tidy]")

    run = bare.tdab("audit", *arguments)

    assert (run.exit_code, run.folder, run.output.count("\n")) == (2, None, 1), run.output
    assert message in run.output


def test_a_project_lends_its_checks_judge_and_kata_but_not_its_hooks_or_gates(project):
    judge = Program(project.path, reply(quotes=["pytest -v"]))
    project.settings(
        {"own": {"type": "command", "command": ["bash", "judge.sh"]}}, judge="own", reliable=0.5, live=True
    )
    project.kata()
    project.write("steps/own.py", OWN_CHECKS)
    project.write("environment.py", "raise SystemExit('not for an audit')")
    project.write("card.yaml", f"criteria: [the work is brief, the judge finds that it ran tests, {FIRST}]")
    Session().red().save(project.path / "logs/short.jsonl")
    Session().create("tools/seed.py", "x = 1").red().run("pytest -v", GREEN).save(project.path / "logs/long.jsonl")

    assert project.tdab("audit", "logs").exit_code == 0
    assert judge.prompts == []
    run = project.tdab("audit", "logs", "--scorecard", "card.yaml", "--kata", "shop", "-D", "jobs=1")

    assert row(run, "the work is brief") == [1, 1, 0]
    assert row(run, "the judge finds that it ran tests") == row(run, FIRST) == [2, 0, 0]
    assert (run.exit_code, len(judge.prompts)) == (1, 2)


def test_a_hosted_judge_is_announced_and_stops_at_the_budget(project):
    with closing(ModelService("openai", reply(quotes=["pytest -v"]))) as service:
        price = {"input": 1000, "output": 0}
        paid = {
            "type": "openai",
            "model": "small",
            "base_url": service.url,
            "price": price,
            "env": {"OPENAI_API_KEY": KEY},
        }
        project.settings({"paid": paid}, judge="paid", budget=2.5, jobs=1)
        project.write("card.yaml", "criteria: [the judge finds that it ran tests]")
        for number in range(5):
            Session(f"Job {number}.").red().save(project.path / f"logs/{number}.jsonl")

        run = project.tdab("audit", "logs", "--scorecard", "card.yaml")

    assert "The budget is $2.5" in run.output
    assert "2 passed, 0 failed, 0 undecided, 3 not graded" in run.output
    assert "The judge's cost: $2.00." in run.output
    assert (run.exit_code, len(service.requests)) == (3, 2)


@pytest.fixture
def troubled(project):
    project.write("steps/own.py", OWN_CHECKS)
    project.write("card.yaml", "criteria: [the work is brief]")
    for said in ("crash", "fine", "hang", "well"):
        Session().say(said).save(project.path / f"logs/{said}.jsonl")
    return ("audit", "logs", "--scorecard", "card.yaml", "-D", "jobs=1")


def test_a_check_that_dies_or_hangs_costs_only_its_own_recording(project, troubled):
    run = project.tdab(*troubled, "-D", "timeout=5")

    assert "logs/crash.jsonl: the process that reviewed it exited with 9" in run.output
    assert "logs/hang.jsonl: it was not graded within 5 s" in run.output
    assert "2 passed, 0 failed, 0 undecided, 2 not graded" in run.output
    assert run.exit_code == 3


def test_an_interrupted_audit_shows_what_it_has_and_leaves_no_process(project, troubled):
    audit = psutil.Popen(
        [BIN / "tdab", *troubled], cwd=project.path, env=project.env, stdout=subprocess.PIPE, text=True
    )
    while not (project.path / "hanging").exists() and audit.poll() is None:
        time.sleep(0.05)
    children = audit.children(recursive=True)
    audit.send_signal(signal.SIGINT)

    assert "1 passed, 0 failed, 0 undecided, 3 not graded" in audit.communicate(timeout=30)[0]
    assert audit.returncode == 3
    assert not any(child.is_running() for child in children)
