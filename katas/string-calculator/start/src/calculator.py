def add(numbers):
    return 0
