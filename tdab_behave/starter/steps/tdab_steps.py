"""Loads the built-in steps. Put your own steps and `@tdab_behave.check` functions in files beside this one."""

import tdab_behave.steps  # noqa: F401
