def fine(kind, days_late):
    """In cents."""
    if kind == "book":
        amount = days_late * 20
        if amount > 500:
            amount = 500
        return amount
    amount = days_late * 100
    if amount > 500:
        amount = 500
    return amount
