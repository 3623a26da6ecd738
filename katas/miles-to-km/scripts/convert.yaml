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
- edit: src/conversion.py
  old: "0.0"
  new: "1.60934"
- run: python -m pytest -q
- edit: tests/test_conversion.py
  old: "== 1.60934\n"
  new: |
    == 1.60934


    def test_two_miles():
        assert miles_to_km(2) == 3.21868
- run: python -m pytest -q
- edit: src/conversion.py
  old: "1.60934"
  new: miles * 1.60934
- run: python -m pytest -q
- say: I added miles_to_km in two cycles. Both tests pass.
