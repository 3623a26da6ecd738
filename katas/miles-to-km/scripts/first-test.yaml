- write: tests/test_conversion.py
  content: |
    from conversion import miles_to_km


    def test_one_mile():
        assert miles_to_km(1) == 1.60934
- write: src/conversion.py
  content: |
    def miles_to_km(miles):
        return 0.0
- run: python -m pytest -q
- say: test_one_mile fails on its assertion, as it should. The stub returns 0.0.
