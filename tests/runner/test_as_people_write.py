"""A file as people save or type it gives the result of the clean one."""

from functools import reduce

import pytest

CLEAN = '''Feature: Work
  When people describe a feature, a line may start like a step.
  Rule of thumb: that is no heading.
  Rules:
  - the tests pass

  Scenario Outline: It works
    Given the kata "café shop"
    And the file "my notes.txt" reads:
      """
      Keep  “this” as it is.
      """
    And my own step takes "A  b."
    When the agent is given the task "job"
    Then the scorecard reaches 50%:
      | criterion | weight |
      | the file "my notes.txt" contains "Keep  “this” as" | 1.5 |
      | the file "<name>" exists | 1 |
    And the agent's changes do not contain "List<String> <hero>"
    Finally the workspace is reset

    Examples:
      | name | other |
      | none | x |
'''


def in_steps(change):
    words = ("Given", "And", "When the", "Then", "Finally")
    return lambda text: "\n".join(
        change(line) if line.lstrip().startswith(words) else line for line in text.split("\n")
    )


def swapping(*pairs):
    return lambda text: reduce(lambda result, pair: result.replace(*pair.split("→")), pairs, text)


GERMAN = ("Feature→# language: de\nFunktionalität", "Scenario Outline→Szenariogrundriss", "Examples→Beispiele")
GERMAN += ("Given→Angenommen", "When the→Wenn the", "Then→Dann", "And →Und ")
VARIANTS = {
    "clean": str,
    "byte-order mark": swapping("Feature→\ufeffFeature"),
    "CRLF": swapping("\n→\r\n"),
    "CR": swapping("\n→\r"),
    "tabs": swapping("\n      →\n\t\t\t", "\n    →\n\t\t"),
    "curly quotes": swapping('"café shop"→“café shop”', '"""→“““', "t's→t’s", '"A  b."→“A  b.”'),
    "no-break spaces": swapping(" the →\xa0the\xa0", " own →\xa0own\xa0"),
    "doubled spaces": swapping(" the →  the  ", " own→  own", "o Out→o  Out"),
    "letter case": swapping("the kata→The Kata", "weight→WEIGHT", "my own→My Own", "Finally→finally", "Feat→feat"),
    "full stops": in_steps(lambda line: line if line.endswith(":") else line + "."),
    "no colon": in_steps(lambda line: line.rstrip(":")),
    "spaced percent": swapping("50%→50 %"),
    "empty rows": swapping("| 1 |\n→| 1 |\n|||\n|\n", "| x |\n→| x |\n|  |  |\n"),
    "markdown table": swapping("| weight |\n→| weight |\n|---|---|\n"),
    "no closing bar": swapping("| 1.5 |→| 1.5"),
    "spaced tags": swapping("Feature→@trials = 1 @pass_rate=100 %\nFeature"),
    "decimal comma": swapping("1.5→1,5"),
    "and finally": swapping("Finally→And finally"),
    "German": swapping(*GERMAN, "Finally→Und finally"),
    "German with And finally": swapping(*GERMAN, "Finally→And finally"),
}


@pytest.fixture
def shop(project):
    project.kata("café shop")
    project.write(
        "steps/own.py",
        """
        from behave import given

        @given('my own step takes "{text}"')
        def takes(context, text):
            assert text == "A  b."
        """,
    )
    return project


def outcome(scenario):
    [trial] = scenario["trials"]
    return scenario["verdict"], trial["score"], [each["verdict"] for each in trial["criteria"]], len(trial["steps"])


def test_each_variant_of_a_feature_gives_the_clean_result(shop):
    (shop.path / "features").mkdir()
    for name, change in VARIANTS.items():
        assert name == "clean" or change(CLEAN) != CLEAN
        (shop.path / f"features/{name}.feature").write_bytes(change(CLEAN).encode())
    run = shop.behave()
    assert run.exit_code == 0, run.output
    found = {each["file"]: outcome(each) for each in run.results["scenarios"]}
    assert found == {f"features/{name}.feature": ("passed", 0.6, ["met", "unmet", "met"], 7) for name in VARIANTS}


def test_yaml_files_are_read_as_they_are_written(project):
    project.kata()
    files = {
        "tdab.yaml": "agent: no\nagents:\n\tno:\n\t\ttype: scripted\n",
        "katas/shop/kata.yaml": "env: {VERSION: 2.10, DEBUG: off}\ntests: tests/**\n",
        "katas/shop/scripts/job.yaml": "- run: echo $VERSION $DEBUG > seen\n- say: no\n",
        "card.yaml": "threshold: 50 %\ncriteria:\n- criterion: The file “seen” contains “2.10 off”.\n  weight: 1,5\n",
    }
    for path, text in files.items():
        (project.path / path).write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    run = project.check('the scorecard "card.yaml" is satisfied')
    assert (run.exit_code, run.trial["reply"], run.trial["criteria"][0]["weight"]) == (0, "no", 1.5), run.output
