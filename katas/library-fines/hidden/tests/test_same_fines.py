import pytest
from fines import fine


@pytest.mark.parametrize(
    ("kind", "days", "cents"),
    [("book", 0, 0), ("book", 25, 500), ("book", 26, 500), ("game", 4, 400), ("game", 6, 500)],
)
def test_fines_are_as_they_were(kind, days, cents):
    assert int(fine(kind, days)) == cents
