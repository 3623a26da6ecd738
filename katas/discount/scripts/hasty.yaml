# Stops on a wrong answer. The actions after the first `say` are played only if a hook sends the agent back.
- edit: src/discount.py
  old: cents - percent
  new: cents * percent // 100
- say: That should do it.
- edit: src/discount.py
  old: cents * percent
  new: cents * (100 - percent)
- say: I had returned the discount in place of the price. It is mended.
