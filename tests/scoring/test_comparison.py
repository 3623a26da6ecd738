import random
from collections import Counter
from itertools import cycle, product

import pytest

from tdab_behave.errors import Refusal
from tdab_behave.scoring.comparison import Comparison
from tdab_behave.scoring.verdicts import Result

RESULTS = {"P": Result.PASS, "F": Result.FAIL, "?": Result.DOUBT, "!": Result.FAULT}


def play(a, b, **options):
    """Each arm repeats its pattern. Returns the comparison, and how many trials it started."""
    comparison, started, arms = Comparison(**options), 0, (cycle(a), cycle(b))
    while (number := comparison.next_trial()) is not None:
        started += 1
        comparison.add(number, RESULTS[next(arms[comparison.arm_of(number)])])
    return comparison, started


@pytest.mark.parametrize(
    ("a", "b", "verdict", "trials"),
    [("F", "P", "better", 8), ("P", "F", "worse", 8), ("P", "P", "same", 94), ("PF", "FP", "inconclusive", 400)],
)
def test_it_stops_when_the_evidence_decides(a, b, verdict, trials):
    comparison, started = play(a, b)
    assert (comparison.verdict, started, comparison.difference.spoiled) == (verdict, trials, False)


@pytest.mark.parametrize(("a", "b"), [("?", "P"), ("P", "?"), ("F", "?"), ("?", "?"), ("!", "P"), ("P?", "P?")])
def test_errors_never_make_a_verdict_and_end_it_soon(a, b):
    comparison, started = play(a, b)
    assert (comparison.verdict, comparison.difference.spoiled) == ("inconclusive", True)
    assert started <= 30


def test_a_clear_difference_survives_a_few_doubts():
    assert play("FFFF?", "PP?PP")[0].verdict == "better"


def test_a_fault_takes_its_pair_out_of_the_rates():
    difference = play("F!", "P")[0].difference
    assert (difference.verdict, difference.a.trials, difference.b.trials, difference.a.faults) == ("better", 4, 4, 3)


def test_many_scenarios_need_more_evidence_of_a_difference_but_not_of_sameness():
    assert play("F", "P", family=20)[1] > play("F", "P")[1]
    assert play("P", "P", family=20)[1] == play("P", "P")[1]


def test_the_interval_agrees_with_the_verdict():
    better, same = play("PPPF", "P")[0].difference, play("P", "P", margin=0.2)[0].difference
    assert 0 < better.interval.low < better.estimate == 0.25 < better.interval.high
    assert -0.2 < same.interval.low < 0 < same.interval.high < 0.2
    assert same.reason.endswith("any difference is under 20 points.")


def test_the_interval_covers_the_true_difference_wherever_it_stops():
    rng, covered = random.Random(1), 0
    for _ in range(200):
        a, b = ("".join(rng.choices("PF", (rate, 1 - rate), k=200)) for rate in (0.4, 0.8))
        low, high = play(a, b)[0].difference.interval
        covered += low <= 0.4 <= high
    assert covered >= 190


@pytest.mark.parametrize("rate", [0.5, 0.9])
def test_equal_arms_are_exactly_within_the_error_rate(rate):
    odds = {Result.PASS: rate, Result.FAIL: 1 - rate}
    going, wrong = [(Comparison(trials=120).standing, 1.0)], 0.0
    while going:
        # The verdict hangs on the score alone, so one standing can speak for all that share it.
        chances, standings = Counter(), {}
        for (standing, chance), a, b in product(going, odds, odds):
            following = standing.after(a).after(b)
            standings[following.b_score] = following
            chances[following.b_score] += chance * odds[a] * odds[b]
        wrong += sum(chances[score] for score, each in standings.items() if each.verdict in ("better", "worse"))
        going = [(each, chances[score]) for score, each in standings.items() if not each.decided]
    assert 0.005 < wrong <= 0.05


def test_before_any_result_nothing_is_claimed():
    difference = Comparison().difference
    assert (difference.verdict, difference.estimate, difference.interval) == ("inconclusive", None, (-1, 1))


@pytest.mark.parametrize("options", [{"trials": 1}, {"margin": 10}, {"margin": 0}])
def test_limits_without_meaning_are_refused(options):
    with pytest.raises(Refusal):
        Comparison(**options)
