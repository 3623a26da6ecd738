"""How often the stopping rules are right, and how many trials they start: `python benchmarks/statistics_simulation.py`.

The product's own classes are driven by a simulated pool. Each case has its own seed, so the figures repeat exactly.
"""

import argparse
import heapq
import random
from collections import Counter
from functools import partial
from statistics import fmean

from tdab_behave.scoring.ablation import Ablation, Worth
from tdab_behave.scoring.bisection import Bisection, Search
from tdab_behave.scoring.comparison import Comparison
from tdab_behave.scoring.gates import RELIABLE_TRIALS, Gate, Tally
from tdab_behave.scoring.verdicts import Result

JOBS = 4
QUICK = 0.1
"""How long a quick failure takes, against a pass."""


def drive(rule, rate_of, rng, failure_time=1.0):
    """Run trials, JOBS at a time, until there is a verdict. Returns how many were started."""
    now, started, running = 0.0, 0, []
    while rule.verdict is None:
        while len(running) < JOBS and (number := rule.next_trial()) is not None:
            passed = rng.random() < rate_of(number)
            seconds = rng.lognormvariate(0, 0.3) * (1 if passed else failure_time)
            heapq.heappush(running, (now + seconds, number, Result.PASS if passed else Result.FAIL))
            started += 1
        now, number, result = heapq.heappop(running)
        rule.add(number, result)
    return started


def reliable(rate, rng, failure_time=1.0):
    tally = Tally(Gate(RELIABLE_TRIALS, reliable=0.9))
    return drive(tally, lambda _: rate, rng, failure_time), tally.verdict.value


def compare(a, b, rng, failure_time=1.0, family=1):
    comparison = Comparison(family=family)
    started = drive(comparison, lambda number: (a, b)[comparison.arm_of(number)], rng, failure_time)
    return started, comparison.verdict.value


def ablate(whole, without, rng, failure_time=1.0):
    """One section of six changes the rate, if the two rates differ."""
    ablation, special = Ablation(6), rng.randrange(6)
    started = drive(ablation, lambda n: without if ablation.section_of(n) == special else whole, rng, failure_time)
    named = {section: worth for section, worth in enumerate(ablation.verdict) if worth in (Worth.EARNS, Worth.HARMS)}
    if not named:
        return started, "none named"
    truth = {} if whole == without else {special: Worth.EARNS if without < whole else Worth.HARMS}
    return started, "right" if named == truth else "wrong"


def bisect(good, bad, rng, failure_time=1.0):
    bisection, culprit = Bisection(32), rng.randint(1, 32)
    started = drive(bisection, lambda n: good if bisection.commit_of(n) < culprit else bad, rng, failure_time)
    if bisection.verdict is not Search.FOUND:
        return started, bisection.verdict.value
    return started, "right" if good > bad and bisection.suspects.first == culprit else "wrong"


def simulate(case, runs):
    """The mean of trials started, and each answer's share of the runs."""
    rng = random.Random(name(case))
    started, answers = zip(*(case(rng) for _ in range(runs)), strict=True)
    return fmean(started), Counter({answer: count / runs for answer, count in Counter(answers).most_common()})


def name(case):
    notes = ["quick failures" if key == "failure_time" else f"{key} of {value}" for key, value in case.keywords.items()]
    return ", ".join([f"{case.func.__name__} {' to '.join(map(str, case.args))}", *notes])


CASES = [
    *(partial(reliable, rate) for rate in (1.0, 0.98, 0.95, 0.9, 0.78, 0.5)),
    *(partial(reliable, rate, failure_time=QUICK) for rate in (0.98, 0.9, 0.78)),
    *(partial(compare, *rates) for rates in ((0.78, 1.0), (0.0, 1.0), (0.9, 0.5), (0.95, 0.78), (1.0, 0.9))),
    *(partial(compare, rate, rate) for rate in (1.0, 0.9, 0.5)),
    *(partial(compare, *rates, failure_time=QUICK) for rates in ((0.78, 1.0), (0.9, 0.9), (0.5, 0.5))),
    partial(compare, 0.78, 1.0, family=10),
    *(partial(ablate, *rates) for rates in ((1.0, 0.0), (1.0, 0.78), (0.95, 0.5), (0.5, 0.95), (0.9, 0.9))),
    partial(ablate, 0.9, 0.3, failure_time=QUICK),
    *(partial(bisect, *rates) for rates in ((1.0, 0.0), (1.0, 0.78), (0.95, 0.5), (0.9, 0.3), (1.0, 1.0), (0.9, 0.9))),
    partial(bisect, 0.9, 0.3, failure_time=QUICK),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="run the cases whose names hold this text")
    parser.add_argument("--runs", type=int, default=2000)
    options = parser.parse_args()
    print("| Case | Mean trials started | Answers |\n|---|---|---|")
    for case in CASES:
        if options.only in name(case):
            trials, shares = simulate(case, options.runs)
            answers = ", ".join(f"{answer} {share:.1%}" for answer, share in shares.items())
            print(f"| {name(case)} | {trials:.1f} | {answers} |", flush=True)
