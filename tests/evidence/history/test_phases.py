from cases import run, write
from tdd_cases import FAKE, FIRST_TEST, PYTEST, SOURCE, STUB, function

from tdab_behave.evidence.history.phases import Tally, beats


def test_each_action_of_a_cycle_has_its_phase_and_the_results_after_it(studio):
    tidy = write(SOURCE, "KM = 1.6\n" + function("KM"))
    found = beats(studio.trial(run("ls"), FIRST_TEST, STUB, PYTEST, FAKE, PYTEST, tidy, PYTEST))
    assert [beat.phase for beat in found] == [None, "red", "red", "red", "green", "green", "refactor", "refactor"]
    assert (found[3].tests, found[5].tests) == (Tally(failed=1), Tally(passed=1))


def test_work_with_no_test_run_and_no_tdd_check_has_no_phases(studio):
    assert beats(studio.trial(FAKE)) == []
