import subprocess
import sys
from collections import Counter
from itertools import cycle, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdab_behave.errors import Refusal
from tdab_behave.scoring.gates import RELIABLE_TRIALS, Gate, Tally, endings
from tdab_behave.scoring.verdicts import Result

RESULTS = {"P": Result.PASS, "F": Result.FAIL, "?": Result.DOUBT, "!": Result.FAULT}
RELIABLE = Gate(RELIABLE_TRIALS, reliable=0.9)


def play(gate, pattern, stop_early=False):
    """One trial at a time, repeating the pattern. Returns the tally, and how many trials it started."""
    tally, started, letters = Tally(gate, stop_early), 0, cycle(pattern)
    while (number := tally.next_trial()) is not None:
        started += 1
        tally.add(number, RESULTS[next(letters)])
    return tally, started


def chances(gate, rate):
    """Of each verdict, exactly."""
    total = Counter()
    for passes, failures, orders, verdict in endings(gate, gate.trials):
        total[verdict] += orders * rate**passes * (1 - rate) ** failures
    assert sum(total.values()) == pytest.approx(1)
    return total


@pytest.mark.parametrize(
    ("pass_rate", "pattern", "verdict"),
    [
        (1.0, "PPPPPPPPPP", "passed"),
        (1.0, "PPPPPPPPPF", "failed"),
        (1.0, "P?P?P?P?P?", "error"),
        (1.0, "!!!!!!!!!F", "failed"),
        (0.7, "PPPPPPPFFF", "passed"),
        (0.8, "PPPPPPPFFF", "failed"),
        (0.8, "PPPPPPPPF?", "passed"),
        (0.8, "PPPPPPPFF?", "error"),
        (0.8, "PPPPPPPPP!", "error"),
        (0.8, "F!!!!!!!!!", "error"),
        (0.71, "PPPPPPPFFF", "failed"),
    ],
)
def test_a_plain_gate_runs_every_trial_and_counts_errors_both_ways(pass_rate, pattern, verdict):
    tally, started = play(Gate(10, pass_rate), pattern)
    assert (tally.verdict, started) == (verdict, 10)


@pytest.mark.parametrize("stop_early", [False, True])
@pytest.mark.parametrize("needed", [2, 4])
def test_a_plain_gate_passes_only_with_enough_passes_and_no_fault(needed, stop_early):
    for pattern in product(RESULTS, repeat=4):
        tally, started = play(Gate(4, needed / 4), pattern, stop_early)
        assert (tally.verdict == "passed") == (pattern.count("P") >= needed and "!" not in pattern), pattern
        assert (tally.verdict == "failed") == (pattern[:started].count("F") > 4 - needed), pattern


def test_the_share_is_free_of_rounding_error():
    assert Gate(100, 0.07).passes_needed == 7


@pytest.mark.parametrize(
    ("pattern", "verdict", "trials"), [("PFFFP", "failed", 4), ("F??P", "error", 3), ("P", "passed", 10)]
)
def test_stop_ends_a_scenario_once_it_can_no_longer_pass(pattern, verdict, trials):
    tally, started = play(Gate(10, 0.8), pattern, stop_early=True)
    assert (tally.verdict, started) == (verdict, trials)


@pytest.mark.parametrize(
    ("pattern", "verdict", "trials"),
    [
        ("P", "passed", 38),
        ("F", "failed", 2),
        ("?", "error", 10),
        ("!", "error", 10),
        ("P?", "error", 38),
        ("F?", "failed", 5),
        ("P!", "passed", 75),
        ("P" * 19 + "F", "inconclusive", 300),
        pytest.param("??" + "P" * 98, "error", 38, id="too late to pass"),
        pytest.param("?" + "P" * 37 + "F" * 62, "error", 41, id="too late to fail"),
    ],
)
def test_reliable_runs_until_the_evidence_decides(pattern, verdict, trials):
    tally, started = play(RELIABLE, pattern)
    assert (tally.verdict, started) == (verdict, trials)


@pytest.mark.parametrize("error", "?!")
def test_reliable_that_reaches_its_limit_with_any_error_is_an_error(error):
    assert play(Gate(5, reliable=0.9), f"PPPP{error}")[0].verdict == "error"


def test_stop_ends_reliable_once_doubts_rule_out_a_pass():
    tally, started = play(RELIABLE, "P?", stop_early=True)
    assert (tally.verdict, started) == ("error", 6)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.8, 0.9, 0.95, 0.99])
