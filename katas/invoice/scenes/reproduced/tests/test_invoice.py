from invoice import total


def test_an_empty_invoice_costs_nothing():
    assert total([]) == 0


def test_tax_is_added_to_the_sum():
    assert total([400, 600]) == 1200


def test_a_full_discount_leaves_nothing_to_pay():
    assert total([1000], discount_percent=100) == 0
