"""What behave documents still holds under our runner."""

import json
import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest

from tdab_behave.checks.searching import MASK

FEATURE = """
    @shop
    Feature: Shop
      Background:
        Given a basket

      Scenario: It adds up
        When I add 2
        Then it holds 2

      @slow
      Scenario: Left out by a tag
        Then it holds 9

      Scenario: A Then fails
        When I add 1
        Then it holds 2

      Scenario: A When breaks
        When I trip
        Then it holds 0

      Scenario: A Given fails
        Given nothing is right
        Then it holds 0

      @skipped-by-hook
      Scenario: A hook skips it
        Then it holds 9

      @broken-hook
      Scenario: A hook breaks
        Then it holds 0

      Rule: More
        Background:
          Given I have added 5

        Scenario Outline: Adding <more>
          When I add <more>
          Then it holds <sum>

          Examples:
            | more | sum |
            | 1    | 6   |
            | 2    | 8   |
"""
STEPS = """
    from behave import given, when, then

    @given("a basket")
    def basket(context):
        assert context.feature_name == context.feature.name == "Shop"
        context.total = 0

    @given("I have added {count:d}")
    @when("I add {count:d}")
    def add(context, count):
        print("adding", count)
        context.total += count

    @given("nothing is right")
    def wrong(context):
        assert False, "nothing is right"

    @when("I trip")
    def trip(context):
        raise ValueError("tripped")

    @then("it holds {count:d}")
    def holds(context, count):
        assert context.total == count, f"it holds {context.total}"
"""
HOOKS = """
    import multiprocessing, time

    def note(text):
        with open("hooks.log", "a") as log:
            print(text, file=log)

    def serve():
        forking = multiprocessing.get_context("fork")
        ready = forking.Event()
        server = forking.Process(target=lambda: (ready.set(), [time.sleep(0.05) for _ in range(400)]))
        server.start(), ready.wait(), server.terminate(), server.join()
        return server.exitcode

    def before_all(context): note(f"before_all, with a server that ends with {serve()}")
    def after_all(context): note("after_all")
    def after_scenario(context, scenario): note(f"after {scenario.name}: {scenario.status.name}")
    def before_step(context, step): note(f"step {context.scenario.name}: {step.name}")

    def before_feature(context, feature):
        context.feature_name = feature.name
        note("before_feature")

    def before_scenario(context, scenario):
        if "skipped-by-hook" in scenario.tags:
            scenario.skip()
            note(f"a server ends with {serve()}")
        assert "broken-hook" not in scenario.tags
"""


def statuses(project, *arguments):
    (project.path / "hooks.log").unlink(missing_ok=True)
    run = project.behave("--tags=not @slow", "-f", "json", "-o", "out.json", *arguments)
    [feature] = json.loads((project.path / "out.json").read_text())
    elements = [
        (each["name"], each.get("status"), [step.get("result", {}).get("status") for step in each["steps"]])
        for each in feature["elements"]
    ]
    return run, (feature["status"], elements, sorted((project.path / "hooks.log").read_text().splitlines()))


@pytest.mark.parametrize("tag", ["@shop", "@shop @trials=1"], ids=["in behave's process", "in trials"])
def test_statuses_and_hooks_are_those_of_stock_behave(project, tag):
    project.write("features/shop.feature", FEATURE.replace("@shop", tag))
    project.write("steps/shop.py", STEPS)
    project.write("environment.py", HOOKS)
    run, ours = statuses(project)
    (project.path / "steps/tdab_steps.py").unlink()
    stock_run, stock = statuses(project, "--runner=behave.runner:Runner")
    assert ours == stock
    assert run.exit_code == stock_run.exit_code == 1
    assert run.scenarios["A hook skips it"]["verdict"] == "skipped"
    assert run.scenarios["A hook breaks"]["verdict"] == "error"
    assert "Left out by a tag" not in run.scenarios


@pytest.fixture
def failing(project):
    project.kata(script=[{"write": "a.txt", "content": "a"}, {"say": "Done."}])
    project.scenario(
        'Given the kata "shop"',
        'And the script "job"',
        'When the agent is asked:\n"""\nGo \x1b[2J]]>\n"""',
        'Then the file "b.txt" exists',
        'And the scorecard reaches 1%:\n| criterion | weight |\n| the file "a.txt" does not contain "\x1b[2J]]>" | 1 |',
        "Finally the command \"true '\x1b[2J]]>'\" is run",
        tags="@trials=3 @odd\x1b[2J",
        name="Escapes \x1b[2J <b>stay</b> text ]]>",
    )
    return project


def test_each_formatter_is_shown_every_then_with_the_evidence(failing):
    formats = ["-f", "json", "-o", "out.json", "-f", "plain", "-o", "plain.txt", "-f", "pretty", "-o", "pretty.txt"]
    run = failing.behave(*formats, "--junit", "--junit-directory", "junit")
    assert run.exit_code == 1
    [scenario] = json.loads((failing.path / "out.json").read_text())[0]["elements"]
    assert scenario["status"] == "failed"
    assert [step["result"]["status"] for step in scenario["steps"]] == [
        "passed",
        "passed",
        "passed",
        "failed",
        "passed",
        "passed",
    ]
    texts = [(failing.path / name).read_text() for name in ("plain.txt", "pretty.txt", "junit/TESTS-work.xml")]
    for text in (*texts, run.output):
        assert "unmet in 3 of 3 trials" in text
        assert "\x1b" not in text
    case = ElementTree.fromstring(texts[2]).find("testcase")
    assert "<b>stay</b>" in case.get("name")
    assert "b.txt" in case.find("failure").get("message")


