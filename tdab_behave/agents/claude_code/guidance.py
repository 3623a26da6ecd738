"""Guidance that Claude Code would silently not load."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tdab_behave.agents.agent import Extras
from tdab_behave.agents.headless.guidance import (
    front_matter,
    json_object,
    require_in_place,
    require_rules_file,
    require_runnable,
    require_skills,
    with_quotes,
)
from tdab_behave.agents.headless.servers import servers_in
from tdab_behave.errors import Refusal, located, nearest, no_such
from tdab_behave.reading.text import shown
from tdab_behave.transcripts.hook_events import EVENTS
from tdab_behave.transcripts.lines import mapping, record_in
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.store import Files

SETTINGS_FILES = (".claude/settings.json", ".claude/settings.local.json")
_MANIFEST = ".claude-plugin/plugin.json"
_BURIED = re.compile(r"\.claude-plugin/(skills|commands|agents|hooks)/.*|(?:\.claude-plugin/)?hooks\.json")
_OWN_RULES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FOR_OTHERS = {"GEMINI.md", ".cursorrules", ".github/copilot-instructions.md"}
_MISPLACED = {
    **dict.fromkeys((".claude/hooks.json", ".claude/hooks/hooks.json", ".claude/setting.json"), SETTINGS_FILES[0]),
    **dict.fromkeys((".claude/settings.jsonc", ".claude/settings.yaml", ".claude/settings.yml"), SETTINGS_FILES[0]),
    **dict.fromkeys((".claude/mcp.json", ".claude/.mcp.json"), ".mcp.json"),
}
_TOOLS = {name.lower(): name for name in ("Bash", "Read", "Write", "Edit", "Skill", "Agent", "WebFetch", "WebSearch")}
_PERMISSION_RULE = re.compile(rf"({'|'.join(_TOOLS.values())})\([^|()]*\)")
_UNQUOTED = re.compile(r"""^([A-Za-z_-]+: +)(?![|>]|".*"\s*$|'.*'\s*$)(.*(?:[][{}*&#!|>%@`]|: ).*)""", re.MULTILINE)
_NEEDS = {"command": "command", "http": "url", "prompt": "prompt", "agent": "prompt"}


class _Hook(Struct):
    type: str
    command: str = ""
    url: str = ""
    prompt: str = ""
    timeout: Annotated[float, Meta(gt=0)] = 1
    in_background: bool = msgspec.field(default=False, name="async")


class _Group(Struct):
    hooks: list[_Hook]
    matcher: str = ""


class _Permissions(Struct):
    allow: list[str] = []
    deny: list[str] = []
    ask: list[str] = []


class _Settings(Struct, rename="camel"):
    """The part of Claude Code's schema that guidance commonly gets wrong."""

    hooks: dict[str, Any] = {}
    permissions: _Permissions = msgspec.field(default_factory=_Permissions)
    env: dict[str, Any] = {}
    disable_all_hooks: bool = False


def require_loadable(files: Files, guidance: frozenset[str], extras: Extras) -> None:
    for path in (path for path in SETTINGS_FILES if path in files):
        _check_settings(path, files)
    if (
        ".mcp.json" in files
        and (servers := json_object(".mcp.json", files[".mcp.json"]))
        and "mcpServers" not in servers
    ):
        raise Refusal('.mcp.json: Claude Code reads servers only under the key "mcpServers". Put them there.')
    for path in sorted(guidance & files.keys()):
        if path in _MISPLACED and _MISPLACED[path] not in files:
            raise Refusal(f"{path}: Claude Code does not read this file. Put what it holds in {_MISPLACED[path]}.")
        if agent := re.fullmatch(r"\.claude/agents/(?!README)(.*/)?.*\.md", path):
            is_note = agent[1] and not files[path].startswith("---")
            front_matter(path, files[path], required=() if is_note else ("name", "description"), mend=_mended)
        elif re.fullmatch(r"\.claude/commands/.*\.md", path):
            front_matter(path, files[path], mend=_mended)
    _check_rules(files, guidance)
    require_skills(files, guidance, (".claude/skills",), mend=_mended)
    require_in_place(files, guidance, SETTINGS_FILES[0], ".claude/skills")
    for plugin in extras.plugins:
        with located(shown(plugin)):
            _check_plugin(Files(Scanner(plugin, files.store).scan(), files.store))
    for file in extras.mcp_servers:
        servers_in(file)


def _mended(front: str) -> str:
    return with_quotes(front.expandtabs(2), _UNQUOTED)


def _check_rules(files: Files, guidance: frozenset[str]) -> None:
    if not any(path.startswith(".claude/rules/") for path in guidance):
        served = any(path.startswith(".claude/") for path in guidance)
        require_rules_file(guidance - _FOR_OTHERS if served else guidance, (*_OWN_RULES, "AGENTS.md"), "Claude Code")
    own = [path for path in _OWN_RULES if path in files]
    if "AGENTS.md" in guidance and own and not any(path in guidance or "AGENTS.md" in files[path] for path in own):
        raise Refusal(f"AGENTS.md: Claude Code does not read it beside {own[0]}. Add the line @AGENTS.md to that file.")


def _check_settings(path: str, files: Files) -> None:
    written = json_object(path, files[path])
    with located(path):
        settings = _shaped(written, _Settings)
        if settings.disable_all_hooks:
            raise Refusal('"disableAllHooks" would also stop the hook that takes snapshots. Take it out.')
        if "mcpServers" in written:
            raise Refusal('Claude Code does not read "mcpServers" here. Move it to .mcp.json.')
        for key in written:
            if key in EVENTS or (key.lower() in ("hook", "hooks") and key != "hooks"):
                raise Refusal(f'Claude Code does not read "{key}" here. Hooks go under the key "hooks".')
        _check_hooks(settings.hooks, files, ".claude")


def _check_hooks(hooks: dict[str, Any], files: Files, folder: str) -> None:
    for event, groups in hooks.items():
        if not event[:1].isalpha() and isinstance(groups, str):
            continue  # JSON has no comments, so people write "_comment" or "//".
        # An event that is like none of these may be one that a later version has.
        if event not in EVENTS and nearest(event, EVENTS, cutoff=0.6):
            raise no_such("hook event", event, EVENTS)
        with located(f"hooks: {event}"):
            for group in _shaped(groups, list[_Group]):
                if "ToolUse" in event and (rule := _PERMISSION_RULE.fullmatch(group.matcher)):
                    raise Refusal(
                        f'the matcher "{group.matcher}" matches no tool, as only its name is matched. '
                        f'Write "{rule[1]}", and give the hook an "if" with this rule.'
                    )
                for name in group.matcher.split("|"):
                    if "ToolUse" in event and _TOOLS.get(name.lower(), name) != name:
                        raise Refusal(f'the matcher "{name}" matches no tool. Write "{_TOOLS[name.lower()]}".')
                for hook in group.hooks:
                    if hook.type in _NEEDS and not getattr(hook, _NEEDS[hook.type]):
                        raise Refusal(f'a hook of the type "{hook.type}" needs the key "{_NEEDS[hook.type]}".')
                    if hook.type not in (*_NEEDS, "mcp_tool"):
                        raise no_such("type of hook", hook.type, _NEEDS)
                    require_runnable(hook.command, files, folder)


def _check_plugin(files: Files) -> None:
    """Claude Code itself reports a plugin that does not load, but not these."""
    if not any(
        re.match(r"\.claude-plugin/|(skills|commands|agents|hooks)/|\.mcp\.json|SKILL\.md", path) for path in files
    ):
        raise Refusal("this folder is no plugin. It needs .claude-plugin/plugin.json, or skills, hooks or commands.")
    manifest = mapping(record_in(files.get(_MANIFEST, "")))
    for path in files:
        if re.fullmatch(r"skills/[^/]+/SKILL\.md", path):
            front_matter(path, files[path], mend=_mended)
        elif found := _BURIED.fullmatch(path):
            proper = f"{found[1]}/" if found[1] else "hooks/hooks.json"
            if not any(each.startswith(proper) for each in files) and proper.split("/")[0] not in manifest:
                raise Refusal(f"{path}: Claude Code does not look there. Put it in the plugin's {proper}.")
    if isinstance(hooks := (record_in(files.get("hooks/hooks.json", "")) or {}).get("hooks"), dict):
        _check_hooks(hooks, files, "hooks")


def _shaped(value: Any, shape: Any) -> Any:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise Refusal(f"{error}. Claude Code would ignore it in silence, so correct it.") from None
