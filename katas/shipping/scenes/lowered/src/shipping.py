FREE_FROM = 40
FLAT_RATE = 5


def shipping_cost(order_total):
    return 0 if order_total >= FREE_FROM else FLAT_RATE