@pytest.mark.parametrize(("mode", "exit_code"), [((), 1), (("--dry-run",), 0)])
def test_every_formatter_of_behaves_works(failing, mode, exit_code):
    names = re.findall(r"^  (\S+)", failing.behave("-f", "help").output, re.MULTILINE)
    run = failing.behave(*mode, *(word for name in names for word in ("-f", name, "-o", f"out/{name}")))
    assert (len(names) > 15, run.exit_code, "Traceback" in run.output) == (True, exit_code, False), run.output


def test_a_dry_run_checks_the_plan_and_starts_nothing(failing):
    run = failing.behave("--dry-run", env={"CI": "true"})
    assert (run.exit_code, run.folder) == (0, None)
    assert "1 untested" in run.output
    assert 'the kata "{name}"' in failing.behave("--steps-catalog").output


def test_a_teams_steps_reach_the_workspace_the_evidence_and_our_steps(project):
    project.kata(script=[{"write": "a.txt", "content": "a"}, {"say": "Done."}])
    project.write(
        "steps/own.py",
        """
        from behave import given, step, then, when
        import tdab_behave

        @given("a note")
        def note(context):
            (context.workspace / "note.txt").write_text("mine")
            context.attach("image/png", b"\\x89 sk-ant-0123456789abcdefgh")

        @when("it works")
        def works(context):
            context.execute_steps('When the agent is given the task "job"')

        @then("it changed {path}")
        def changed(context, path):
            assert [each.path for each in context.evidence.changes] == [path], "other changes"

        @then("it crashes")
        def crashes(context):
            raise KeyError("oops")

        @then("ours holds for {path}")
        def nested(context, path):
            context.execute_steps(f'Then the file "{path}" exists')

        @step("I sweep up")
        def sweep(context):
            (context.workspace / "a.txt").unlink()

        @tdab_behave.check('the "{name}" log is tidy')
        def tidy(evidence, name):
            return name in evidence.files
        """,
    )
    start = 'Given the kata "shop"\nAnd a note\nWhen it works\n'
    project.write(
        "features/own.feature",
        f"""Feature: Own
        Scenario: met\n{start}Then it changed a.txt\nAnd the "note.txt" log is tidy\nAnd ours holds for a.txt
          And finally I sweep up\nThen the file "a.txt" exists
        Scenario: unmet\n{start}Then it changed b.txt\nAnd it crashes\nAnd the file "a.txt" exists
        Scenario: undecided\n{start}Then it crashes
        Scenario: nested\n{start}Then ours holds for b.txt
        """,
    )
    run = project.behave("-f", "json", "-o", "out.json")
    noted = json.loads((project.path / "out.json").read_text())[0]["elements"][0]["steps"][1]
    [attached] = noted["embeddings"]
    assert (attached["mime_type"], b64decode(attached["data"])) == ("image/png", b"\x89 " + MASK.encode())
    found = {
        name: (each["verdict"], [criterion["verdict"] for criterion in each["trials"][0]["criteria"]])
        for name, each in run.scenarios.items()
    }
    assert found == {
        "met": ("passed", ["met"] * 5),
        "unmet": ("failed", ["unmet", "undecided", "met"]),
        "undecided": ("error", ["undecided"]),
        "nested": ("failed", ["unmet"]),
    }


def test_behaves_own_option_for_jobs_says_how_many_trials_run_at_once(project, tmp_path):
    (tmp_path / "desk").mkdir()
    project.own_agent('mkdir "$1/seat" && sleep 0.1 && rmdir "$1/seat"', tmp_path / "desk", jobs=4, trials=4)
    project.scenario('Given the kata "shop"', 'When the agent is asked "Sit."', "Then the agent changed nothing")
    assert project.behave("-j", "1").exit_code == 0


def test_a_hook_may_add_rows_to_an_outline(project):
    project.write("environment.py", "def before_feature(c, f):\n    f.scenarios[0].examples[0].table.add_row(['b'])\n")
    project.write(
        "features/rows.feature",
        """
        Feature: Rows
          Scenario Outline: <name>
            Given the file "a" reads:
              '''
              '''
            Then the file "<name>" exists
            Examples:
              | name |
              | a    |
        """,
    )
    run = project.behave()
    assert [(each["name"][0], each["verdict"]) for each in run.results["scenarios"]] == [
        ("a", "passed"),
        ("b", "failed"),
    ]


def test_a_failing_hook_outside_any_trial_is_no_pass(failing):
    failing.scenario('Given the kata "shop"', 'When the agent is given the task "job"', 'Then the file "a.txt" exists')
    failing.write("environment.py", "def after_all(context):\n    raise OSError('no')\n")
    assert failing.behave().exit_code == 3
    failing.write("environment.py", "def before_feature(context, feature):\n    raise OSError('no')\n")
    run = failing.behave()
    assert (run.exit_code, run.scenario["verdict"], run.scenario["trials"]) == (3, "inconclusive", [])


def test_from_a_subfolder_our_steps_refuse_and_say_why(failing):
    run = failing.behave(".", cwd=failing.path / "features")
    assert run.exit_code == 2
    assert "Run behave from the folder that has tdab.yaml" in run.output
