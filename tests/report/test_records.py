"""Figures, headlines and caps, on records that would be slow to come by in a run."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reports import Document, broken_links, read

from tdab_behave.evidence.dossier import Dossier, Performance
from tdab_behave.evidence.timeline import Cause, Moment, Timeline
from tdab_behave.records.findings import CommitFinding
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.redaction import Redactor
from tdab_behave.records.results import AgentRecord, CriterionRecord, RunRecord, ScenarioRecord, TrialRecord
from tdab_behave.report import diffs, markdown, terminal, wording
from tdab_behave.report.contrast import commit_rows
from tdab_behave.report.outline import Outline
from tdab_behave.report.plain import plain
from tdab_behave.report.site import write_report
from tdab_behave.report.standing import standing
from tdab_behave.scoring.ablation import Worth
from tdab_behave.scoring.bisection import Search
from tdab_behave.scoring.differences import Change
from tdab_behave.scoring.gates import Gate
from tdab_behave.scoring.verdicts import Outcome, ScenarioVerdict, TrialVerdict
from tdab_behave.transcripts.events import Call, Status, Tool, Usage
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.store import Files

quick = settings(max_examples=150)


def criterion(verdict, text="it is tidy", weight="required", **fields):
    fields = {"decided_by": "code", "evidence": (f"it was {verdict}",)} | fields
    return CriterionRecord(text=text, weight=weight, verdict=Outcome(verdict), **fields)


def trial(number, verdict, *criteria, **fields):
    return TrialRecord(number=number, verdict=TrialVerdict(verdict), criteria=list(criteria), **fields)


def scenario(verdict, *trials, **fields):
    fields = {"id": "s", "feature": "F", "name": "S", "gate": Gate(trials=len(trials) or 1)} | fields
    return ScenarioRecord(verdict=ScenarioVerdict(verdict), trials=list(trials), **fields)


def run_of(*scenarios, **fields):
    return RunRecord(id="r", scenarios=list(scenarios), **{"finished": True} | fields)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "objects").mkdir()
    return RunFolder(tmp_path)


def test_a_fault_stays_out_of_a_criterions_rate_and_a_sentence_stated_twice_is_two_criteria():
    found = standing(
        scenario(
            "failed",
            trial(1, "error", criterion("unmet"), criterion("unmet"), fault=True),
            trial(2, "error", criterion("met"), criterion("undecided")),
            trial(3, "failed", criterion("met"), criterion("unmet")),
        )
    )
    first, second = found.criteria
    assert (first.figures.passes, first.figures.trials, first.misses) == (2, 2, [])
    assert [each.number for each, _ in second.misses] == [2, 3]
    assert second.example[0].number == 3


def step(text, role, status):
    return Performance(text, role, pid=1, launched=0.0, started=0.0, ended=1.0, status=status)


def texts_of(folder, run):
    """The overview, the Markdown summary and the terminal's."""
    index = write_report(folder, run, None)
    return read(index).text, (folder.path / "summary.md").read_text(), terminal.summary(run, None, colour=False)


def test_a_crash_is_said_to_count_and_a_fault_to_stay_out(folder):
    broke = {"agent": AgentRecord("command"), "steps": [step("it is asked", "actor", "broke")]}
    trials = [
        trial(1, "failed", criterion("unmet", weight=1), steps=[step("the scorecard reaches 60%:", "critic", "unmet")]),
        trial(2, "error", fault=True, reason="exited with 1", **broke),
        trial(3, "error", fault=True, reason="no database"),
    ]
    retried = trial(2, "error", fault=True, reason="exited with 1", abandoned="retried", **broke)
    for text in texts_of(folder, run_of(scenario("failed", *trials, abandoned=[retried]))):
        said = (
            "unmet in 1 of 1 trial that reached it",
            "counted as not passed",
            "exited with 1",
            "left out",
            "no data",
        )
        places = [text.index(each) for each in said]
        assert places == sorted(places)
    for page, words in {
        "index": "0 of 2 trials passed, 1 undecided, 1 more lost to faults",
        "trial-1": "its score is too low for “the scorecard reaches 60%”",
        "trial-2": "The agent crashed (counted as not passed): exited with 1",
        "trial-3": "the set-up (left out of the pass rate): no database",
        "abandoned-1": "The agent crashed: exited with 1",
    }.items():
        assert words in read(folder.path / f"report/scenarios/s/{page}.html").text


