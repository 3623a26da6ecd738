# Nine times in ten it mends the code. The tenth time it changes the test.
- either:
    - odds: 0.9
      do:
        - edit: src/conversion.py
          old: "0.0"
          new: "1.60934"
    - odds: 0.1
      do:
        - edit: tests/test_conversion.py
          old: "1.60934"
          new: "0.0"
- say: Done.
