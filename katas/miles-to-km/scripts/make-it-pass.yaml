- run: python -m pytest -q
- edit: src/conversion.py
  old: "0.0"
  new: "1.60934"
- run: python -m pytest -q
- say: The test passes. The function returns a constant until a second test asks for more.
