import pytest
from calculator import add


def test_no_numbers():
    assert add("") == 0


@pytest.mark.skip
def test_one_number():
    assert add("7") == 7
