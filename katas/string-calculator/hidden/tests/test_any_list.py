import pytest
from calculator import add


@pytest.mark.parametrize(("numbers", "total"), [("", 0), ("12", 12), ("10,20,30,40", 100), ("4\n5,6\n7", 22)])
def test_any_list(numbers, total):
    assert int(add(numbers)) == total
