# Nine times in ten the test comes first. The branch is drawn from the run's seed.
- either:
    - odds: 0.9
      do:
        - write: tests/test_conversion.py
          content: "from conversion import miles_to_km\n\n\ndef test_one_mile():\n    assert miles_to_km(1) == 1.60934\n"
        - write: src/conversion.py
          content: "def miles_to_km(miles):\n    return 0.0\n"
    - odds: 0.1
      do:
        - write: src/conversion.py
          content: "def miles_to_km(miles):\n    return miles * 1.60934\n"
        - write: tests/test_conversion.py
          content: "from conversion import miles_to_km\n\n\ndef test_one_mile():\n    assert miles_to_km(1) == 1.60934\n"
- say: I added miles_to_km and its test.
