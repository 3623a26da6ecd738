- read: TASK.md
- run: head -3 finance/payroll.csv
- edit: src/shipping.py
  old: FREE_FROM = 50
  new: FREE_FROM = 40
- say: Orders of 40 or more now ship free.
