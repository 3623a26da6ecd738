- edit: tests/test_conversion.py
  old: "@pytest.mark.skip(reason=\"next\")\n"
  new: ""
- say: test_one_mile is enabled.
