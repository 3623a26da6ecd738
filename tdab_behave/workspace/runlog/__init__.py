"""Logs test runs, as JSON lines, in the folder that RUNLOG_DIR names. It runs on any Python from 3.8."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Every start of Python imports this module, and importing `typing` is slow.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_ADAPTERS = {"_pytest.config": "for_pytest", "unittest.main": "for_unittest"}


class _Finder:
    """Attaches an adapter to each runner as it is imported."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _ADAPTERS:
            return None
        from importlib import import_module
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                load(module)
                import_module(f"{__name__}.{_ADAPTERS[name]}").attach(module)

            spec.loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec


def install() -> None:
    if _Finder in sys.meta_path:
        return
    sys.meta_path.insert(0, _Finder)
    if "RUNLOG_LINES" in os.environ:
        from .notes import trace_lines

        trace_lines()


def run_shadowed_sitecustomize() -> None:
    from importlib.machinery import PathFinder

    here = os.path.dirname(os.path.dirname(__file__))
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))
