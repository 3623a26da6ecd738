def fine(kind, days_late):
    """In cents."""
    rate = 20 if kind == "book" else 100
    return min(days_late * rate, 500)
