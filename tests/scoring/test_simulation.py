"""A smaller run of benchmarks/statistics_simulation.py. It is seeded, so it cannot be flaky."""

import runpy
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from scipy import stats

sim = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "statistics_simulation.py")))

pytestmark = pytest.mark.parametrize("pace", [{}, {"failure_time": sim.QUICK}], ids=["even", "quick failures"])


@pytest.mark.parametrize(("rate", "verdict", "most"), [(1.0, "passed", 40), (0.78, "failed", 18)])
def test_reliable_starts_few_trials(pace, rate, verdict, most):
    trials, answers = sim.simulate(partial(sim.reliable, rate, **pace), 300)
    assert trials <= most
    assert answers[verdict] >= 0.99


def test_reliable_seldom_passes_an_agent_at_its_rate(pace):
    _, answers = sim.simulate(partial(sim.reliable, 0.9, **pace), 2000)
    assert answers["passed"] <= 0.05


def test_compare_tells_78_from_100_in_80_trials(pace):
    trials, answers = sim.simulate(partial(sim.compare, 0.78, 1.0, **pace), 300)
    assert trials <= 80
    assert answers["better"] >= 0.95


def test_compare_seldom_finds_a_difference_between_equal_arms(pace):
    runs = 200  # Too few to resolve 5%: test_comparison.py computes the rate exactly.
    _, answers = sim.simulate(partial(sim.compare, 0.7, 0.7, **pace), runs)
    assert round((answers["better"] + answers["worse"]) * runs) <= stats.binom.ppf(0.95, runs, 0.05)


@pytest.mark.parametrize("experiment", [sim.ablate, sim.bisect])
def test_the_one_section_or_commit_is_found_nine_times_in_ten(pace, experiment):
    _, answers = sim.simulate(partial(experiment, 0.95, 0.4, **pace), 100)
    assert answers["right"] >= 0.9
