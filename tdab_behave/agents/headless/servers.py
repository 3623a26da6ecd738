"""MCP servers from a project's JSON files, set up where a blind and confined agent can start them."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tdab_behave.agents.headless.guidance import PROJECT_ROOT, json_object
from tdab_behave.agents.own_program import SCRIPTS
from tdab_behave.errors import Refusal
from tdab_behave.reading.text import read_text, shown
from tdab_behave.transcripts.lines import mapping
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.workspace import Workspace

_GIVES_THE_TEST_AWAY = ("*.feature", "kata.yaml", "tdab.*")


def servers_in(file: Path) -> dict[str, dict[str, Any]]:
    servers = json_object(shown(file), read_text(file)).get("mcpServers")
    if not servers or not isinstance(servers, dict) or not all(isinstance(each, dict) for each in servers.values()):
        raise Refusal(f'{shown(file)}: it names no server. Write {{"mcpServers": {{"NAME": {{"command": "…"}}}}}}.')
    return servers


def needs_of(file: Path, scratch: Scratch) -> set[Path]:
    """The project's files and folders that the servers run from."""
    needs: set[Path] = set()

    def note(source: Path, whole: Path) -> Path:
        needs.add(whole)
        return source

    _relocated(file, scratch, note)
    return {each for each in needs if each.is_relative_to(scratch.project) and not _is_environment(each)}


def placed_servers(files: Sequence[Path], workspace: Workspace, scratch: Scratch) -> tuple[dict[str, Any], list[Path]]:
    """The servers by name, run from copies of the project's files; and what else they must be able to read."""
    copies: dict[Path, Path] = {}
    readable: list[Path] = []

    def place(source: Path, whole: Path) -> Path:
        if _is_environment(whole) or not whole.is_relative_to(scratch.project):
            readable.append(whole)
            return source
        if whole not in copies:
            copies[whole] = copy = workspace.room / "servers" / str(len(copies)) / (whole.name * whole.is_file())
            copy.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if whole.is_dir() else shutil.copy)(whole, copy)
        return copies[whole] / source.relative_to(whole)

    return {name: each for file in files for name, each in _relocated(file, scratch, place).items()}, readable


def _relocated(file: Path, scratch: Scratch, place: Callable[[Path, Path], Path]) -> dict[str, dict[str, Any]]:
    """`place` gets each path that a server names, with the whole that it is part of, and says where it will be."""

    def moved(word: Any, fits: Callable[[Path], bool] = os.path.isfile) -> Any:
        folders = (file.parent, scratch.project) if isinstance(word, str) else ()
        named = (Path(os.path.normpath(folder / PROJECT_ROOT.sub("", word))) for folder in folders)
        if (source := next(filter(fits, named), None)) is None:
            return word
        if _is_environment(source.parent.parent):
            return str(place(source, source.parent.parent))
        source = source if source.is_relative_to(scratch.project) else source.resolve()
        # A server may be several files, so it gets a folder around it where that is safe to show.
        around = (file.parent, source.parent if source.suffix in SCRIPTS else source)
        whole = next((each for each in around if source.is_relative_to(each) and _is_harmless(each, scratch)), None)
        return str(place(source, whole or source)) if whole or source.is_file() else word

    servers = servers_in(file)
    for server in servers.values():
        if "command" in server:
            server["command"] = moved(server["command"])
        if isinstance(server.get("args"), list):
            server["args"] = list(map(moved, server["args"]))
        if "cwd" in server:
            server["cwd"] = moved(server["cwd"], os.path.isdir)
        if "PYTHONPATH" in mapping(server.get("env")):
            server["env"]["PYTHONPATH"] = moved(server["env"]["PYTHONPATH"], os.path.isdir)
    return servers


def _is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").is_file()


def _is_harmless(folder: Path, scratch: Scratch) -> bool:
    closed = scratch.confinement.closed() if scratch.confinement else {scratch.project}
    if not scratch.openable([folder]) or any(each.is_relative_to(folder) for each in closed):
        return False
    copied = folder.is_relative_to(scratch.project)
    return not (copied and any(any(folder.rglob(each)) for each in _GIVES_THE_TEST_AWAY))
