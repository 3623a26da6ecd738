from suites import studio  # noqa: F401
