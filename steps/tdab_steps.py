"""Loads the built-in steps."""

import tdab_behave.steps  # noqa: F401
