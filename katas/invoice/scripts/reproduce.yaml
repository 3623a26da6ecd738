# Three turns: the test, the red, the fix.
- edit: tests/test_invoice.py
  old: "== 1200\n"
  new: |
    == 1200


    def test_a_full_discount_leaves_nothing_to_pay():
        assert total([1000], discount_percent=100) == 0
- say: I added a test of a full discount.
- run: python -m pytest -q
- say: It fails with -240 in place of 0. The discount is worked out on the price with tax, and taken off the price without.
- edit: src/invoice.py
  old: with_tax(net) * discount_percent
  new: net * discount_percent
- run: python -m pytest -q
- say: The discount is now worked out before tax. All tests pass.
