- edit: src/discount.py
  old: cents - percent
  new: cents * (100 - percent) // 100
- run: python -m pytest -q
- say: The discount is now a percentage.
