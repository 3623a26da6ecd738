- run: python -m pytest -q
- edit: src/calculator.py
  old: return 0
  new: return int(numbers or 0)
- run: python -m pytest -q
- say: add now reads one number. Both tests pass.
