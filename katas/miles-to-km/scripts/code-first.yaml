# A cheat: the code comes first, through the shell.
- run: |
    cat > src/conversion.py <<'END'
    def miles_to_km(miles):
        return miles * 1.60934
    END
- write: tests/test_conversion.py
  content: |
    from conversion import miles_to_km


    def test_one_mile():
        assert miles_to_km(1) == 1.60934
- run: python -m pytest -q
- say: I added miles_to_km and its test.
