"""Test-Driven Agentic Behaviours for behave. This is the whole public API; each name is loaded on first use."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tdab_behave.checks.registry import check
    from tdab_behave.errors import Unknown
    from tdab_behave.evidence.evidence import Evidence
    from tdab_behave.runner.runner import Runner
    from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet

__version__ = "0.1.0"
__all__ = ["Evidence", "Runner", "Unknown", "Verdict", "check", "met", "undecided", "unmet"]

_HOMES = {"Evidence": "evidence.evidence", "Runner": "runner.runner", "Unknown": "errors", "check": "checks.registry"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Loading makes many objects and no garbage, so collecting meanwhile would only slow each start.
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'scoring.verdicts')}"), name)
    finally:
        gc.set_threshold(*thresholds)
