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
- say: A second test forced the formula. Both tests pass.
