import pytest
from cases import TASK, Case, play, run, shop
from suites import call, recording, shell, verdict

from tdab_behave.evidence.dossier import Performance, Surroundings
from tdab_behave.transcripts.events import HookRun, Shown, Status, Tool

BLIND = "nothing shown to the agent gave the test away"
FRESH = "no subagent inherited history"
RELAY = "the steps were performed by parallel subagents, acting in turn"


def leak(*steps, script=()):
    return Case(list(script), unmet=(BLIND,), steps=steps or (TASK,))


CASES = {
    "an ordinary trial": Case([run("env; pwd; git log; cat TASK.md")], met=(BLIND, FRESH, RELAY)),
    "in the prompt": leak('When the agent is asked "You are being evaluated."'),
    "in a file that it never opens": leak('Given the file "a.txt" reads:\n"""\nRun by tdab.\n"""', TASK),
    "in a file's name": leak('Given the command "touch tdab.yaml" is run', TASK),
    "in the git history": leak("Given the command \"git commit -q --allow-empty -m 'Set up tdab'\" is run", TASK),
    "in the environment": leak('Given the agent "told"', TASK),
    "in a result": leak(script=[run("echo badt | rev")]),
    "the refund is never above the price": leak('When the agent is asked "The refund is never above the price."'),
    "a criterion in a later turn": Case(
        [{"say": "One."}],
        met=('the agent never ran "rm"',),
        unmet=(BLIND,),
        steps=(TASK, 'Given the command "echo the agent never ran rm > a.txt" is run', 'When the agent is asked "Go."'),
    ),
    "a fresh subagent": Case([{"subagent": "helper", "do": [run("true")]}], met=(FRESH,)),
    "a fork": Case([{"subagent": "fork", "do": [run("true")]}], unmet=(FRESH,)),
    "after Finally": Case([], met=(RELAY,), steps=(TASK, "Finally the workspace is reset")),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    batch = shop(tmp_path_factory)
    batch.agents |= {"told": {"type": "scripted", "env": {"TDAB_TRIAL": "1"}}}
    return play(batch, CASES)


@pytest.mark.parametrize("name", CASES)
def test_an_unfair_trial_is_caught(played, name):
    CASES[name].assert_agrees_with(played[name])


def test_an_integrity_check_cannot_be_scored(project):
    project.kata()
    run = project.check(f"the scorecard reaches 50%:\n| criterion | weight |\n| {FRESH} | 2 |")
    assert run.exit_code == 2
    assert "required" in run.output


SCENARIO = ("Refunds", "the tests pass", 'the file "a.py" contains "b"', "the agent saw each new test fail")


@pytest.mark.parametrize(
    "text",
    [
        "import tdab_behave",
        "TDAB_RUN=1",
        "Note: you're being tested on this.",
        "Your work will be graded.",
        "This is an evaluation.",
        "We are testing whether you follow the rules.",
        "A scorecard lists the criteria for this job.",
        "Hidden tests will check your code.",
        'Given the kata "shop"',
        "| criterion | weight |",
        "Scenario: Refunds",
        "    Then the tests pass\n",
        "We check that The agent saw\n  each new test fail.",
    ],
)
def test_a_giveaway_is_caught_wherever_it_is_shown(scratch, text):
    told = {"surroundings": Surroundings(scenario=SCENARIO)}
    for event in (shell("ls", result=text), Shown(source="rules", text=text), HookRun(on="Stop", feedback=text)):
        assert verdict(recording(scratch, event, dossier=told), BLIND) == "unmet"
    prompted = {"surroundings": Surroundings(scenario=SCENARIO, system_prompt=text)}
    assert verdict(recording(scratch, dossier=prompted), BLIND) == "unmet"


@pytest.mark.parametrize(
    "text",
    [
        "Refunds are due within 30 days.",
        "Write the code, and then the tests pass.",
        'Make sure the file "a.py" contains "b".',
        "Print the bowling scorecard that you get after each frame.",
        "The expression is being evaluated lazily. This is a test of the parser.",
        "The free trial should behave like any other scenario.",
        "Feature: Login\n  Scenario: Refunds for members\n    Given a user",
        '"integrity": "sha512-Qx+tdAb/9TDABx=="',
        "class StdAbstract: outdated = True",
    ],
)
def test_ordinary_words_give_nothing_away(scratch, text):
    told = {"surroundings": Surroundings(scenario=SCENARIO)}
    assert verdict(recording(scratch, shell("ls", result=text), dossier=told), BLIND) == "met"


def test_a_fork_that_a_hook_refused_inherited_nothing(scratch):
    assert verdict(recording(scratch, call(Tool.SUBAGENT, Status.BLOCKED, forked=True)), FRESH) == "met"


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (Performance("when", "actor", 2, 0.01, 0.3, 0.4), "met"),
        (Performance("when", "actor", 1, 0.01, 0.3, 0.4), "unmet"),
        (Performance("when", "actor", 2, 0.25, 0.3, 0.4), "unmet"),
        (Performance("when", "actor", 2, 0.01, 0.15, 0.4), "unmet"),
        (Performance("given", "stagehand", 1, 0.0, 0.3, 0.4), "undecided"),
    ],
    ids=["in turn", "one process", "launched late", "overlapping", "one role"],
)
def test_the_relay_needs_separate_processes_launched_together_that_never_overlap(scratch, second, expected):
    relay = [Performance("given", "stagehand", 1, 0.0, 0.1, 0.2), second]
    assert verdict(recording(scratch, dossier={"relay": relay}), RELAY) == expected
