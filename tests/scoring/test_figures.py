from functools import reduce

import pytest
from scipy import stats

from tdab_behave.scoring.figures import CRITERION_RESULTS, Figures
from tdab_behave.scoring.gates import Gate, endings
from tdab_behave.scoring.verdicts import Result

RELIABLE = Gate(120, reliable=0.9)


@pytest.mark.parametrize(("passes", "trials"), [(0, 1), (1, 1), (10, 10), (8, 10), (0, 7), (78, 100), (1990, 2000)])
def test_a_fixed_sample_has_the_exact_interval(passes, trials):
    expected = stats.binomtest(passes, trials).proportion_ci()
    assert Figures(passes, trials - passes).interval == pytest.approx(tuple(expected), abs=1e-8)


def test_a_doubt_widens_the_interval_and_a_fault_stays_out():
    figures = Figures.of([Result.PASS] * 7 + [Result.FAIL, Result.DOUBT, Result.DOUBT, Result.FAULT])
    assert figures.rate == 0.7
    assert figures.interval == (Figures(7, 3).interval.low, Figures(9, 1).interval.high)
    assert figures.summary == "7 of 10 (70%; 95% interval 34% to 100%), 2 undecided, 1 lost to faults"


def test_results_are_counted_the_same_one_by_one():
    results = [Result.PASS, *[Result.FAIL] * 2, *[Result.DOUBT] * 3, *[Result.FAULT] * 4]
    figures = reduce(Figures.after, results, Figures())
    assert figures == Figures.of(results) == Figures(1, 2, 3, 4)
    assert (figures.trials, figures.errors) == (6, 7)


def test_a_criterion_counts_as_a_pass_only_if_it_is_met():
    assert CRITERION_RESULTS == {"met": "pass", "unmet": "fail", "undecided": "doubt"}


def test_the_ends_of_an_anytime_interval_are_where_the_mixture_is_twenty_times_likelier():
    for rate in Figures(30, 10, sequential=True).interval:
        assert stats.betabinom.pmf(30, 40, 0.5, 0.5) / stats.binom.pmf(30, 40, rate) == pytest.approx(20)


@pytest.mark.parametrize("gate", [RELIABLE, None])
def test_the_interval_holds_although_the_results_decided_when_to_stop(gate):
    ends = [(end, Figures(*end[:2], sequential=True, gate=gate).interval) for end in endings(RELIABLE, RELIABLE.trials)]
    for rate in (percent / 100 for percent in range(1, 100)):
        covered = [end for end, (low, high) in ends if low <= rate <= high]
        assert sum(end.orders * rate**end.passes * (1 - rate) ** end.failures for end in covered) >= 0.95


def test_the_quickest_pass_of_a_reliable_gate_has_an_interval_above_its_rate():
    assert str(Figures.gated([Result.PASS] * 38, RELIABLE).interval) == "90% to 100%"


@pytest.mark.parametrize("pattern", ["F" + "P" * 57, "PPPFPPPPFF", "P" * 37 + "FFFF"], ids=["passed", "soon", "late"])
def test_a_gate_that_stopped_after_failures_has_an_exact_interval_of_its_own(pattern):
    results = [Result.PASS if letter == "P" else Result.FAIL for letter in pattern]
    interval, stops = Figures.gated(results, RELIABLE).interval, endings(RELIABLE, len(results))
    ours = next(end for end in stops if (end.passes, end.failures) == (pattern.count("P"), pattern.count("F")))

    def rank(end):
        length = end.passes + end.failures
        return {"passed": 1000 - length, "failed": length - 1000, None: 0}[end.verdict]

    for rate, side in zip(interval, (1, -1), strict=True):
        as_extreme = [end for end in stops if side * rank(end) >= side * rank(ours)]
        assert sum(end.orders * rate**end.passes * (1 - rate) ** end.failures for end in as_extreme) == pytest.approx(
            0.025
        )


def test_doubts_leave_a_gate_with_the_anytime_interval():
    figures = Figures.gated([Result.PASS] * 38 + [Result.DOUBT] * 2, RELIABLE)
    assert figures.interval == Figures(38, doubts=2, sequential=True).interval


def test_counts_at_which_the_gate_could_not_have_stopped_get_the_anytime_interval():
    assert Figures.gated([Result.PASS] * 50, RELIABLE).interval == Figures(50, sequential=True).interval


def test_a_plain_gate_that_stopped_early_is_no_fixed_sample():
    results = [Result.PASS, Result.FAULT, Result.FAIL]
    assert [Figures.gated(results, Gate(trials)).sequential for trials in (3, 10)] == [False, True]


@pytest.mark.parametrize("k", [1, 3, 8, 9])
def test_pass_to_the_k_is_the_chance_that_k_trials_drawn_from_these_all_passed(k):
    assert Figures(8, 2).pass_power(k) == pytest.approx(stats.hypergeom.pmf(k, 10, 8, k))


def test_ten_of_ten_is_shown_with_what_it_does_not_prove():
    assert Figures(10).meaning == (
        "10 of 10 puts the true pass rate at 69% to 100%, with 95% confidence. "
        "It does not show that the agent always passes: it could fail 0% to 31% of the time."
    )


def test_one_failure_is_never_rounded_away():
    assert Figures(299, 1).summary.startswith("299 of 300 (99%;")


def test_without_trials_nothing_is_claimed():
    figures = Figures(faults=3)
    assert (figures.rate, figures.interval, figures.pass_power(1)) == (None, (0, 1), None)
    assert "nothing is known" in figures.meaning
    assert Figures.gated([Result.FAULT], RELIABLE).interval == (0, 1)
