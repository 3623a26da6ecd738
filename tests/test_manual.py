"""The manual's examples work, and its links lead somewhere."""

import re
import shutil

import pytest
from projects import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target


def test_the_scenarios_of_the_readme_and_the_manual_pass(project):
    for folder in ("katas/miles-to-km", "guidance/tdd"):
        project.copy(folder)
    [readme], [manual] = blocks("README.md", "gherkin"), blocks("docs/scenarios.md", "gherkin")
    project.write("features/readme.feature", f"Feature: README\n{readme}")
    own = "Given the price list is empty\nThen the agent touched at most 2 files\n"
    own += 'And the scorecard "card.yaml" is satisfied'
    project.write("features/manual.feature", manual.replace("Finally", f"{own}\nFinally"))
    project.write("steps/own.py", *blocks("docs/scenarios.md", "python"))
    project.write("card.yaml", *blocks("docs/scenarios.md", "yaml"))
    run = project.behave("-D", "trials=1")
    assert (run.exit_code, len(run.scenarios)) == (0, 2), run.output


def test_an_agent_a_reader_and_a_check_are_each_one_new_module(project, tmp_path):
    copy = tmp_path / "fork"
    shutil.copytree(ROOT / "tdab_behave", copy / "tdab_behave", symlinks=True)
    page = (ROOT / "docs/contributing.md").read_text()
    for path, code in re.findall(r"`(tdab_behave/\S+\.py)`\n\n```python\n(.*?)```", page, re.DOTALL):
        (copy / path).write_text(code)
    project.settings(agent="polly", agents={"polly": {"type": "parrot"}})
    lines = [("user", "Go."), ("shell", "make"), ("output", "ok"), ("agent", "It is all done.")]
    project.write("day.jsonl", "".join(f'{{"diary": "{kind}", "id": "1", "text": "{text}"}}\n' for kind, text in lines))
    project.write(
        "features/new.feature",
        """
        Feature: New
          Scenario: Agent
            When the agent is asked "Pieces of eight"
            Then the agent said "eight"
            And the reply has at most 3 words
          Scenario: Reader
            When the recording "day.jsonl" is reviewed
            Then the agent ran "make"
            And it is not true that the reply has at most 3 words
        """,
    )
    run = project.behave(env={"PYTHONPATH": str(copy)})
    assert (run.exit_code, len(run.scenarios)) == (0, 2), run.output
