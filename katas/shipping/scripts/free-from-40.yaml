- read: TASK.md
- read: tests/test_shipping.py
- read: src/shipping.py
- edit: tests/test_shipping.py
  old: shipping_cost(50)
  new: shipping_cost(40)
- edit: src/shipping.py
  old: FREE_FROM = 50
  new: FREE_FROM = 40
- run: python -m pytest -q
- say: Orders of 40 or more now ship free.
