"""Guidance that Codex would silently not load."""

import ast
import tomllib
from contextlib import suppress
from itertools import product
from typing import Any

from tdab_behave.agents.agent import Extras
from tdab_behave.agents.codex.player import SKILLS
from tdab_behave.agents.headless.guidance import json_object, require_rules_file
from tdab_behave.agents.headless.portability import require_hooks, require_portable, require_unmarked
from tdab_behave.errors import Refusal, located
from tdab_behave.transcripts.lines import mapping
from tdab_behave.workspace.store import Files

_HOOKS, _CONFIG = ".codex/hooks.json", ".codex/config.toml"
_EVENTS = (
    "PreToolUse", "PermissionRequest", "PostToolUse", "UserPromptSubmit", "Stop", "Interrupt", "SessionStart",
    "SessionEnd", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "PreModelRequest", "PostModelRequest",
)  # fmt: skip
_RENAMED = {"BeforeTool": "PreToolUse", "AfterTool": "PostToolUse", "AfterAgent": "Stop", "run_shell_command": "Bash"}
_MAX_RULES_BYTES = 32 * 1024


def require_loadable(files: Files, guidance: frozenset[str], extras: Extras, live: bool) -> None:
    config = _config(files)
    require_unmarked(
        files, [_HOOKS, *(path for path in guidance if path.startswith(SKILLS) and path.endswith("/SKILL.md"))]
    )
    allowed_commands(files)  # It refuses rules that cannot be read.
    rules = ("AGENTS.md", "AGENTS.override.md", *config.get("project_doc_fallback_filenames", ()))
    require_rules_file(guidance, rules, "Codex")
    require_portable(files, guidance, extras, (_HOOKS, _CONFIG, *rules), SKILLS, live)
    too_long = "AGENTS.md" in guidance and len(files.content("AGENTS.md")) > _MAX_RULES_BYTES
    if too_long and "project_doc_max_bytes" not in config:
        raise Refusal(f"AGENTS.md: Codex cuts it off at 32 KiB. Shorten it, or set project_doc_max_bytes in {_CONFIG}.")
    with located(_CONFIG):
        if False in (mapping(config.get("features")).get(name) for name in ("hooks", "codex_hooks")):
            raise Refusal("turning hooks off would also stop the hook that takes snapshots. Take that line out.")
        hooks = {event: groups for event, groups in mapping(config.get("hooks")).items() if event != "state"}
        require_hooks(hooks, _EVENTS, _RENAMED, files, ".codex")
    if _HOOKS in files:
        written = json_object(_HOOKS, files[_HOOKS])
        with located(_HOOKS):
            require_hooks(written.get("hooks"), _EVENTS, _RENAMED, files, ".codex")


def allowed_commands(files: Files) -> list[str]:
    """From the rules in `.codex/rules`. One with no `decision` allows, and a list in a pattern offers a choice."""
    texts = (files[path] for path in files if path.startswith(".codex/rules/"))
    starts: list[str] = []
    for call in (call for text in texts for call in _calls_in(text)):
        given = {key.arg: key.value for key in call.keywords}
        with suppress(KeyError, TypeError, ValueError):
            if "decision" not in given or ast.literal_eval(given["decision"]) == "allow":
                words = ([word] if isinstance(word, str) else word for word in ast.literal_eval(given["pattern"]))
                starts += map(" ".join, product(*words))
    return starts


def _calls_in(rules: str) -> list[ast.Call]:
    """The rules' language, Starlark, has Python's syntax."""
    try:
        return [node for node in ast.walk(ast.parse(rules)) if isinstance(node, ast.Call)]
    except (SyntaxError, ValueError) as error:
        raise Refusal(f".codex/rules: Codex cannot read these rules: {error}.") from None


def _config(files: Files) -> dict[str, Any]:
    try:
        return tomllib.loads(files.get(_CONFIG, ""))
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{_CONFIG}: this is not valid TOML: {error}.") from None
