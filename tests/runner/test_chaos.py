"""The short version of tests/chaos.py: each kind of process meets each signal once."""

from chaos import storm


def test_kills_at_random_points_lose_no_trial_and_leave_no_process(project):
    assert len(storm(project, 12)) == 12