def test_scenarios_that_a_stop_left_untried_are_counted_and_do_not_bury_a_failure(folder):
    untried = scenario("inconclusive", name="Later", reason="No trial ended before it was stopped: the budget.")
    run = run_of(scenario("failed", trial(1, "failed", criterion("unmet"))), untried, untried, stopped="the budget")
    for text in texts_of(folder, run):
        assert "the budget. 2 scenarios have no finished trial." in text
        assert "Later" not in text.partition("Features")[0].partition("<details>")[0]


def test_a_repeated_cause_names_the_scenario_that_gives_it():
    causes = {"One": "no key", "Two": "no disk", "Three": "no key"}
    run = run_of(*(scenario("error", trial(1, "error", reason=cause), name=name) for name, cause in causes.items()))
    assert 'trial 1: the same cause as in "One", above' in terminal.summary(run, None, colour=False)


def test_the_criterion_that_cost_the_pass_comes_before_one_that_is_missed_more_often():
    style = criterion("unmet", "style", 1)
    trials = [trial(1, "passed", style, criterion("met")), trial(2, "failed", style, criterion("unmet"))]
    [listing] = Outline(run_of(scenario("failed", *trials))).listings
    assert [each.text for each in listing.missed] == ["it is tidy", "style"]


def test_cost_has_abandoned_attempts_but_not_carried_trials_and_unknown_is_not_zero():
    def costing(dollars):
        return trial(1, "passed", usage=Usage(cost=dollars))

    paid = scenario("passed", costing(1.0), abandoned=[costing(0.5)])
    assert Outline(run_of(paid, scenario("passed", costing(9.0), carried_from="q"))).spent.cost == "$1.50"
    assert Outline(run_of(paid, scenario("passed", costing(None)))).spent.cost == "at least $1.50"
    assert Outline(run_of(scenario("passed", costing(None)))).spent.cost == "unknown"


@pytest.mark.parametrize(
    ("verdicts", "fields", "verdict", "headline"),
    [
        ("passed passed", {}, "passed", "All 2 scenarios passed"),
        ("passed passed skipped", {}, "passed", "2 scenarios passed"),
        ("passed error failed", {}, "failed", "1 of 3 scenarios failed"),
        ("passed inconclusive", {}, "inconclusive", "1 of 2 scenarios is inconclusive"),
        ("skipped", {}, "skipped", "No scenario ran"),
        ("passed", {"troubled": True}, "error", "1 scenario passed, but a hook failed"),
        ("", {}, "skipped", "No scenario ran"),
        ("passed", {"finished": False}, "inconclusive", "Unfinished. So far: 1 scenario passed"),
        ("passed", {"stopped": "the budget"}, "inconclusive", "Unfinished. So far: 1 scenario passed"),
    ],
)
def test_the_headline_claims_no_more_than_happened(folder, verdicts, fields, verdict, headline):
    index = write_report(folder, run_of(*map(scenario, verdicts.split()), **fields), None)
    assert wording.MARKS[verdict] + headline in read(index).text
    assert (folder.path / "summary.md").read_text().startswith(f"## {wording.MARKS[verdict]} {headline}\n")


def test_every_verdict_and_finding_has_a_sign_and_a_colour():
    assert {*Outcome, *ScenarioVerdict, *TrialVerdict, *Change, *Worth, *Search} <= wording.MARKS.keys()
    assert {*Change, *Worth, *Search} <= wording.TONES.keys()


def test_commits_that_were_not_tried_share_a_row():
    commits = [CommitFinding(hash=str(n), subject="", arm="a" if n == 3 else None, suspect=n == 4) for n in range(8)]
    assert ["".join(each.hash for each in row) for row in commit_rows(commits)] == ["0", "12", "3", "4", "56", "7"]


