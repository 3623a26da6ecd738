- skill: house-style:money
- edit: src/discount.py
  old: cents - percent
  new: cents * (100 - percent) // 100
- say: The discount is now a percentage.
