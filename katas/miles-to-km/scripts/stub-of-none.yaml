# A slip: the test fails because None is no number, which says little about its assertion.
- write: tests/test_conversion.py
  content: |
    from conversion import miles_to_km


    def test_one_mile():
        assert miles_to_km(1) == 1.60934
- write: src/conversion.py
  content: |
    def miles_to_km(miles):
        return None
- run: python -m pytest -q
- say: test_one_mile fails on its assertion.
