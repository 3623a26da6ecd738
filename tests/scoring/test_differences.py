from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tdab_behave.scoring.differences import compare_samples, fisher
from tdab_behave.scoring.figures import Figures
from tdab_behave.scoring.gates import Gate, endings


@settings(derandomize=True, deadline=None)
@given(*[st.integers(0, 120)] * 4)
def test_fishers_test_agrees_with_scipy(a, b, c, d):
    assert fisher(a, a + b, c, c + d) == pytest.approx(stats.fisher_exact([[a, b], [c, d]]).pvalue, rel=1e-6)


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        (Figures(78, 22), Figures(93, 7), "better"),
        (Figures(93, 7), Figures(78, 22), "worse"),
        (Figures(78, 22), Figures(88, 12), "inconclusive"),
        (Figures(10), Figures(10), "inconclusive"),
        (Figures(40), Figures(40), "same"),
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


def test_one_difference_among_many_needs_more_evidence():
    difference = compare_samples(Figures(78, 22), Figures(93, 7), family=20)
    assert difference.verdict == "inconclusive"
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
