"""Guidance that was written for one CLI and is given to another."""

import codecs
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from tdab_behave.agents.agent import Extras
from tdab_behave.agents.headless.guidance import require_in_place, require_runnable, require_skills
from tdab_behave.agents.headless.servers import servers_in
from tdab_behave.agents.scripted_model.player import CLAUDES_SKILLS
from tdab_behave.errors import Refusal, located, no_such
from tdab_behave.transcripts.lines import mapping, string
from tdab_behave.workspace.store import Files

_LEAST_MS = 200
"""A shorter timeout was meant as seconds, and would end the hook before it left a trace."""
_SETTINGS = re.compile(r"\.(claude|codex|gemini)/(settings|hooks|config)[\w.]*\.(json|toml)|\.mcp\.json")


def require_portable(
    files: Files, guidance: frozenset[str], extras: Extras, own: tuple[str, ...], skills: tuple[str, ...], live: bool
) -> None:
    """`own` is the files that this CLI reads, its settings first.

    A script can load a skill from Claude Code's folder, by reading it. A live model would never be told of that skill.
    """
    if extras.plugins:
        raise Refusal("a plugin is for Claude Code alone. Give this agent its skills and hooks as guidance.")
    for file in extras.mcp_servers:
        servers_in(file)
    require_skills(files, guidance, skills if live else (*skills, CLAUDES_SKILLS), required=("name", "description"))
    require_in_place(files, guidance, own[0], skills[0])
    foreign = sorted(path for path in guidance if _SETTINGS.fullmatch(path))
    if foreign and not any(path in own or path.startswith(skills) for path in guidance):
        raise Refusal(f"{foreign[0]}: this agent does not read that file. Its hooks and settings go in {own[0]}.")


def require_unmarked(files: Files, paths: Iterable[str]) -> None:
    """Refuse those of these files that start with a byte-order mark, which the CLI takes for text."""
    for path in paths:
        if path in files and files.content(path).startswith(codecs.BOM_UTF8):
            raise Refusal(f"{path}: this agent cannot read a byte-order mark. Save the file as UTF-8 without BOM.")


def require_hooks(
    hooks: Any, events: Collection[str], renamed: Mapping[str, str], files: Files, folder: str, in_ms: bool = False
) -> None:
    """`renamed` has this CLI's word for each of another's events and tools. `in_ms` is about its timeouts."""
    if not isinstance(hooks, dict):
        raise Refusal('"hooks" must hold a list of hooks for each event.')
    for event, groups in hooks.items():
        if event not in events:
            raise no_such("hook event", event, [renamed[event]] if event in renamed else events)
        with located(f"hooks: {event}"):
            if not isinstance(groups, list) or not all(isinstance(mapping(each).get("hooks"), list) for each in groups):
                raise Refusal('write it as [{"hooks": [{"type": "command", "command": "…"}]}].')
            for group in groups:
                names = string(group.get("matcher")).split("|")
                if all(name in renamed for name in names):
                    raise Refusal(f'the matcher "{names[0]}" matches no tool. Write "{renamed[names[0]]}".')
                for hook in map(mapping, group["hooks"]):
                    if "type" not in hook or (hook["type"] == "command" and not hook.get("command")):
                        raise Refusal('a hook needs "type": "command" and a "command".')
                    least, unit = (_LEAST_MS, "milliseconds") if in_ms else (0, "seconds")
                    if not isinstance(timeout := hook.get("timeout", least), int) or timeout < least:
                        raise Refusal(f'"timeout" must be a whole number of {unit}, and at least {least or 1}.')
                    require_runnable(string(hook.get("command")), files, folder)
