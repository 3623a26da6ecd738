"""The arguments, settings and variables that Claude Code is started with."""

import json
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from tdab_behave.agents.agent import Engagement
from tdab_behave.agents.claude_code import approvals
from tdab_behave.agents.claude_code.access import PROVIDERS
from tdab_behave.agents.claude_code.guidance import SETTINGS_FILES
from tdab_behave.agents.claude_code.permissions import rules_for, rules_in
from tdab_behave.agents.headless.base import Json
from tdab_behave.agents.headless.servers import placed_servers
from tdab_behave.agents.scripted_model.model import DUMMY_KEY

QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    # The connectors of a subscription's account are personal settings.
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
}
# Its own sandbox cannot start inside ours, and its proxy refuses the hook that takes snapshots.
NO_SANDBOX = {"sandbox": {"enabled": False}}
_ALWAYS = (
    *("--print", "--output-format", "stream-json", "--verbose", "--include-hook-events"),
    *("--permission-mode", "acceptEdits", "--permission-prompt-tool", approvals.TOOL),
    *("--setting-sources", "project,local"),
)


def rehearsal_variables(url: str) -> dict[str, str]:
    return dict.fromkeys(PROVIDERS, "0") | {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        # A script means the same for every agent: one action at a time, each command from the workspace's root.
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
        "BASH_DEFAULT_TIMEOUT_MS": str(24 * 3600 * 1000),
        "CLAUDE_CODE_FORK_SUBAGENT": "1",
    }


def _texts(files: Iterable[Path]) -> list[str]:
    return [file.read_text("utf-8-sig", "replace") for file in files if file.is_file()]


class Launch:
    """Puts the guidance that does not lie in the workspace beside it, at neutral paths."""

    def __init__(self, engagement: Engagement, allowed: list[str], approvals_url: str) -> None:
        self._folder, self._allowed = engagement.workspace.path, allowed
        extras, workspace = engagement.extras, engagement.workspace
        self._plugins = [workspace.room / "plugins" / str(place) for place, _ in enumerate(extras.plugins)]
        self.log = workspace.home / "debug.log"
        self.arguments = [*_ALWAYS, "--debug-file", str(self.log)]
        for source, holder in zip(extras.plugins, self._plugins, strict=True):
            # A plugin without a manifest takes its folder's name.
            named = holder / ("plugin" if (source / ".claude-plugin" / "plugin.json").is_file() else source.name)
            self.arguments += ["--plugin-dir", str(shutil.copytree(source, named))]
        if extras.system_prompt:
            (workspace.room / "prompt.md").write_text(extras.system_prompt, encoding="utf-8")
            self.arguments += ["--append-system-prompt-file", str(workspace.room / "prompt.md")]
        servers, self.readable = placed_servers(extras.mcp_servers, workspace, engagement.scratch)
        servers[approvals.SERVER] = {"type": "http", "url": approvals_url}
        self.arguments += ["--mcp-config", json.dumps({"mcpServers": servers})]

    def settings(self, hooks: Json) -> Json:
        """These outrank the guidance's own settings."""
        theirs = _texts(self._folder / name for name in SETTINGS_FILES)
        allowed = [*rules_for(self._allowed), *rules_in(theirs), *(f"Read(/{each}/**)" for each in self._plugins)]
        rules = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/**")
        return {
            "hooks": hooks,
            "disableAllHooks": False,
            "autoMemoryEnabled": False,
            "claudeMdExcludes": [str(folder / name) for folder in self._folder.parents for name in rules],
            "permissions": {"allow": allowed},
            **NO_SANDBOX,
        }

    def hook_settings(self) -> list[str]:
        """The texts of the files in which the guidance sets up its hooks."""
        names = ("*/hooks/hooks.json", "*/.claude-plugin/plugin.json")
        plugins = (file for holder in self._plugins for name in names for file in holder.glob(name))
        return _texts([*(self._folder / name for name in SETTINGS_FILES), *plugins])

    def attempt_settings(self, hooks: Json, mark: str) -> Json:
        """Settings under which the call is offered to the guidance's hooks and deny rules, and cannot be carried out.

        It must be asked about, and we refuse. Where the guidance might answer before us, it is denied outright.
        """
        folder = self._folder / ".claude"
        files = (file for file in folder.rglob("*") if file.suffix in (".json", ".md") and file.is_file())
        may_approve = self._plugins or any(b"PermissionRequest" in file.read_bytes() for file in files)
        decision = {"permissionDecision": "deny" if may_approve else "ask", "permissionDecisionReason": mark}
        reply = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}})
        stop = {"matcher": "Bash|Write", "hooks": [{"type": "command", "command": f"echo {shlex.quote(reply)}"}]}
        return self.settings(hooks | {"PreToolUse": [*hooks["PreToolUse"], stop]}) | {
            "permissions": {"ask": ["Bash", "Edit", "Write"]}
        }
