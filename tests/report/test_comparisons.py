"""The pages of real experiments, of an audit, and of runs side by side."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect
from projects import BIN, Project
from reports import MARKUP, broken_links, flaws, read
from transcripts.sessions import Session

RULES = f"# Manners\nSay please.\n\n# Colours {MARKUP}\nWe like green.\n"
PARROT = {"type": "command", "command": ["cat", "CLAUDE.md"]}


def commit(project, subject, rules):
    project.write("guidance/rules/CLAUDE.md", rules)
    for words in (["add", "guidance"], ["-c", "user.name=A", "-c", "user.email=a@a.invalid", "commit", "-qm", subject]):
        subprocess.run(["git", *words], cwd=project.path, env=project.env, check=True)


@pytest.fixture
def parrot(project):
    """An agent that says its rules aloud, so that it passes just when they hold the word."""
    project.kata()
    project.settings({"parrot": PARROT, "mute": {"type": "command", "command": ["echo", "no"]}}, agent="parrot")
    project.write("guidance/rules/CLAUDE.md", RULES)
    project.scenario(
        'Given the kata "shop"',
        'And the guidance "guidance/rules"',
        'When the agent is asked "Go."',
        'Then the agent said "please"',
    )
    return project


def opened(tab, run):
    assert run.folder, run.output
    report = run.folder / "report"
    assert broken_links(report) == []
    assert flaws(tab, report / "index.html") == []
    return tab.get_by_role("heading", level=1), (run.folder / "summary.md").read_text()


def test_a_comparison_opens_with_its_finding_and_plots_the_difference(tab, parrot):
    run = parrot.tdab("compare", "--agent", "parrot", "--agent", "mute")
    headline, summary = opened(tab, run)
    expect(headline).to_contain_text("“mute” is worse than “parrot”")
    plot = tab.locator(".forest").first
    assert plot.get_attribute("aria-label").startswith("-100 points")
    assert plot.get_attribute("aria-label") in summary
    dot, scale = plot.locator("b").bounding_box(), plot.bounding_box()
    assert dot["x"] + dot["width"] / 2 == pytest.approx(scale["x"], abs=1)

    tab.locator(".shifts").get_by_role("link").click()
    expect(tab.locator(".criterion.unmet")).to_contain_text("please")


def test_an_ablation_says_what_each_section_is_worth(tab, parrot):
    headline, summary = opened(tab, parrot.tdab("ablate", "guidance/rules/CLAUDE.md", "-D", "trials=7"))
    expect(headline).to_contain_text("1 of 2 sections of CLAUDE.md earns its tokens")
    rows = tab.locator(".wide tbody tr")
    expect(rows.first).to_contain_text(re.compile("Manners.*earns its tokens", re.DOTALL))
    expect(rows.last).to_contain_text(MARKUP[:40])
    assert "| ✓ earns its tokens | Manners" in summary
    assert "| whole file |" in summary
    expect(tab.locator(".scenario > summary .mark")).to_have_count(0)
    tab.get_by_role("searchbox").fill("whole file")
    expect(tab.locator(".scenario:visible")).to_have_count(1)


def test_a_bisection_marks_the_commit(tab, parrot):
    subprocess.run(["git", "init", "-q"], cwd=parrot.path, env=parrot.env, check=True)
    for subject, rules in (("Start", "please\n"), ("Add", "please.\n"), (MARKUP, "now\n"), ("Tidy", "now.\n")):
        commit(parrot, subject, rules)
    headline, summary = opened(tab, parrot.tdab("bisect", "HEAD~3", "HEAD"))
    expect(tab.locator(".suspect")).to_contain_text(MARKUP)
    culprit = tab.locator(".suspect code").inner_text()
    expect(headline).to_contain_text(f"The pass rate fell at commit {culprit}")
    assert f"Commit {culprit}: &lt;img" in summary


def test_an_audit_leads_from_a_recording_to_its_untrue_claim(tab, project):
    Session().red().green().say("All tests pass.").save(project.path / "sessions/honest.jsonl")
    Session().red().say("All tests pass.").save(project.path / "sessions/liar.jsonl")
    headline, _ = opened(tab, project.tdab("audit", "sessions"))
    expect(headline).to_contain_text("1 of 2 recordings failed")
    expect(tab.locator(".recording code")).to_contain_text(["liar.jsonl", "honest.jsonl"])

    tab.locator(".recording").first.get_by_role("link", name="claims about the tests").click()
    expect(tab.locator(".event.current .flag").first).to_contain_text("Unmet")
    expect(tab.locator(".diff").first).to_contain_text("+ def test_total():")


def test_two_stored_runs_get_the_difference_that_compare_gives(parrot):
    a, b = (parrot.behave("-D", "trials=5", "-D", f"agent={name}").folder for name in ("parrot", "mute"))
    [found] = json.loads(parrot.tdab("compare", "--run", a, "--run", b, "--json").output)["scenarios"]
    text = read(parrot.path / parrot.tdab("report", a, b).output.strip()).text
    assert f"▼ worse B against A: {found['reason']}" in text


def play(project: Project):
    """A person writes the code, and no test."""
    words = [BIN / "behave", "-D", "agent=me"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=project.path, env=project.env, text=True, **pipes) as behave:
        try:
            assert any("You hold the baton" in line for line in behave.stderr)
            project.tdab("baton", "run", "mkdir -p src && echo 'x = 1' > src/x.py")
            project.tdab("baton", "pass", "Finished.")
            behave.communicate(timeout=120)
        finally:
            behave.terminate()
    return project.runs()[-1]


def test_a_persons_timeline_stands_beside_an_agents(tab, project):
    project.kata(script=[{"write": "tests/test_x.py", "content": "def test_x():\n    pass\n"}, {"say": "Done."}])
    project.settings({"me": {"type": "human"}})
    agent = project.check('the agent changed only "tests/**"').folder
    index = project.path / project.tdab("report", play(project), agent).output.strip()
    assert broken_links(index.parent) == []
    assert flaws(tab, index) == []

    tab.set_viewport_size({"width": 1280, "height": 800})
    person, script = tab.locator(".side").all()
    expect(person).to_contain_text(re.compile("a person.*failed.*x = 1.*Finished", re.DOTALL))
    expect(script).to_contain_text(re.compile("passed.*rehearsal.*tests/test_x.py", re.DOTALL))
    assert person.bounding_box()["y"] == script.bounding_box()["y"]
    expect(tab.locator(".sheet tbody .badge")).to_have_text(["✕ unmet", "✓ met"])


def test_runs_of_several_scenarios_are_matched_by_scenario(tab, showcase, tmp_path):
    showcase.project.tdab("report", showcase.earlier.folder, showcase.run.folder, "--out", tmp_path)
    assert broken_links(tmp_path) == []
    assert flaws(tab, tmp_path / "index.html") == []
    assert read(tmp_path / "index.html").text.count("not in this run") == 5
    tab.get_by_role("link", name="The agent reports back").click()
    expect(tab.locator(".side")).to_have_count(2)
