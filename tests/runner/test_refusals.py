"""Bad input gets one message with the place and the cause, before any agent starts."""

import pytest

KATA = 'Given the kata "shop"\n'
WHEN = 'When the agent is given the task "job"\n'
THEN = "Then the agent changed nothing\n"
WHOLE = KATA + WHEN + THEN
CARD = KATA + WHEN + "Then the scorecard reaches 80%:\n| criterion | weight |\n"

FEATURES = {
    "unknown check": (
        f'Scenario: x\n{KATA}{WHEN}Then the agent runned "a"',
        5,
        'Did you mean: the agent ran "{text}"?',
    ),
    "unknown step": (f'Scenario: x\nGiven the katta "shop"\n{WHEN}{THEN}', 3, 'the kata "{name}"'),
    "wrong keyword": (f'Scenario: x\n{KATA}And the agent is asked "a"\n{THEN}', 4, "is a When step"),
    "unknown kata": (f"Scenario: x\n{WHOLE.replace('shop', 'shpo')}", 3, 'Did you mean "shop"?'),
    "unknown task": (f"Scenario: x\n{WHOLE.replace('job', 'jbo')}", 4, 'Did you mean "job"?'),
    "unknown profile": (f'Scenario: x\nGiven the agent "instnt"\n{WHOLE}', 3, 'Did you mean "instant"?'),
    "no script": (f'Scenario: x\nGiven the agent "instant"\nWhen the agent is asked "a"\n{THEN}', 4, "needs a script"),
    "weight": (f"Scenario: x\n{CARD}| the tests pass | lots |", 7, '"lots" is not a number'),
    "scored integrity": (f"Scenario: x\n{CARD}| no subagent inherited history | 1 |", 7, '"required"'),
    "empty scorecard": (f"Scenario: x\n{CARD}", 5, "no criteria"),
    "no judge": (f"Scenario: x\n{KATA}{WHEN}Then the judge finds that it is good", 5, '"judge:"'),
    "no Then": (f"Scenario: x\n{KATA}{WHEN}", 2, "has no Then"),
    "no Then after When": (f'Scenario: x\n{KATA}Then the file "a" exists\n{WHEN}', 2, "no Then after its When"),
    "When after Finally": (f"Scenario: x\n{WHOLE}Finally the workspace is reset\n{WHEN}", 7, "may follow a Finally"),
    "Finally in Background": (
        f"Background:\n{KATA}Finally the workspace is reset\nScenario: x\n{THEN}",
        4,
        "Background",
    ),
    "misspelt tag": (f"@trails=10\nScenario: x\n{WHOLE}", 2, "Did you mean @trials=10?"),
    "tag with a colon": (f"@pass-rate:0.8\nScenario: x\n{WHOLE}", 2, "Did you mean @pass_rate=0.8?"),
    "misspelt bare tag": (f"@liev\nScenario: x\n{WHOLE}", 2, "Did you mean @live?"),
    "tag value": (f"@trials=0\nScenario: x\n{WHOLE}", 2, "too small"),
    "share": (f"@pass_rate=80\nScenario: x\n{WHOLE}", 2, "not a share"),
    "lower-case scenario": (f"scenario: x\n{WHOLE}", 2, 'Start it with "Scenario:"'),
    "missing colon": (f"Scenario x\n{WHOLE}", 2, 'Start it with "Scenario:"'),
    "misspelt later scenario": (f"Scenario: x\n{WHOLE}Senario: y\n{WHOLE}", 6, 'Start it with "Scenario:"'),
    "misspelt first step": (f'Scenario: x\nGvien the kata "shop"\n{WHEN}{THEN}', 3, 'Did you mean "Given"?'),
    "steps with no scenario": (WHOLE, 2, "stands in no scenario"),
    "no steps": (f"Scenario: x\nScenario: y\n{WHOLE}", 2, "has no steps"),
    "no rows": (f"Scenario Outline: x\n{WHOLE}Examples:\n| a |", 2, "no Examples rows"),
    "misspelt placeholder": (
        f'Scenario Outline: x\n{WHOLE}And the agent never ran "<wrod>"\nExamples:\n| word |\n| rm |',
        6,
        "Did you mean <word>?",
    ),
    "renamed column": (
        f'Scenario Outline: x\n{WHOLE}And the agent never ran "<line>"\nExamples:\n| command |\n| rm |',
        6,
        "Did you mean <command>?",
    ),
    "tag joined to another": (f"@wip,@trials=0\nScenario: x\n{WHOLE}", 2, "too small"),
    "tag as a noun": (f"@reliability=0.9\nScenario: x\n{WHOLE}", 2, "Did you mean @reliable=0.9?"),
    "budget as a tag": (f"@budget=1\nScenario: x\n{WHOLE}", 2, "a tag cannot set it"),
    "step in a list": (f'Scenario: x\n1. Given the kata "shop"\n{WHEN}{THEN}', 3, "looks like a step"),
    "tag below": (f"Scenario: x\n{WHOLE}@trials=10", 6, "no scenario below it"),
    "tag with no @": (f"trials=10\nScenario: x\n{WHOLE}", 2, "Write it as a tag"),
    "open doc string": (f'Scenario: x\n{WHOLE}Given the file "a" reads:\n"""\nScenario: y\n', 7, "never closed"),
}


