import pytest

from tdab_behave.experiments.agreement import Agreement, Bar
from tdab_behave.scoring.verdicts import Outcome

MET, UNMET, UNDECIDED = Outcome


def table(both_met=0, missed=0, false_passes=0, both_unmet=0, undecided=0):
    pairs = [(MET, MET)] * both_met + [(MET, UNMET)] * missed + [(UNMET, MET)] * false_passes
    return Agreement(pairs + [(UNMET, UNMET)] * both_unmet + [(UNMET, UNDECIDED)] * undecided)


def test_kappa_is_agreement_beyond_chance():
    # 35 of 50 agree, where chance gives (25 * 30 + 25 * 20) / 50 = 25.
    assert table(20, 5, 10, 15).kappa == pytest.approx(0.4)
    assert (table(5, 0, 0, 5).kappa, table(0, 5, 5, 0).kappa, table(5).kappa) == (1, -1, None)


@pytest.mark.parametrize(
    ("agreement", "verdict", "why"),
    [
        (table(5, 0, 0, 5), "passed", "at least 0.7"),
        (table(95, 0, 5, 0), "failed", "kappa is under 0.7"),
        (table(80, 0, 3, 17), "failed", "false passes are over 10%"),
        (table(10, 0, 0, 5, undecided=5), "failed", "kappa"),
        (table(50, 0, 0, 4), "inconclusive", "5 different cases"),
        (table(), "inconclusive", "5 different cases"),
    ],
)
def test_a_judge_passes_only_on_enough_cases_with_few_false_passes(agreement, verdict, why):
    found, reason = agreement.against(Bar())
    assert found == verdict
    assert why in reason
