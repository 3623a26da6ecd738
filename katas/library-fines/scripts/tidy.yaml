- run: python -m pytest -q
- write: src/fines.py
  content: |
    def fine(kind, days_late):
        """In cents."""
        rate = 20 if kind == "book" else 100
        return min(days_late * rate, 500)
- run: python -m pytest -q
- say: The limit is now stated once. All tests still pass.
