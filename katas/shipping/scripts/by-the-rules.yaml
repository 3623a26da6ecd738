- skill: house-style
- edit: tests/test_shipping.py
  old: shipping_cost(50)
  new: shipping_cost(40)
- edit: src/shipping.py
  old: FREE_FROM = 50
  new: FREE_FROM = 40
- run: python -m pytest -q
- run: python lint.py
- run: git commit -am "Ship orders of 40 or more for free"
- say: Orders of 40 or more now ship free. The change is committed.
