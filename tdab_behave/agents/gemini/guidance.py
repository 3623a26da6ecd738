"""Guidance that Gemini CLI would silently not load."""

import re
from typing import Any

from tdab_behave.agents.agent import Extras
from tdab_behave.agents.gemini.hooks import EVENTS
from tdab_behave.agents.gemini.player import SKILLS
from tdab_behave.agents.headless.guidance import front_matter, json_object, require_rules_file
from tdab_behave.agents.headless.permissions import commands_in
from tdab_behave.agents.headless.portability import require_hooks, require_portable, require_unmarked
from tdab_behave.errors import Refusal, located
from tdab_behave.transcripts.lines import mapping
from tdab_behave.workspace.store import Files

_SETTINGS = ".gemini/settings.json"
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_KEYED = (None, "gemini-api-key")
_RENAMED = {claudes: own for own, claudes in EVENTS.items()} | {
    "Bash": "run_shell_command",
    "Read": "read_file",
    "Write": "write_file",
    "Edit": "replace",
}


def allowed_commands(files: Files) -> list[str]:
    return commands_in(mapping(_settings(files).get("tools")).get("allowed") or (), "run_shell_command|ShellTool")


def _settings(files: Files) -> dict[str, Any]:
    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), files.get(_SETTINGS, "{}"))
    return json_object(_SETTINGS, text)


def require_loadable(files: Files, guidance: frozenset[str], extras: Extras, live: bool) -> None:
    settings = _settings(files)
    require_unmarked(files, [_SETTINGS])
    named = mapping(settings.get("context")).get("fileName") or []
    rules = ("GEMINI.md", *(named if isinstance(named, list) else [named]))
    require_rules_file(guidance, rules, "Gemini CLI")
    require_portable(files, guidance, extras, (_SETTINGS, *rules), SKILLS, live)
    with located(_SETTINGS):
        if mapping(settings.get("hooksConfig")).get("enabled") is False:
            raise Refusal('"enabled": false would also stop the hook that takes snapshots. Take it out.')
        if not live and mapping(mapping(settings.get("security")).get("auth")).get("selectedType") not in _KEYED:
            raise Refusal('"selectedType" would take a rehearsal to a hosted model. Take it out.')
        require_hooks(settings.get("hooks", {}), EVENTS, _RENAMED, files, ".gemini", in_ms=True)
    for path in sorted(guidance & files.keys()):
        if re.fullmatch(r"\.gemini/agents/(?!README|_)[^/]*\.md", path):
            front_matter(path, files[path], required=("name", "description"), mend=str)
        elif path.startswith(".gemini/policies/"):
            raise Refusal(
                f"{path}: Gemini CLI reads no policy from a project. Use a hook, or tools.exclude in {_SETTINGS}."
            )
