"""The neutral Python: a temporary environment with pytest and coverage, whose paths name no framework.

It carries the `runlog` package, the probes that report what test runners do. An agent can read those files, so they
say nothing of what they are for.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path

_TOOLS = ("pytest", "coverage")
_LAUNCHER = '#!/bin/sh\nexec "{python}" -P -m {module} "$@"\n'
# A package's script often sets NODE_OPTIONS itself, as Jest asks for with ES modules, and so drops the probe.
_NODE = """#!/bin/sh
case "$NODE_OPTIONS" in
  *runlog*) ;;
  *) [ -z "$RUNLOG_ROOT" ] || export NODE_OPTIONS="$NODE_OPTIONS --require \\"{probe}\\"" ;;
esac
exec {node} "$@"
"""
_START = "import runlog; runlog.install()\n"
# Two thirds of all the files are lexers and styles that pytest never loads.
_UNUSED = re.compile(r"pygments/(lexers|styles)/(?!(__init__|_mapping|python|diff|special|default)\.)")


def python_beside(room: Path) -> Path:
    """Where the neutral Python is, for the room of a trial or a bench."""
    return room.parent / "opt" / "python"


def _probes(python: Path) -> Path:
    return python / "share"


def probe_environment(env: Mapping[str, str], room: Path, project: Path, logs: Path) -> dict[str, str]:
    """What to add to a workspace's environment, so that test runners log their runs in the folder `logs`."""
    probes = str(_probes(python_beside(room)))
    # `uv run` takes a copied environment for a stale one, and would rebuild it over the network at every run.
    settled = {"UV_NO_SYNC": env.get("UV_NO_SYNC", "1")} if (project / ".venv").is_dir() else {}
    return settled | {
        "RUNLOG_DIR": str(logs),
        "RUNLOG_ROOT": str(project),
        "PYTHONPATH": os.pathsep.join(filter(None, [env.get("PYTHONPATH"), probes])),
        "NODE_OPTIONS": f'{env.get("NODE_OPTIONS", "")} --require "{probes}/runlog/node.cjs"'.strip(),
    }


def make_neutral_python(folder: Path, search_path: str) -> None:
    base = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    programs = folder / "bin"
    programs.mkdir(parents=True)
    (folder / "pyvenv.cfg").write_text(f"home = {base.parent}\ninclude-system-site-packages = false\n")
    for name in ("python", "python3"):
        (programs / name).symlink_to(base)
    for tool in _TOOLS:
        (programs / tool).write_text(_LAUNCHER.format(python=programs / "python", module=tool))
        (programs / tool).chmod(0o755)
    site = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    for home, paths in _installed(_TOOLS):
        _copy(home, paths, site)
    here, probes = Path(__file__).parent, _probes(folder)
    _copy(str(here), [f"runlog/{file.name}" for file in (here / "runlog").iterdir() if file.is_file()], str(probes))
    # The first holds whatever PYTHONPATH is set to; the second reaches any other Python, such as a kata's own.
    carry_probes(folder, folder)
    (probes / "sitecustomize.py").write_text(f"{_START}runlog.run_shadowed_sitecustomize()\n")
    if node := shutil.which("node", path=search_path):
        (programs / "node").write_text(_NODE.format(probe=probes / "runlog" / "node.cjs", node=shlex.quote(node)))
        (programs / "node").chmod(0o755)


def carry_probes(environment: Path, python: Path) -> None:
    """Make the Python of a virtual environment load the probes. A folder of any other kind is left alone."""
    for site in environment.glob("lib/python*/site-packages"):
        (site / "runlog.pth").write_text(f"{_probes(python)}\n{_START}")


def _installed(names: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """For these distributions and all that they require: the folder that each is in, and its files there."""
    pending, seen = list(names), set(names)
    while pending:
        name = pending.pop()
        # importlib.metadata would do, but importing it and parsing with it takes longer than all of the copying.
        spec = PathFinder.find_spec(name)
        assert spec and spec.origin, f"{name} is not installed"
        home = Path(spec.origin).parent.parent if spec.submodule_search_locations else Path(spec.origin).parent
        info = max(home.glob(f"{name}-*.dist-info"))
        listed = (line.partition(",")[0] for line in (info / "RECORD").read_text(encoding="utf-8").splitlines())
        wanted = (path for path in listed if not path.startswith("..") and not _UNUSED.match(path))
        yield str(home), [path for path in wanted if not path.endswith((".pyc", "direct_url.json"))]
        # A requirement with a marker is for an extra, for Windows or for a Python older than ours.
        found = re.findall(r"^Requires-Dist: ([\w.-]+)[^;\n]*$", (info / "METADATA").read_text(encoding="utf-8"), re.M)
        required = {each.lower().replace("-", "_") for each in found}
        pending += required - seen
        seen |= required


def _copy(home: str, paths: list[str], target: str) -> None:
    """Copy files with their bytecode, without which each start of pytest would take a second longer."""
    import compileall

    for folder in {os.path.dirname(path) for path in paths}:
        os.makedirs(f"{target}/{folder}", exist_ok=True)
    for folder in {os.path.dirname(path) for path in paths if path.endswith(".py")}:
        os.makedirs(f"{target}/{folder}/__pycache__", exist_ok=True)
    for path in paths:
        source, copy = f"{home}/{path}", f"{target}/{path}"
        with suppress(FileNotFoundError):
            status = os.stat(source)
            _transfer(source, copy)
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
            if not path.endswith(".py"):
                continue
            if compileall.compile_file(source, quiet=2):
                _transfer(cache_from_source(source), cache_from_source(copy), blank=os.fsencode(home))
            else:
                compileall.compile_file(copy, quiet=2)


def _transfer(source: str, copy: str, blank: bytes = b"") -> None:
    """Bytecode names the folder that it was compiled in. Python ignores that name, so it can be blanked."""
    with open(source, "rb", buffering=0) as old, open(copy, "wb") as new:
        new.write(old.read().replace(blank, b"/" * len(blank)) if blank else old.read())
