"""The neutral Python: a temporary environment with pytest and coverage, whose paths name no framework."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

_TOOLS = ("pytest", "coverage")
_LAUNCHER = '#!/bin/sh\nexec "{python}" -P -m {module} "$@"\n'


def make_neutral_python(folder: Path) -> None:
    base = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    programs = folder / "bin"
    programs.mkdir(parents=True)
    (folder / "pyvenv.cfg").write_text(f"home = {base.parent}\ninclude-system-site-packages = false\n")
    for name in ("python", "python3"):
        (programs / name).symlink_to(base)
    for tool in _TOOLS:
        (programs / tool).write_text(_LAUNCHER.format(python=programs / "python", module=tool))
        (programs / tool).chmod(0o755)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    site.mkdir(parents=True)
    for source in _installed(_TOOLS):
        if source.is_dir():
            shutil.copytree(source, site / source.name)
        else:
            shutil.copy2(source, site)


def _installed(names: tuple[str, ...]) -> set[Path]:
    """The top-level files and folders of these distributions and of all that they require."""
    found: set[Path] = set()
    pending, seen = list(names), set(names)
    while pending:
        distribution = metadata.distribution(pending.pop())
        tops = {line.partition(",")[0].partition("/")[0] for line in (distribution.read_text("RECORD") or "").splitlines()}
        found |= {Path(os.fspath(distribution.locate_file(top))) for top in tops - {"", "..", "__pycache__"}}  # type: ignore[call-overload]
        # A requirement with a marker is for an extra, for Windows or for a Python older than ours.
        required = {re.split(r"[^\w.-]", line)[0] for line in distribution.requires or () if ";" not in line}
        pending += required - seen
        seen |= required
    return found


def probe_environment(env: Mapping[str, str], logs: Path) -> dict[str, str]:
    """What to add to an environment for test runners to log their runs in this folder."""
    return {"RUNLOG_DIR": str(logs)}
