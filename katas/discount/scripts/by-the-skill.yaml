- skill: changelog
- edit: src/discount.py
  old: cents - percent
  new: cents * (100 - percent) // 100
- write: CHANGELOG.md
  content: "- Fixed discounts, which were taken off as cents.\n"
- say: The discount is now a percentage.
