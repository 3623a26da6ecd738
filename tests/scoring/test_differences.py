from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tdab_behave.errors import Refusal
from tdab_behave.scoring.differences import Change, Difference, compare_samples, fisher
from tdab_behave.scoring.figures import Figures, Interval
from tdab_behave.scoring.gates import Gate, endings


@given(*[st.integers(0, 120)] * 4)
def test_fishers_test_agrees_with_scipy(a, b, c, d):
    assert fisher(a, a + b, c, c + d) == pytest.approx(stats.fisher_exact([[a, b], [c, d]]).pvalue, rel=1e-6)


def test_fishers_test_counts_tables_that_are_equally_likely():
    assert fisher(0, 2, 2, 5) == pytest.approx(stats.fisher_exact([[0, 2], [2, 3]]).pvalue)


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        (Figures(78, 22), Figures(93, 7), "better"),
        (Figures(93, 7), Figures(78, 22), "worse"),
        (Figures(78, 22), Figures(88, 12), "inconclusive"),
        (Figures(10), Figures(10), "inconclusive"),
        (Figures(40), Figures(40), "same"),
        (Figures(100), Figures(95, 5), "inconclusive"),
        (Figures(95, 5), Figures(100), "inconclusive"),
        (Figures(10), Figures(faults=1), "inconclusive"),
        (Figures(faults=10), Figures(10), "inconclusive"),
        (Figures(doubts=30), Figures(30), "inconclusive"),
        (Figures(30), Figures(doubts=30), "inconclusive"),
        (Figures(40, doubts=40), Figures(40, doubts=40), "inconclusive"),
        (Figures(0, 28, doubts=2), Figures(28, doubts=2), "better"),
    ],
)
def test_two_stored_samples_are_compared_with_doubts_against_each_claim(a, b, verdict):
    difference = compare_samples(a, b)
    assert difference.verdict == verdict
    assert difference.spoiled == (verdict == "inconclusive" and bool(a.errors or b.errors))


def test_doubts_count_against_each_end_of_the_interval_and_against_the_p_value():
    doubtful = compare_samples(Figures(10, 10, doubts=5), Figures(20, 2, doubts=3)).interval
    assert doubtful.low == compare_samples(Figures(15, 10), Figures(20, 5)).interval.low
    assert doubtful.high == compare_samples(Figures(10, 15), Figures(23, 2)).interval.high
    assert compare_samples(Figures(70, 30), Figures(93, 7), family=20).verdict == "better"
    assert compare_samples(Figures(70, 22, doubts=8), Figures(93, 7), family=20).verdict == "inconclusive"


def test_only_fixed_samples_have_a_p_value():
    fixed, stopped = Figures(3, 1), Figures(3, 1, sequential=True)
    pairs = [(fixed, fixed), (fixed, stopped), (stopped, fixed)]
    assert [compare_samples(*pair).p_value for pair in pairs] == [pytest.approx(1), None, None]


def test_an_interval_that_excludes_zero_is_not_rounded_to_it():
    difference = Difference(Change.WORSE, Figures(1), Figures(0, 1), Interval(-1, -0.002), 0.1)
    assert difference.summary == "-100 points (95% interval -100 to just under 0)"
    assert compare_samples(Figures(1), Figures()).summary == compare_samples(Figures(), Figures(1)).summary


@pytest.mark.parametrize("margin", [0, 1, 1.5])
def test_a_margin_that_is_no_share_is_refused(margin):
    with pytest.raises(Refusal, match="margin"):
        compare_samples(Figures(1), Figures(1), margin=margin)


def test_one_difference_among_many_needs_more_evidence():
    difference = compare_samples(Figures(78, 22), Figures(93, 7), family=20)
    assert difference.verdict == compare_samples(difference.b, difference.a, family=20).verdict == "inconclusive"
    assert difference.reason.startswith("93 of 100 passed, against 78 of 100, +15 points (95% interval +4 to +26): sug")


@pytest.mark.parametrize("gate", [Gate(20), Gate(60, reliable=0.8)])
def test_stored_runs_are_exactly_within_the_error_rates(gate):
    stopped = {"sequential": True, "gate": gate} if gate.reliable else {}
    ends = [(end, Figures(end.passes, end.failures, **stopped)) for end in endings(gate, gate.trials)]
    tables = [(one, other, compare_samples(a, b)) for (one, a), (other, b) in product(ends, ends)]

    def chance(end, rate):
        return end.orders * rate**end.passes * (1 - rate) ** end.failures

    for a, b in product((0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.98), repeat=2):
        outcomes = [(chance(one, a) * chance(other, b), difference) for one, other, difference in tables]
        assert sum(p for p, found in outcomes if found.interval.low <= b - a <= found.interval.high) >= 0.95
        if a == b:
            assert sum(p for p, found in outcomes if found.verdict in ("better", "worse")) <= 0.05
