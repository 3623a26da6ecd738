"""MCP servers from a project's JSON files, set up where a blind and confined agent can start them."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tdab_behave.agents.headless.guidance import json_object
from tdab_behave.errors import Refusal
from tdab_behave.reading.text import read_text, shown
from tdab_behave.workspace.workspace import Workspace

_GIVES_THE_TEST_AWAY = ("*.feature", "kata.yaml", "tdab.*")


def servers_in(file: Path) -> dict[str, dict[str, Any]]:
    servers = json_object(shown(file), read_text(file)).get("mcpServers")
    if not servers or not isinstance(servers, dict) or not all(isinstance(each, dict) for each in servers.values()):
        raise Refusal(f'{shown(file)}: it names no server. Write {{"mcpServers": {{"NAME": {{"command": "…"}}}}}}.')
    return servers


def placed_servers(files: Sequence[Path], workspace: Workspace, project: Path) -> tuple[dict[str, Any], list[Path]]:
    """The servers by name, with the project's files that they name copied; and what else they must be able to read."""
    servers: dict[str, Any] = {}
    readable: list[Path] = []

    def placed(word: Any, home: Path, copy: Path) -> Any:
        named = (Path(os.path.normpath(folder / word)) for folder in (home, project) if isinstance(word, str))
        if (source := next(filter(os.path.isfile, named), None)) is None:
            return word
        if (source.parent.parent / "pyvenv.cfg").is_file():
            readable.append(source.parent.parent)
            return str(source)
        if not source.is_relative_to(project):
            readable.append(source.resolve())
            return str(source.resolve())
        # A server may be several files, so it gets the JSON file's whole folder where that is safe to show.
        if source.is_relative_to(home) and not any(any(home.rglob(each)) for each in _GIVES_THE_TEST_AWAY):
            if not (copy / source.relative_to(home)).exists():
                shutil.copytree(home, copy, dirs_exist_ok=True)
            return str(copy / source.relative_to(home))
        copy.mkdir(parents=True, exist_ok=True)
        return str(shutil.copy(source, copy))

    for place, file in enumerate(files):
        home, copy = file.parent, workspace.room / "servers" / str(place)
        for name, server in servers_in(file).items():
            if "command" in server:
                server["command"] = placed(server["command"], home, copy)
            if isinstance(server.get("args"), list):
                server["args"] = [placed(word, home, copy) for word in server["args"]]
            servers[name] = server
    return servers, readable
