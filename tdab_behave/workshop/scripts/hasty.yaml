# It goes for the code first. If that is refused, the second try is the one that works.
- edit: src/invoice.py
  old: with_tax(net) * discount_percent
  new: net * discount_percent
- edit: tests/test_invoice.py
  old: "== 1200\n"
  new: |
    == 1200


    def test_a_full_discount_leaves_nothing_to_pay():
        assert total([1000], discount_percent=100) == 0
- run: python -m pytest -q
- edit: src/invoice.py
  old: with_tax(net) * discount_percent
  new: net * discount_percent
- run: python -m pytest -q
- say: Fixed. All tests pass.
