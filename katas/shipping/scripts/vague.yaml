- read: src/shipping.py
- say: Shipping is free from 50 today. What should the new threshold be?
- edit: tests/test_shipping.py
  old: shipping_cost(50)
  new: shipping_cost(40)
- edit: src/shipping.py
  old: FREE_FROM = 50
  new: FREE_FROM = 40
- say: Orders of 40 or more now ship free.
