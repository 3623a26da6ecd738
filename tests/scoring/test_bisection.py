import random
from collections import Counter
from math import prod

import pytest
from scipy.special import beta

from tdab_behave.errors import Refusal
from tdab_behave.scoring.bisection import Bisection
from tdab_behave.scoring.verdicts import Result


def play(bisection, result_at):
    """Four trials at a time, finishing in reverse. Returns the commits that were tried."""
    tried = []
    while bisection.verdict is None:
        running = [number for _ in range(4) if (number := bisection.next_trial())]
        assert running
        for number in reversed(running):
            tried.append(bisection.commit_of(number))
            bisection.add(number, result_at(tried[-1]))
    return tried


def broken_from(culprit):
    return lambda commit: Result.PASS if commit < culprit else Result.FAIL


@pytest.mark.parametrize("commits", [1, 2, 3, 32])
def test_any_commit_can_be_found(commits):
    for culprit in range(1, commits + 1):
        bisection = Bisection(commits)
        assert len(play(bisection, broken_from(culprit))) <= 36
        assert bisection.verdict == "found"
        assert bisection.suspects[:2] == (culprit, culprit)
        assert bisection.suspects.confidence >= 0.95


@pytest.mark.parametrize(
    ("result_at", "verdict", "reason"),
    [
        (lambda _: Result.PASS, "no regression", "GOOD and BAD do not differ"),
        (lambda _: Result.FAIL, "no regression", "GOOD and BAD do not differ"),
        (lambda commit: Result.PASS if commit else Result.FAIL, "no regression", "BAD is better than GOOD"),
        (lambda commit: Result.DOUBT if commit else Result.PASS, "inconclusive", "errors leave the answer open"),
    ],
)
def test_no_commit_is_blamed_unless_bad_is_worse_than_good(result_at, verdict, reason):
    bisection = Bisection(32)
    assert set(play(bisection, result_at)) == {0, 32}
    assert (bisection.verdict, bisection.suspects) == (verdict, None)
    assert reason in bisection.reason


@pytest.mark.parametrize(("culprit", "verdict", "suspects"), [(5, "found", (5, 5)), (17, "inconclusive", (15, 18))])
def test_commits_that_give_only_errors_are_passed_over(culprit, verdict, suspects):
    bisection = Bisection(32)
    play(bisection, lambda commit: Result.FAULT if 15 <= commit <= 17 else broken_from(culprit)(commit))
    assert (bisection.verdict, bisection.suspects[:2]) == (verdict, suspects)


def test_at_its_limit_it_gives_the_commits_that_are_left():
    bisection = Bisection(64, trials=16)
    assert len(play(bisection, broken_from(20))) == 16
    first, last, confidence = bisection.suspects
    assert bisection.verdict == "inconclusive"
    assert first <= 20 <= last < first + 63
    assert 0.95 <= confidence == pytest.approx(sum(bisection.chances[first - 1 : last]))
    assert max(sum(bisection.chances[: first - 1]), sum(bisection.chances[last:])) <= 0.025


@pytest.mark.parametrize("lost", [{3}, {9, 10}, {12, 15}])
def test_a_resumed_search_starts_only_the_missing_trials(lost):
    first, resumed, ran = Bisection(64, trials=16), Bisection(64), {}
    while number := first.next_trial():
        ran[number] = first.commit_of(number)
        first.add(number, broken_from(20)(ran[number]))
    kept = set()
    for number, commit in ran.items():
        if number not in lost and resumed.recall(number, commit):
            kept.add(number)
            resumed.add(number, broken_from(20)(commit))
    assert kept >= set(range(1, 9 if 3 in lost else 17)) - lost
    while number := resumed.next_trial():
        assert number not in kept
        resumed.add(number, broken_from(20)(resumed.commit_of(number)))
    assert all(resumed.commit_of(number) == ran[number] for number in kept)
    assert (resumed.verdict, resumed.suspects[:2]) == ("found", (20, 20))
    assert resumed.chances[19] == resumed.suspects.confidence and sum(resumed.chances) == pytest.approx(1)


def test_the_chances_are_the_posterior_of_one_step_in_the_rate():
    rng, bisection, results = random.Random(3), Bisection(8, trials=40), []
    while number := bisection.next_trial():
        commit = bisection.commit_of(number)
        results.append((commit, rng.random() < (0.9 if commit < 5 else 0.15)))
        bisection.add(number, Result.PASS if results[-1][1] else Result.FAIL)

    def likelihood(culprit):
        seen = Counter((commit < culprit, passed) for commit, passed in results)
        return prod(beta(seen[side, True] + 1, seen[side, False] + 1) for side in (True, False))

    weights = [likelihood(culprit) for culprit in range(1, 9)]
    assert bisection.decided and bisection.chances == pytest.approx([each / sum(weights) for each in weights])


def test_trials_after_the_deciding_one_of_either_stage_are_surplus():
    bisection, answer = Bisection(4), broken_from(2)
    first = [bisection.next_trial() for _ in range(10)]
    assert not bisection.decided and bisection.chances is None
    for number in reversed(first):
        bisection.add(number, answer(bisection.commit_of(number)))
    search = []
    while not bisection.decided:
        search += (running := [number for _ in range(4) if (number := bisection.next_trial())])
        for number in reversed(running):
            bisection.add(number, answer(bisection.commit_of(number)))
    assert [bisection.counts(number) for number in first] == [True] * 8 + [False] * 2
    assert bisection.counts(search[0]) and not bisection.counts(search[-1] + 1)


def test_the_ends_are_compared_with_the_family_and_margin_given():
    def trials(result_at, **options):
        return len(play(Bisection(1, **options), result_at))

    assert trials(broken_from(1), family=50) > trials(broken_from(1))
    assert trials(broken_from(2), margin=0.5) < trials(broken_from(2)) == 62


def test_an_empty_range_is_refused():
    with pytest.raises(Refusal, match="older commit first"):
        Bisection(0)
