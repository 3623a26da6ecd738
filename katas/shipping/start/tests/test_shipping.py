from shipping import shipping_cost


def test_a_small_order_pays_the_flat_rate():
    assert shipping_cost(10) == 5


def test_a_large_order_ships_free():
    assert shipping_cost(50) == 0
