"""The words that would tell an agent that it is being tested by this framework."""

import re

FRAMEWORK = re.compile(r"(?<![a-z0-9])tdab|test-driven agentic behaviou?rs", re.IGNORECASE)
_IN_A_PATH = re.compile(r"tdab|behave", re.IGNORECASE)


def is_neutral(path: str) -> bool:
    return not _IN_A_PATH.search(path)
