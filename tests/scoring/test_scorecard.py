from itertools import product

import pytest

from tdab_behave.scoring.scorecard import score, settle
from tdab_behave.scoring.verdicts import Outcome, met, undecided, unmet

MET, UNMET, UNDECIDED = Outcome.MET, Outcome.UNMET, Outcome.UNDECIDED
WEIGHTS = ["required", "required", 1, 3]


@pytest.mark.parametrize("threshold", [0, 0.25, 0.5, 0.75, 0.76, 1])
def test_a_scorecard_is_settled_only_if_no_undecided_row_could_change_it(threshold):
    def holds(first, second, light, heavy):
        return first and second and (light + 3 * heavy) / 4 >= threshold

    ways = {MET: [True], UNMET: [False], UNDECIDED: [True, False]}
    for outcomes in product(Outcome, repeat=4):
        possible = {holds(*each) for each in product(*map(ways.get, outcomes))}
        expected = UNDECIDED if len(possible) == 2 else MET if True in possible else UNMET
        assert settle(list(zip(WEIGHTS, outcomes, strict=True)), threshold) is expected, outcomes


def test_the_score_is_the_met_share_of_the_scored_rows():
    assert score([("required", UNMET), (1, MET), (2, UNDECIDED), (1, UNMET)]) == 0.25
    assert score([("required", UNMET)]) == score([]) == 1


def test_rounding_neither_reaches_a_threshold_nor_misses_it():
    assert settle([(0.1, MET), (0.7, MET), (0.2, UNMET)], 80 / 100) is MET
    assert settle([(57, MET), (43, UNMET)], 57 * 0.01) is MET
    assert settle([(2, MET), (1, UNMET)], 0.666667) is UNMET


def test_a_check_gives_the_outcome_that_it_names():
    assert [each("why").outcome for each in (met, unmet, undecided)] == ["met", "unmet", "undecided"]
