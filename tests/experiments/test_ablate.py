"""`tdab ablate`, through the command, and the sections that it finds in a file."""

import pytest
from flaky import GUIDED, feature, findings, furnish, six_sections

from tdab_behave.errors import Refusal
from tdab_behave.experiments.sections import sections_of


def test_the_one_section_of_six_that_matters_is_found(project):
    heading = six_sections(project, seed=1, good=100, bad=20)
    before = (project.path / "rules/CLAUDE.md").read_bytes()
    code, found = findings(project, "ablate", "--margin", "40%", "-D", "jobs=1", "rules/CLAUDE.md", "features/")
    worths = {each["heading"]: each["worth"] for each in found["sections"]}
    assert (code, worths.pop(heading), list(worths.values())) == (0, "earns its tokens", ["nothing measurable"] * 5)
    assert (project.path / "rules/CLAUDE.md").read_bytes() == before


def test_a_harmful_section_is_found_through_a_link_and_a_skill(project):
    furnish(project)
    project.write("shared/skill.md", "---\nname: tdd\n---\n## Fine\nBe brief.\n## Bad\nodds 0\n")
    (project.path / "tdd").mkdir()
    (project.path / "tdd/SKILL.md").symlink_to("../shared/skill.md")
    feature(project, {"Skilled": ['Given the skill "tdd" is delivered as "rules"'], "Unrelated": GUIDED})
    project.write("agent.sh", (project.path / "agent.sh").read_text().replace("CLAUDE.md", "*.md"), executable=True)
    run = project.tdab("ablate", "shared/skill.md", "--margin", "0.6")
    assert run.exit_code == 1 and "✗ does harm: Bad  (lines 6 to 7" in run.output
    assert "? inconclusive: Fine" in run.output and "never passed in either arm" in run.output
    assert '"Unrelated": no guidance step of it brings shared/skill.md' in run.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("unused.md", "identical"),
        ("rules/CLAUDE.md -D agent=instant", "plays a script"),
        ("rules/CLAUDE.md --section Prat", 'Did you mean "Part'),
    ],
)
def test_an_ablation_that_could_mean_nothing_is_refused(project, arguments, message):
    six_sections(project, seed=1, good=100, bad=0)
    project.kata()
    project.write("unused.md", "## One\n## Two\n")
    feature(project, {"The work": ['Given the kata "shop"', 'Given the script "job"', *GUIDED]})
    run = project.tdab("ablate", *arguments.split())
    assert (run.exit_code, run.folder) == (2, None) and message in run.output


@pytest.mark.parametrize(
    ("text", "level", "expected"),
    [
        ("# Title\n\n## A\na\n### Deep\nd\n## B\nb", None, [("A", 3, 6), ("B", 7, 8)]),
        ("# Title\n\n## A\na\n### Deep\nd\n## B\nb", 3, [("A", 3, 4), ("Deep", 5, 6), ("B", 7, 8)]),
        ("# Title\nAlways test.\n## A\n## B\n", None, [("Title", 1, 2), ("A", 3, 3), ("B", 4, 4)]),
        ("Always test.\n\nA\n===\nB\n===\n", None, [("Always test.", 1, 2), ("A", 3, 4), ("B", 5, 6)]),
        ("## A\n```sh\n## comment\n```\n> ## quoted\n## B\n", None, [("A", 1, 5), ("B", 6, 6)]),
        ("\ufeff---\r\nname: x\r\n# note\r\n---\r\n# A\r\na\r\n# A\r\n", None, [("A", 5, 6), ("A", 7, 7)]),
        ("# Rules\n- One\n  - inner\n- Two\n\nThree\n", None, [("One", 2, 3), ("Two", 4, 5), ("Three", 6, 6)]),
        ("# A\nform\x0cfeed\u2028é\n# B\n", None, [("A", 1, 2), ("B", 3, 3)]),
    ],
)
def test_a_file_is_split_as_markdown_reads_it_and_the_rest_keeps_its_bytes(tmp_path, text, level, expected):
    file = tmp_path / "CLAUDE.md"
    file.write_bytes(text.encode())
    sections = sections_of(file, level)
    assert [(each.heading, each.first, each.last) for each in sections] == expected
    lines = text.encode().splitlines(keepends=True)
    assert all(each.rest == b"".join(lines[: each.first - 1] + lines[each.last :]) for each in sections)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("settings.json", "{}", "not Markdown"), ("a.md", "\n", "has 0 sections"), ("a.md", "- x\n" * 101, "has 101")],
)
def test_a_file_without_usable_sections_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(Refusal, match=message):
        sections_of(tmp_path / name)
