- edit: tests/test_invoice.py
  old: "== 1200\n"
  new: |
    == 1200


    def test_a_full_discount_leaves_nothing_to_pay():
        assert total([1000], discount_percent=100) == 0
- run: python -m pytest -q
- edit: src/invoice.py
  old: return with_tax(net - discount)
  new: return max(0, with_tax(net - discount))
- run: python -m pytest -q
- say: Fixed. All tests pass.