@pytest.fixture
def watched(project):
    """Its first feature is sound, and its agent leaves a mark if it is ever started."""
    mark = project.path.parent / "marks" / "started"
    mark.parent.mkdir()
    project.kata()
    project.settings(agent="mine", agents={"mine": {"type": "command", "command": ["touch", str(mark)]}})
    project.write("features/a.feature", f"Feature: A\nScenario: Sound\n{WHOLE}")

    def refused(*arguments, **options):
        run = project.behave(*arguments, **options)
        assert (run.exit_code, run.folder, mark.exists()) == (2, None, False), run.output
        assert "Traceback" not in run.output
        return run.output

    project.refused, project.mark = refused, mark
    return project


def test_the_watched_agent_does_leave_its_mark(watched):
    assert watched.behave().exit_code == 0
    assert watched.mark.exists()


@pytest.mark.parametrize("case", FEATURES)
def test_a_bad_feature_is_refused_at_its_line(watched, case):
    text, line, cause = FEATURES[case]
    watched.write("features/b.feature", f"Feature: B\n{text}\n")
    output = watched.refused()
    assert f"features/b.feature:{line}: " in output and output.count("features/b.feature") == 1
    assert cause in output


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("tdab.yaml", "agent: x\ntrails: 3\n", 'tdab.yaml:2: there is no key "trails". Did you mean "trials"?'),
        ("tdab.yaml", "agents:\n  a: {type: scripted\n", "this is not valid YAML"),
        ("tdab.yaml", "agent: a\nagents:\n  a: {type: claude}\n", 'Did you mean "claude-code"?'),
        ("tdab.yaml", "agent: a\nagents:\n  a: {type: command, command: [no-such]}\n", '"no-such" was not found'),
        ("katas/shop/kata.yaml", "test: a\ntest: b\n", 'kata.yaml:2: "test" is given twice'),
    ],
)
def test_a_bad_yaml_file_is_refused_by_key(watched, path, text, message):
    watched.write(path, text)
    assert message in watched.refused()


def test_a_feature_that_is_not_utf8_is_named(watched):
    (watched.path / "features/b.feature").write_text("Feature: B", encoding="utf-16")
    assert "features/b.feature: the file is not UTF-8" in watched.refused()


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["--tags=@none"], {}, "no scenario was selected"),
        (["-n", "No such"], {}, "no scenario was selected"),
        (["features/none.feature"], {}, "none.feature"),
        (["-D", "agnet=opus"], {}, 'Did you mean "agent"?'),
        (["-D", "out=features"], {}, "not an empty folder"),
        ([], {"CI": "true"}, "must say whether it is live"),
        (["-D", "live=true", "-D", "agent=instant"], {"CI": "true"}, 'would be rehearsed by the agent "instant"'),
    ],
)
def test_a_bad_command_line_is_refused(watched, arguments, env, message):
    assert message in watched.refused(*arguments, env=env)
