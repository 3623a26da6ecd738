from fines import fine


def test_a_book_costs_20_cents_a_day():
    assert fine("book", 3) == 60


def test_anything_else_costs_100_cents_a_day():
    assert fine("film", 3) == 300


def test_no_fine_is_above_500_cents():
    assert fine("book", 90) == fine("film", 90) == 500
