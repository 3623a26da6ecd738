"""Confining a program with bubblewrap."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from pathlib import Path

_BASE = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--cap-drop", "ALL")


class Reach(IntEnum):
    """What a confined program may do with a path. A deeper path overrules one that holds it; at one path, the later."""

    HIDDEN = 0
    READABLE = 1
    WRITABLE = 2
    SECRET = 3
    """Hidden, even if a profile opens this very folder."""


@cache
def bubblewrap() -> str | None:
    """The path of a bubblewrap that works here. Containers and some distributions forbid the namespaces it needs."""
    path = shutil.which("bwrap")
    works = path and subprocess.run([path, *_BASE, "true"], capture_output=True, check=False).returncode == 0
    return path if works else None


@dataclass(frozen=True)
class Confinement:
    """The machine is read-only, but for what its rules say."""

    program: str
    ledger: Path
    """The rules for all of a run's programs. It is a file, as a step may name a kata after its trial has forked."""
    own: tuple[tuple[Reach, str], ...] = ()
    tmp: Path | None = None
    """A folder, itself out of reach, that stands in for /tmp. With none, each program finds /tmp empty."""

    def decree(self, reach: Reach, paths: Iterable[Path]) -> None:
        """Add rules for the whole run."""
        with self.ledger.open("ab") as file:
            file.write(b"".join(b"%d%s\0" % (reach, os.fsencode(path)) for path in paths))

    def opened(self, readable: Sequence[Path] = (), writable: Sequence[Path] = ()) -> "Confinement":
        more = [(Reach.READABLE, str(path)) for path in readable] + [(Reach.WRITABLE, str(path)) for path in writable]
        return replace(self, own=(*self.own, *((reach, os.path.normpath(path)) for reach, path in more)))

    def keeps_secret(self, path: Path) -> bool:
        real = f"{os.path.realpath(path)}/"
        return any(reach is Reach.SECRET and real.startswith(f"{secret}/") for reach, secret in self._decreed())

    def closed(self) -> set[Path]:
        """All that is hidden for the whole run."""
        return {Path(path) for reach, path in self._decreed() if reach in (Reach.HIDDEN, Reach.SECRET)}

    def wrap(self, argv: Sequence[str], cwd: Path) -> list[str]:
        return [self.program, *_BASE, *self._mounts(), "--die-with-parent", "--chdir", str(cwd), "--", *argv]

    def _mounts(self) -> Iterator[str]:
        in_view = {"": True}
        rules = sorted(self._rules(), key=lambda rule: (rule[1].count("/"), rule))
        for reach, path in rules:
            holder = path
            while holder not in in_view:
                holder = holder.rpartition("/")[0]
            if reach in (Reach.READABLE, Reach.WRITABLE):
                if in_view[holder] and os.path.islink(path):
                    continue  # bubblewrap mounts nothing on a link, such as /bin/sh. Its target has a rule of its own.
                in_view[path] = True
                yield from ("--bind-try" if reach is Reach.WRITABLE else "--ro-bind-try", path, path)
            elif in_view[holder] and os.path.exists(path):
                # What is out of view already gets no mount, which would only give its name away.
                in_view[path] = False
                yield from ("--tmpfs", path) if os.path.isdir(path) else ("--ro-bind", os.devnull, path)
                if self.tmp and path == "/tmp":
                    yield from _standing_in(self.tmp, rules)

    def _decreed(self) -> set[tuple[Reach, str]]:
        lines = os.fsdecode(self.ledger.read_bytes()).split("\0")[:-1]
        return {(Reach(int(line[0])), line[1:]) for line in lines}

    def _rules(self) -> set[tuple[Reach, str]]:
        rules = self._decreed()
        closed = [(reach, path) for reach, path in rules if reach in (Reach.HIDDEN, Reach.SECRET)]
        for _, link in self.own:
            if (real := os.path.realpath(link)) != link:
                # A folder that is opened through a link would show, under that name, all that is hidden inside it.
                inside = [(reach, path) for reach, path in closed if f"{path}/".startswith(f"{real}/")]
                rules |= {(reach, link + path.removeprefix(real)) for reach, path in inside}
        for reach, link in self.own:
            if os.path.islink(link) and not any(f"{link}/".startswith(f"{path}/") for _, path in closed):
                rules.add((reach, os.path.realpath(link)))
        return rules | set(self.own)


def _standing_in(tmp: Path, rules: Iterable[tuple[Reach, str]]) -> Iterator[str]:
    """bubblewrap follows links on its way to a mount, so no part of that way may be the program's to replace."""
    yield from ("--bind", str(tmp), "/tmp")
    opened = (path for reach, path in rules if reach in (Reach.READABLE, Reach.WRITABLE) and path.startswith("/tmp/"))
    for name in sorted({path.split("/")[2] for path in opened}):
        if (tmp / name).is_symlink():
            (tmp / name).unlink()
        if os.path.isdir(f"/tmp/{name}"):
            yield from ("--tmpfs", f"/tmp/{name}")
