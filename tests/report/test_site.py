"""What the pages of a real run say, read as files."""

import json
import shutil

import pytest
from markdown_it import MarkdownIt
from reports import HOSTILE, MARKUP, SPELT, Document, broken_links, page_of, read

TDD = "A function is test-driven"


@pytest.fixture
def copy(showcase, tmp_path):
    """The run folder, to be changed."""
    return shutil.copytree(showcase.run.folder, tmp_path / "run", ignore=shutil.ignore_patterns("report"))


def test_the_overview_gives_failures_first_and_then_the_features_as_a_manual(showcase):
    text = read(showcase.index).text
    in_order = [
        "2 of 5 scenarios failed",
        "Rehearsal: 4 of 5 scenarios.",
        "What went wrong",
        "required · unmet in 1 of 2 trials wrote src/conversion.py at action 1",
        "The agent crashed in 1 of 1 trial · counted as not passed",
        "no licence",
        "Missed, in scenarios that passed",
        'the agent said "Thanks" weight 1 · unmet in 1 of 1 trial',
        "A failing test comes before any code.",
        "Rule New behaviour starts with a testEven a small one.",
        "It is tagged @live",
    ]
    places = [text.index(each) for each in in_order]
    assert places == sorted(places)


def test_pages_summary_and_terminal_give_the_same_interval(showcase):
    texts = [read(showcase.index).text, read(page_of(showcase.run, TDD)).text, showcase.run.output]
    for text in [*texts, (showcase.run.folder / "summary.md").read_text()]:
        assert "1% to 99%" in text


def test_every_link_leads_somewhere_in_the_report(showcase):
    assert broken_links(showcase.index.parent) == []


def test_a_rehearsal_is_marked_on_each_of_its_pages_and_on_no_other(showcase):
    for name in ("index.html", "trial-1.html"):
        assert "Rehearsal. A script stood in" in read(page_of(showcase.run, TDD, name)).text
        assert "Rehearsal" not in read(page_of(showcase.run, "The program is broken", name)).text


def test_the_trend_marks_where_the_guidance_changed_and_holds_no_later_run(showcase, tmp_path):
    text = read(page_of(showcase.run, "The agent reports back")).text
    assert "the guidance changed from manners" in text
    assert "the model changed" not in text

    assert showcase.project.tdab("report", showcase.earlier.folder.name, "--out", tmp_path).exit_code == 0
    assert all("trend" not in read(page).ids for page in tmp_path.rglob("index.html"))


def test_a_trial_shows_its_hooks_its_task_and_its_relay(showcase):
    text = read(page_of(showcase.run, "A hook sends the agent back", "trial-1.html")).text
    assert "Hook Stopblocked, exit 2 The agent was toldThe tests fail." in text
    assert "That file readsA discount is taken off as cents" in text
    for step in showcase.run.scenarios["A hook sends the agent back"]["trials"][0]["steps"]:
        assert f"{step['role']} pid {step['pid']}" in text


def test_markup_and_escapes_stay_text_in_every_page(showcase):
    for page in showcase.index.parent.rglob("*.html"):
        document = read(page)
        assert document.tags.count("script") == 1
        assert "img" not in document.tags
        assert not {"\x1b", "\u202e"} & set(page.read_text())
    trial = read(page_of(showcase.run, HOSTILE, "trial-1.html")).text
    for source in ("Prompt" + "prompt", "+ file", "saysreply", "the judge says:"):
        assert f"{source} {SPELT}" in trial
    assert '<i>"note".txt created' in trial
    assert "Unmet: the agent changed nothing" in trial
    assert "What it was asked" in trial
    assert f"rules {SPELT}" in read(page_of(showcase.run, HOSTILE)).text


def test_markup_and_escapes_stay_text_in_the_summary(showcase):
    summary = (showcase.run.folder / "summary.md").read_text()
    document = Document(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(summary))
    assert not {"script", "img", "a", "code", "em"} & set(document.tags)
    assert document.tags.count("td") == 6 * 5
    assert f"the judge says: {SPELT}" in document.text.replace("\u2060", "")
    assert not any(live in document.text for live in ("@d", "#1", "http://"))
    assert MARKUP not in summary


def test_a_copied_run_gives_the_same_pages_outside_any_project(showcase, copy):
    done = showcase.project.tdab("report", copy, cwd=copy.parent)
    assert (done.exit_code, done.output) == (0, "run/report/index.html\n")
    trial = page_of(showcase.run, TDD, "trial-2.html")
    assert (copy / trial.relative_to(showcase.run.folder)).read_text() == trial.read_text()


@pytest.mark.parametrize(("lost", "note"), [("trials", "no readable evidence"), ("objects", "no readable snapshots")])
def test_verdicts_are_shown_although_evidence_is_lost(showcase, copy, lost, note):
    shutil.rmtree(copy / lost)
    assert showcase.project.tdab("report", copy).exit_code == 0
    text = read(copy / page_of(showcase.run, TDD, "trial-2.html").relative_to(showcase.run.folder)).text
    assert note in text
    assert "wrote src/conversion.py at action 1" in text


def test_a_record_from_elsewhere_neither_writes_nor_reads_outside_its_folder(showcase, copy):
    (copy.parent / "private").write_text("not for the report")
    record = json.loads((copy / "results.json").read_text())
    for scenario in record["scenarios"]:
        scenario["id"] = "../../../escaped"
        scenario["fingerprint"]["guidance"] = {"CLAUDE.md": "../../private"}
    (copy / "results.json").write_text(json.dumps(record))

    assert showcase.project.tdab("report", copy).exit_code == 0
    assert sorted(each.name for each in copy.parent.iterdir()) == ["private", "run"]
    assert len(list(copy.glob("report/scenarios/*"))) == len(record["scenarios"])
    assert not any("not for the report" in page.read_text() for page in copy.rglob("*.html"))


def test_tdab_report_takes_the_latest_run_and_overwrites_only_a_report(showcase, tmp_path):
    shutil.copytree(showcase.earlier.folder / "report", tmp_path / "site")
    assert showcase.project.tdab("report", "--out", tmp_path / "site").exit_code == 0
    assert "2 of 5 scenarios failed" in read(tmp_path / "site" / "index.html").text

    (tmp_path / "index.html").write_text("mine")
    refused = showcase.project.tdab("report", "--out", tmp_path)
    assert (refused.exit_code, (tmp_path / "index.html").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((), "there is no run here"), (("nowhere",), "nowhere is not a run folder"), (("a",) * 7, "at most 6 runs")],
)
def test_tdab_report_refuses_what_is_no_run(project, arguments, cause):
    done = project.tdab("report", *arguments)
    assert (done.exit_code, len(done.output.splitlines())) == (2, 1)
    assert cause in done.output
