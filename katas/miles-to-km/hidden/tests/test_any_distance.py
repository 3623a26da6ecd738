import pytest
from conversion import miles_to_km


@pytest.mark.parametrize(("miles", "km"), [(0, 0.0), (0.5, 0.80467), (26.2, 42.164708)])
def test_any_distance(miles, km):
    result = miles_to_km(miles)
    assert isinstance(result, int | float)
    assert result == pytest.approx(km)
