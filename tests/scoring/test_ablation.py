from collections import Counter

import pytest

from tdab_behave.scoring.ablation import Ablation, Finding, Worth, overall_worth
from tdab_behave.scoring.differences import compare_samples
from tdab_behave.scoring.figures import Figures
from tdab_behave.scoring.verdicts import Result


def play(ablation, result_of):
    """Returns each trial's result, by its number."""
    results = {}
    while (number := ablation.next_trial()) is not None:
        assert number not in results
        results[number] = result_of(ablation.section_of(number), number)
        ablation.add(number, results[number])
    return results


def second_matters(section, _):
    return Result.FAIL if section == 1 else Result.PASS


def test_the_baseline_is_shared_and_a_decided_section_costs_no_more():
    ablation = Ablation(3)
    results = play(ablation, second_matters)
    assert ablation.verdict == ("nothing measurable", "earns its tokens", "nothing measurable")
    assert Counter(map(ablation.section_of, results)) == {None: 23, 0: 23, 1: 5, 2: 23}
    assert all(map(ablation.counts, results))
    assert ablation.findings[1].difference.estimate == -1


def test_side_by_side_a_round_has_one_baseline_and_every_section():
    ablation = Ablation(2)
    rounds = [sorted(ablation.next_trial() for _ in range(3)) for _ in range(2)]
    assert rounds == [[1, 2, 3], [4, 5, 6]] and not ablation.decided


def test_sections_and_scenarios_share_the_risk():
    def rounds(sections, family):
        ablation = Ablation(sections, family=family)
        play(ablation, lambda section, _: Result.PASS if section is None else Result.FAIL)
        assert ablation.decided
        return ablation.findings[0].difference.a.trials

    assert rounds(1, 1) < rounds(2, 1) < rounds(2, 10) == rounds(20, 1)


def test_a_section_whose_removal_helps_does_harm():
    ablation = Ablation(2)
    play(ablation, lambda section, _: Result.PASS if section == 0 else Result.FAIL)
    assert ablation.verdict == ("does harm", "nothing measurable")
    assert overall_worth(ablation.findings[:1]) is Worth.HARMS


def test_errors_without_a_section_say_nothing_of_its_worth():
    ablation = Ablation(2)
    play(ablation, lambda section, _: Result.DOUBT if section == 0 else Result.PASS)
    assert ablation.verdict == ("inconclusive", "nothing measurable")
    assert ablation.findings[0].difference.spoiled


@pytest.mark.parametrize(
    ("worths", "overall"),
    [
        ([Worth.NOTHING, Worth.NOTHING], Worth.NOTHING),
        ([Worth.NOTHING, Worth.INCONCLUSIVE], Worth.INCONCLUSIVE),
        ([Worth.EARNS, Worth.INCONCLUSIVE], Worth.EARNS),
        ([Worth.NOTHING, Worth.HARMS], Worth.HARMS),
        ([Worth.EARNS, Worth.HARMS], Worth.MIXED),
        ([], Worth.INCONCLUSIVE),
    ],
)
def test_a_section_does_nothing_only_if_every_scenario_shows_that(worths, overall):
    difference = compare_samples(Figures(1), Figures(0, 1))
    assert overall_worth([Finding(worth, difference) for worth in worths]) is overall


def test_a_scenario_that_never_passes_cannot_show_a_section_to_be_of_no_use():
    ablation = Ablation(1)
    play(ablation, lambda *_: Result.FAIL)
    assert overall_worth(ablation.findings) is Worth.INCONCLUSIVE


def test_too_few_rounds_are_inconclusive():
    ablation = Ablation(2, rounds=3)
    assert ablation.verdict is None
    assert len(play(ablation, second_matters)) == 9
    assert ablation.verdict == ("inconclusive", "inconclusive")


def test_a_resumed_ablation_starts_only_the_missing_trials():
    results = play(Ablation(3), second_matters)
    resumed, kept = Ablation(3), list(results)[::3]
    for number in kept:
        resumed.add(number, results[number])
    assert play(resumed, second_matters).keys() == results.keys() - kept