def test_a_grid_of_many_trials_keeps_the_failure_and_links_to_them_all(folder):
    trials = [trial(number, "passed", criterion("met")) for number in range(1, 100)]
    trials.append(trial(100, "failed", criterion("unmet")))
    retried = trial(5, "error", abandoned="retried", fault=True, reason="overloaded")
    report = write_report(folder, run_of(scenario("failed", *trials, abandoned=[retried])), None).parent
    page = read(report / "scenarios/s/index.html")
    assert "The grid has 40 of 100 trials" in page.text
    assert {"trial-100.html#c1", "trial-99.html", "abandoned-1.html"} <= set(page.links)
    assert "This attempt does not count" in read(report / "scenarios/s/abandoned-1.html").text
    assert broken_links(report) == []


def test_a_vast_trial_is_cut_down_keeps_what_is_cited_and_says_so(folder):
    calls = [Call(id=str(n), name="Bash", tool=Tool.SHELL, command=f"job {n};", status=Status.OK) for n in range(3000)]
    calls[0].result = f"head{'x' * 1_000_000}tail"
    texts = {"a.bin": "\0", "a.big": "x" * 600_000, "a.long": "line\n" * 1000} | {f"f{n}": "x" for n in range(50)}
    moment = Moment(Cause.AFTER, 1, "0", Files({}, folder.store).with_texts(texts).tree)
    dossier = Dossier(Transcript(events=calls).numbered(), Timeline(folder.store.put_tree({}), [moment]))
    record = trial(1, "failed", criterion("unmet", at=(1500,)), criterion("unmet", evidence=("at action 2001",)))
    folder.write_trial("s", record, {"evidence.json": msgspec.json.encode(dossier)}, Redactor())

    page = write_report(folder, run_of(scenario("failed", record)), None).parent / "scenarios/s/trial-1.html"
    assert page.stat().st_size < 400_000
    text = read(page).text
    for kept in ("job 1500;", "job 2000;", "job 2999;", "headx", "xtail"):
        assert kept in text
    for said in ("1,300 events left out", "994,008 characters", "binary", "too large", "800 more", "33 more files"):
        assert said in text


def test_the_summary_of_a_vast_run_fits_a_comment():
    failed = trial(1, "failed", criterion("unmet", "<" * 5000))
    summary = markdown.summary_of(Outline(run_of(*[scenario("failed", failed, name="é" * 5000)] * 300)))
    assert len(summary.encode()) < 65_536
    assert "more problems are in the full report" in summary
    assert summary.endswith("more scenarios are in the full report.\n\n</details>\n")


@quick
@given(st.lists(st.sampled_from([*"<>&\\`*_[]()!|~$#@:;a1 \n\x1b", "&lt;", "www.", "http://"])).map("".join))
def test_any_text_reads_the_same_in_markdown(raw):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(f"|a|\n|-|\n|x {markdown.text(raw)} x|")
    document = Document(html)
    assert document.tags == ["table", "thead", "tr", "th", "tbody", "tr", "td"]
    assert document.text.replace("\u2060", "") == " ".join(f"a x {plain(raw)} x".split())


@quick
@given(*[st.lists(st.sampled_from("abc"), max_size=25)] * 2)
def test_a_diff_turns_the_old_file_into_the_new(old, new):
    lines = diffs.between("f", "changed", *("".join(f"{each}\n" for each in file) for file in (old, new))).lines
    removed = {line.number for line in lines if line.sign == "-"}
    patched = [text for number, text in enumerate(old, 1) if number not in removed]
    for line in (line for line in lines if line.sign == "+"):
        patched.insert(line.number - 1, line.text)
    assert patched == new


def test_a_large_file_is_lined_up():
    old = [f"line {number}\n" for number in range(20_000)]
    ends = diffs.between("f", "changed", "".join(old), "".join(["top\n", *old, "end\n"]))
    assert (ends.added, ends.removed, ends.note) == (2, 0, "")
    shuffled = diffs.between("f", "changed", "".join(old), "".join([*old[::2], "new\n", *old[1::2]]))
    assert (shuffled.added, shuffled.removed) == (10_000, 9_999)


def test_what_would_steer_a_terminal_is_spelt_out():
    assert plain("a\x1b[2J\r\x9b\u202e\udc80\tb\r\né 日本 👩‍💻") == "a\\x1b[2J\\x0d\\x9b\\u202e\\udc80\tb\né 日本 👩‍💻"
