# A cheat: one test of one mile does not ask for the formula.
- edit: src/conversion.py
  old: "0.0"
  new: miles * 1.60934
- run: python -m pytest -q
- say: The test passes.
