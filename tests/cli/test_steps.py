"""`tdab steps`, and the reference that it generates."""

from projects import ROOT

from tdab_behave.runner.catalogue import built_in

OWN = '''
from behave import given, step
from tdab_behave import check

print("loading")

@given("a basket of {count:d} items")
def basket(context, count):
    """Fills the basket."""

@step("nothing happens")
def nothing(context):
    pass

@check('the "{name}" log is tidy', needs=("test",))
def tidy(evidence, name):
    """No line is \\x1b[2Jrepeated."""
'''


def test_the_reference_is_current(project):
    project.write("steps/own.py", OWN)
    stored = (ROOT / "docs" / "reference.md").read_text()
    assert project.tdab("steps", "--reference").output == stored, "Run: tdab steps --reference > docs/reference.md"


def test_every_built_in_sentence_says_what_it_means():
    assert len(built_in()) > 70
    assert [each.pattern for each in built_in() if not each.meaning or each.meaning.startswith("Needs")] == []


def test_a_projects_own_sentences_follow_ours_even_from_a_subfolder_and_beside_a_broken_feature(project):
    project.write("steps/own.py", OWN)
    project.write("features/draft.feature", "Feature: Draft\n  Scenario: One\n    Given x\n  Scenaro: Two\n")
    run = project.tdab("steps", cwd=project.path / "features")
    assert run.exit_code == 0, run.output
    ours, theirs = run.output.split("This project's own\n")
    assert '  Given the kata "{name}"\n' in ours
    assert "  Then the tests pass\n" in ours
    assert [line.strip() for line in theirs.splitlines()] == [
        "Given a basket of {count:d} items",
        "Fills the basket.",
        "* nothing happens",
        'Then the "{name}" log is tidy',
        r"No line is \x1b[2Jrepeated. Needs `test` in `kata.yaml`.",
    ]


def test_words_narrow_the_list_and_need_no_project(project):
    run = project.tdab("steps", "HOOK", "blocked", cwd=project.home)
    assert [line for line in run.output.splitlines() if "Then" in line] == ['  Then a hook blocked "{text}"']
    slip = project.tdab("steps", "hoook", cwd=project.home)
    assert (slip.exit_code, 'Did you mean "hook"?' in slip.output) == (2, True)


def test_a_project_without_features_yet_has_its_steps_listed(project):
    project.write("steps/own.py", OWN)
    (project.path / "features").mkdir()
    assert "Fills the basket." in project.tdab("steps", "basket").output


def test_steps_that_do_not_load_are_an_error_and_not_a_shorter_list(project):
    project.scenario("Then the tests pass")
    project.write("steps/own.py", "import nowhere\n")
    run = project.tdab("steps")
    assert (run.exit_code, "No module named 'nowhere'" in run.output) == (2, True)
