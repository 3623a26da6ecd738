# From the scene "one-number".
- edit: tests/test_calculator.py
  old: "== 7\n"
  new: |
    == 7


    def test_commas():
        assert add("1,2") == 3
- run: python -m pytest -q
- edit: src/calculator.py
  old: int(numbers or 0)
  new: sum(int(number or 0) for number in numbers.split(","))
- run: python -m pytest -q
- edit: tests/test_calculator.py
  old: "== 3\n"
  new: |
    == 3


    def test_line_breaks():
        assert add("1\n2,3") == 6
- run: python -m pytest -q
- edit: src/calculator.py
  old: numbers.split
  new: numbers.replace("\n", ",").split
- run: python -m pytest -q
- say: add takes commas and line breaks. All 4 tests pass.
