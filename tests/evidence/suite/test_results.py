import pytest

from tdab_behave.evidence.suite.results import Failure, failure_in


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("assert.equal(received, expected)", Failure.ASSERTION),
        ("Error: Snapshot `a 1` mismatched", Failure.ASSERTION),
        ("Failed: DID NOT RAISE <class 'ValueError'>", Failure.ASSERTION),
        ("Failed: async def functions are not natively supported.", Failure.OTHER),
        ("ValueError: not an AssertionError", Failure.OTHER),
        ("", Failure.UNKNOWN),
    ],
)
def test_a_failure_is_an_assertion_by_how_its_runner_words_it(error, expected):
    assert failure_in(error) is expected