def test_reliable_is_exactly_within_its_error_rates(rate):
    gate = Gate(RELIABLE_TRIALS if rate <= 0.95 else 1000, reliable=rate)
    assert 0.01 < chances(gate, rate)["passed"] <= 0.05
    assert chances(gate, rate - 0.02)["passed"] < chances(gate, rate)["passed"]
    better = chances(gate, 1 - (1 - rate) / 5)
    assert better["failed"] <= 0.05
    assert better["passed"] >= 0.95 or rate == 0.99  # Even 1,000 trials are too few for that rate.


def test_the_endings_so_far_take_in_every_order_of_results():
    assert sum(end.orders * 2 ** (10 - end.passes - end.failures) for end in endings(RELIABLE, 10)) == 2**10


def test_the_limits_themselves_are_allowed():
    assert play(Gate(), "P")[0].verdict == "passed" and play(Gate(2), "PF")[0].verdict == "failed"


def test_quick_failures_wait_their_turn_and_stop_further_launches():
    tally = Tally(RELIABLE)
    assert [tally.next_trial() for _ in range(4)] == [1, 2, 3, 4]
    tally.add(2, Result.FAIL)
    tally.add(3, Result.FAIL)
    tally.add(4, Result.FAIL)
    assert (tally.verdict, tally.next_trial()) == (None, None)
    tally.add(1, Result.FAIL)
    assert tally.verdict == "failed"
    assert [tally.counts(number) for number in range(1, 5)] == [True, True, False, False]


def test_any_number_of_jobs_starts_no_more_than_a_perfect_agent_needs():
    assert list(iter(Tally(RELIABLE).next_trial, None)) == list(range(1, 39))


def test_a_resumed_scenario_starts_only_the_missing_trials():
    tally = Tally(Gate(6))
    for number in (5, 1, 3):
        tally.add(number, Result.PASS)
    assert [tally.counts(number) for number in (4, 5)] == [False, True]
    assert list(iter(tally.next_trial, None)) == [2, 4, 6]


@settings(max_examples=150)
@given(
    st.text("PPPPPPF?!", min_size=1, max_size=30),
    st.sampled_from([Gate(12, 0.75), Gate(40, reliable=0.7)]),
    st.booleans(),
    st.integers(1, 8),
    st.randoms(use_true_random=True),
)
def test_the_order_of_finishing_changes_nothing(pattern, gate, stop_early, jobs, rng):
    tally, running = Tally(gate, stop_early), []
    while tally.verdict is None:
        while len(running) < jobs and (number := tally.next_trial()):
            running.append(number)
        number = running.pop(rng.randrange(len(running)))
        tally.add(number, RESULTS[pattern[(number - 1) % len(pattern)]])
    alone, _ = play(gate, pattern, stop_early)
    assert (tally.verdict, tally.reason) == (alone.verdict, alone.reason)


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        (Gate(0), "@trials=0"),
        (Gate(10, 1.5), "write 0.8"),
        (Gate(10, 0), "@pass_rate=0 "),
        (Gate(300, reliable=1), "no number of trials"),
        (Gate(300, reliable=1.5), "write 0.9"),
        (Gate(300, reliable=0), "write 0.9"),
        (Gate(300, reliable=float("nan")), "@reliable=nan"),
    ],
)
def test_a_gate_without_meaning_is_refused(gate, message):
    with pytest.raises(Refusal, match=message):
        gate.check()


def test_a_gate_that_is_too_short_to_pass_says_so_beforehand_and_afterwards():
    assert "needs 38" in Gate(37, reliable=0.9).shortfall
    assert Gate(38, reliable=0.9).shortfall is None
    tally, _ = play(Gate(10, reliable=0.9), "P")
    assert tally.verdict == "inconclusive"
    assert "needs 38" in tally.reason


def test_the_reason_gives_errors_apart():
    tally, _ = play(Gate(4), "PP?!")
    assert tally.reason == (
        "2 of 3 trials passed, 1 could not be decided, 1 met a fault of the service or set-up: "
        "the scenario is short of the 4 that it asks for."
    )


def test_the_statistics_load_no_numerical_library():
    code = "import sys, tdab_behave.scoring.ablation, tdab_behave.scoring.bisection; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "numpy"} & set(loaded)
