"""From criteria to trials, from trials to scenarios, and from scenarios to the exit code."""

import pytest

START = 'Given the kata "shop"\nWhen the agent is given the task "job"\n'
MET, UNMET, UNDECIDED = 'the file "TASK.md" exists', 'the file "none" exists', "it cannot be known"
UNKNOWN = """
    import tdab_behave

    @tdab_behave.check("it cannot be known")
    def unknown(evidence):
        return tdab_behave.undecided("no evidence")
"""


def card(threshold, *rows):
    lines = "".join(f"| {text} | {weight} |\n" for text, weight in rows)
    return f"Then the scorecard reaches {threshold}%:\n| criterion | weight |\n{lines}"


def test_scorecards_decide_trials(project):
    cases = {
        "at the threshold": (card(75, (MET, 3), (UNMET, 1)), "passed", 0.75),
        "below it": (card(76, (MET, 3), (UNMET, 1)), "failed", 0.75),
        "required unmet": (card(50, (UNMET, "required"), (MET, 1)), "failed", 1.0),
        "hangs on undecided": (card(75, (MET, 1), (UNDECIDED, 1)), "error", 0.5),
        "undecided does not matter": (card(50, (MET, 1), (UNDECIDED, 1)), "passed", 0.5),
        "out of reach": (card(75, (UNMET, 1), (UNDECIDED, 1)), "failed", 0.0),
        "unmet outweighs undecided": (f"Then {UNDECIDED}\nAnd {UNMET}\n", "failed", 1.0),
        "from a file": ('Then the scorecard "card.yaml" is satisfied\n', "passed", 0.8),
    }
    project.kata()
    project.write("steps/unknown.py", UNKNOWN)
    rows = f"  - {{criterion: '{MET}', weight: 4}}\n  - {{criterion: '{UNMET}', weight: 1}}\n"
    project.write("card.yaml", f"threshold: 80%\ncriteria:\n{rows}")
    scenarios = "".join(f"Scenario: {name}\n{START}{case[0]}" for name, case in cases.items())
    project.write("features/cards.feature", f"Feature: Cards\n{scenarios}")
    run = project.behave()
    found = {name: (each["verdict"], each["trials"][0]["score"]) for name, each in run.scenarios.items()}
    assert found == {name: case[1:] for name, case in cases.items()}
    assert run.exit_code == 1
    assert project.behave("-n", "hangs|at the").exit_code == 3


@pytest.fixture
def by_turns(project):
    """A `command` agent that runs the next of these shell lines each time that it is started."""

    def play(*lines, **settings):
        counter = project.path.parent / "counter" / "count"
        counter.parent.mkdir(exist_ok=True)
        counter.write_text("")
        cases = "".join(f"{number}) {line};;\n" for number, line in enumerate(lines, 1))
        project.own_agent(f'echo >> "$1"\ncase $(($(wc -l < "$1"))) in\n{cases}esac', counter, jobs=1, **settings)

    return play


@pytest.mark.parametrize(
    ("tags", "arguments", "settings", "trials", "verdict"),
    [
        ("", [], {"trials": 2}, 2, "passed"),
        ("@trials=4", [], {"trials": 2}, 4, "failed"),
        ("@trials=4 @pass_rate=75%", [], {}, 4, "passed"),
        ("@trials=4", ["-D", "trials=1"], {}, 1, "passed"),
        ("@trials=4", ["--stop"], {}, 3, "failed"),
    ],
)
def test_the_option_beats_the_tag_which_beats_the_file(project, by_turns, tags, arguments, settings, trials, verdict):
    by_turns("touch a", "touch a", "true", "touch a", **settings)
    project.scenario(START, 'Then the file "a" exists', tags=tags)
    run = project.behave(*arguments)
    assert (len(run.scenario["trials"]), run.scenario["verdict"]) == (trials, verdict)


def test_half_undecided_and_half_passing_is_no_pass(project, by_turns):
    by_turns("touch a", "true", "touch a", "true")
    project.write(
        "steps/own.py", 'from behave import then\n@then("a is read")\ndef _(c): (c.workspace / "a").read_text()'
    )
    project.scenario(START, "Then a is read", tags="@trials=4 @pass_rate=0.75")
    run = project.behave()
    assert (run.exit_code, run.scenario["verdict"]) == (3, "error")


def test_a_scenario_that_lacks_a_trial_through_a_fault_is_no_pass(project, by_turns):
    by_turns("touch a", "touch a", "touch a")
    once = f'Given the command "! mkdir {project.home}/once || (echo no quota >&2; exit 1)" is run'
    project.scenario(once, START, 'Then the file "a" exists', tags="@trials=3 @pass_rate=0.5")
    run = project.behave("-D", "confine=false")
    assert [trial["verdict"] for trial in run.scenario["trials"]] == ["error", "passed", "passed"]
    assert (run.exit_code, run.scenario["verdict"]) == (3, "error")
    assert "no quota" in run.output


def test_an_idle_agent_that_times_out_fails_whatever_it_never_did(project, by_turns):
    by_turns("sleep 60", timeout=0.3)
    project.scenario(START, "Then the agent changed nothing")
    run = project.behave()
    assert (run.exit_code, run.trial["verdict"]) == (1, "failed")
    assert "time limit" in run.trial["reason"]


def test_a_step_that_the_agent_may_have_broken_counts_against_it(project, by_turns):
    by_turns("true")
    project.scenario(START, "Then the agent changed nothing", 'Finally the command "rm made" is run')
    assert [project.behave().trial[key] for key in ("verdict", "fault")] == ["error", False]


def test_a_live_scenario_is_skipped_in_a_rehearsal_and_skipping_all_is_no_pass(project):
    project.kata()
    project.write(
        "features/live.feature",
        f"Feature: Live\n@live\nScenario: Live\n{START}Then the judge finds that all is well\n"
        f'Scenario: Own\nGiven the agent "instant"\n{START}Then {MET}\n',
    )
    run = project.behave("-D", "live=false", env={"CI": "true"})
    assert (run.exit_code, run.scenarios["Live"]["verdict"]) == (0, "skipped")
    assert "rehearsal" in run.output
    assert project.behave("-n", "Live").exit_code == 2
    assert "would be skipped" in project.behave("-D", "live=true").output
    assert project.behave("-D", "live=true", "-n", "Own").exit_code == 0
