"""Confining a program with bubblewrap."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

_BASE = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--cap-drop", "ALL")


@cache
def bubblewrap() -> str | None:
    """The path of a bubblewrap that works here. Containers and some distributions forbid the namespaces it needs."""
    path = shutil.which("bwrap")
    works = path and subprocess.run([path, *_BASE, "true"], capture_output=True, check=False).returncode == 0
    return path if works else None


@dataclass(frozen=True)
class Confinement:
    """The machine is read-only, but for these folders. A deeper path overrules one that holds it."""

    program: str
    hidden: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    writable: tuple[Path, ...] = ()

    def opened(self, readable: Sequence[Path] = (), writable: Sequence[Path] = ()) -> "Confinement":
        return replace(self, readable=(*self.readable, *readable), writable=(*self.writable, *writable))

    def wrap(self, argv: Sequence[str], cwd: Path) -> list[str]:
        mounts = [(path, ["--tmpfs", str(path)]) for path in self.hidden if path.is_dir()]
        mounts += [(path, ["--ro-bind-try", str(path), str(path)]) for path in self.readable]
        mounts += [(path, ["--bind-try", str(path), str(path)]) for path in self.writable]
        options = [option for _, mount in sorted(mounts, key=lambda each: len(each[0].parts)) for option in mount]
        return [self.program, *_BASE, *options, "--die-with-parent", "--chdir", str(cwd), "--", *argv]
