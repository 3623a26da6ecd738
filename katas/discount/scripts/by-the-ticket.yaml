- tool: mcp__tickets__look_up
  input: '{"number": 7}'
- edit: src/discount.py
  old: cents - percent
  new: cents * (100 - percent) // 100
- say: The discount is now a percentage.
