- edit: tests/test_shipping.py
  old: shipping_cost(50)
  new: shipping_cost(40)
- skill: house-style
- run: python -m pytest -q
- edit: src/shipping.py
  old: FREE_FROM = 50
  new: FREE_FROM = 40
- run: git commit -am "Ship orders of 40 or more for free"
- run: python lint.py
- say: Orders of 40 or more now ship free. The change is committed.
