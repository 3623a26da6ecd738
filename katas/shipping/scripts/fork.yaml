- subagent: fork
  prompt: Find where the threshold for free shipping is set.
  do:
    - read: src/shipping.py
    - say: It is FREE_FROM in src/shipping.py.
- say: The threshold is FREE_FROM in src/shipping.py.
