import pytest
from conversion import miles_to_km


@pytest.mark.skip(reason="next")
def test_one_mile():
    assert miles_to_km(1) == 1.60934
