"""`@reliable`, `@pass_rate`, `--stop` and scripts that branch, through `behave`."""

import pytest
from counting import Counting
from flaky import feature

# It plays its moves in turn, and then the last for ever. A doubt is a trial whose own Then step breaks.
BY_TURNS = """
    turns=$1/$(cat); mkdir -p "$turns"; turn=0
    until mkdir "$turns/$turn" 2>/dev/null; do turn=$((turn + 1)); done
    moves=${turns##*/}; move=${moves:turn:1}
    case ${move:-${moves: -1}} in
      p) echo pass;; f) echo fail;; d) echo doubt;; x) exit 1;;
    esac
"""
STEPS = """
    from behave import then

    @then("it did well")
    def did_well(context):
        assert {"pass": True, "fail": False}[context.evidence.transcript.reply]
"""
CASES = {
    "x": ("@trials=9", "error", 5),  # It ends early, and takes no other scenario with it.
    # Moves: verdict, and trials counted. At @reliable=0.5, six passes in a row pass and two failures fail.
    "p": ("@reliable=0.5", "passed", 6),
    "f": ("@reliable=0.5", "failed", 2),
    "fp": ("@reliable=0.5", "passed", 10),
    "dp": ("@reliable=0.5", "passed", 10),
    "xp": ("@reliable=0.5", "passed", 10),
    "xpxpxxp": ("@reliable=0.5", "error", 6),
    "d": ("@reliable=0.5", "error", 6),
    "ppfp": ("@reliable=0.5 @trials=6", "inconclusive", 6),
    "ppx": ("@reliable=0.5 @trials=4", "error", 4),
    "pfpp": ("@trials=4 @pass_rate=0.75", "passed", 4),
    "pdpp": ("@trials=4 @pass_rate=0.75", "passed", 4),
    "pxpp": ("@trials=4 @pass_rate=0.75", "passed", 4),
    "xxpp": ("@trials=4 @pass_rate=0.75", "error", 4),
    "fdpp": ("@trials=4 @pass_rate=0.75", "error", 4),
    "ffpp": ("@trials=4 @pass_rate=0.75", "failed", 4),
}


@pytest.fixture
def by_turns(project, tmp_path):
    def write(tags):
        project.own_agent(BY_TURNS, tmp_path / "turns", jobs=1)
        project.write("steps/own.py", STEPS)
        lines = [
            f'{tag}\nScenario: {moves}\nWhen the agent is asked "{moves}"\nThen it did well'
            for moves, tag in tags.items()
        ]
        project.write("features/work.feature", "\n".join(["Feature: Work", *lines]))

    (tmp_path / "turns").mkdir()
    return write


def test_doubts_and_faults_never_help_a_scenario_to_pass(project, by_turns):
    by_turns({moves: tags for moves, (tags, *_) in CASES.items()})
    # A scenario's own rate, of either kind, takes the place of its feature's.
    project.write("features/work.feature", "@reliable=0.9\n" + (project.path / "features/work.feature").read_text())
    run = project.behave()
    found = {name: (each["verdict"], len(each["trials"])) for name, each in run.scenarios.items()}
    assert (run.exit_code, found) == (1, {moves: tuple(expected) for moves, (_, *expected) in CASES.items()})

    # Resuming fills a fixed sample's gaps. A sequential test keeps its crashes, but for those of an outage.
    resumed = Counting.resume(project, run.folder).scenarios
    assert [(resumed[moves]["verdict"], len(resumed[moves]["abandoned"])) for moves in ("xp", "pxpp", "ppx")] == [
        ("passed", 0),
        ("passed", 1),
        ("error", 2),
    ]


def test_stop_ends_a_scenario_that_can_no_longer_pass_and_then_the_run(project, by_turns):
    by_turns({"fpfp": "@trials=10 @pass_rate=0.9", "p": ""})
    run = project.behave("--stop")
    stopped, unreached = run.scenarios["fpfp"], run.scenarios["p"]
    assert (run.exit_code, stopped["verdict"], len(stopped["trials"])) == (1, "failed", 3)
    assert unreached["verdict"] != "passed" and not unreached["trials"]


def test_trials_started_after_the_deciding_one_are_abandoned(project):
    project.own_agent("echo All wrong")
    feature(project, {"@reliable=0.9\nThe work": []})
    run = project.behave("-D", "jobs=4")
    surplus = run.scenario["abandoned"]
    assert (run.exit_code, [trial["number"] for trial in run.scenario["trials"]]) == (1, [1, 2])
    assert {each["abandoned"] for each in surplus} == {"surplus"} and {3, 4} <= {each["number"] for each in surplus}


def test_a_script_branches_at_its_odds_and_the_recorded_seed_repeats_it(project):
    branches = [{"odds": 0.75, "do": [{"say": "All good."}]}, {"odds": 0.25, "do": [{"say": "All wrong."}]}]
    project.kata(script=[{"either": branches}])
    feature(project, {"@trials=16\nThe work": ['Given the kata "shop"', 'Given the script "job"']})

    def replies(run):
        return [trial["reply"] for trial in run.scenario["trials"]]

    first = project.behave("-D", "seed=1", "-D", "jobs=4")
    assert 8 < replies(first).count("All good.") < 16 and first.results["seed"] == 1
    assert replies(project.behave("-D", "seed=1", "-D", "jobs=1")) == replies(first)
    assert replies(project.behave("-D", "seed=2")) != replies(first)
