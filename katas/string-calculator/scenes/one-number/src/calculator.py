def add(numbers):
    return int(numbers or 0)
