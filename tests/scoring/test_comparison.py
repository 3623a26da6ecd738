import random
from collections import Counter
from itertools import cycle, islice, product
from math import prod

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


def test_no_trial_starts_while_those_running_are_expected_to_settle_it():
    comparison = Comparison()
    comparison.add(1, Result.FAIL)
    comparison.add(2, Result.PASS)
    assert list(iter(comparison.next_trial, None)) == [3, 4, 5, 6, 7, 8] and comparison.verdict is None


def test_a_clear_difference_survives_a_few_doubts():
    assert play("FFFF?", "PP?PP")[0].verdict == "better"


def test_a_fault_takes_its_pair_out_of_the_rates():
    first, second = play("F!", "P")[0].difference, play("P", "F!")[0].difference
    assert (first.verdict, first.a.trials, first.b.trials, first.a.faults) == ("better", 4, 4, 3)
    assert (second.verdict, second.a.trials, second.b.trials, second.b.faults) == ("worse", 4, 4, 3)


def test_ten_pairs_in_a_row_with_errors_end_it():
    assert play("P" + "!" * 20, "P")[1] == 22


@pytest.mark.parametrize(("a", "b"), [("PPPPF", "P"), ("P", "PPPPF")])
def test_arms_are_the_same_only_if_neither_may_lead_by_the_margin(a, b):
    assert play(a, b, trials=80, margin=0.2, family=1000)[0].verdict == "inconclusive"


def test_many_scenarios_need_more_evidence_of_a_difference_but_not_of_sameness():
    assert play("F", "P", family=20)[1] == play("P", "F", family=20)[1] > play("F", "P")[1]
    assert play("P", "P", family=20)[1] == play("P", "P")[1]


def test_the_interval_agrees_with_the_verdict():
    better, same = play("PPPF", "P")[0].difference, play("P", "P", margin=0.2)[0].difference
    assert 0 < better.interval.low < better.estimate == 0.25 < better.interval.high
    assert -0.2 < same.interval.low < 0 < same.interval.high < 0.2
    assert same.reason.endswith("any difference is under 20 points.")


@pytest.mark.parametrize(("a", "b"), [("PFPFFPF", "PPFPPPP"), ("PFF", "P"), ("F?PF", "PP?"), ("F", "P"), ("P", "P")])
def test_each_end_of_the_interval_is_where_fair_bets_have_grown_fortyfold(a, b):
    comparison, started = play(a, b, trials=40)
    pairs = list(islice(zip(cycle(a), cycle(b)), started // 2))

    def wealth(leads, by):
        # A bet of 1 returns (1 + lead) / (1 + by), whose mean is 1 if the true lead is `by`.
        purses = [prod(1 - stake + stake * (1 + lead) / (1 + by) for lead in leads) for stake in (0.25, 0.5, 0.75, 1)]
        sweep = prod((lead == 1) / ((1 + by) / 2) ** 2 for lead in leads)
        return (sum(purses) + sweep) / 5

    low, high = comparison.difference.interval
    assert wealth([(ours == "P") - (theirs != "F") for theirs, ours in pairs], low) == pytest.approx(40)
    assert high == 1 or wealth([(ours == "P") - (theirs != "F") for ours, theirs in pairs], -high) == pytest.approx(40)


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
