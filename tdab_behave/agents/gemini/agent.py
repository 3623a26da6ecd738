"""The `gemini` agent."""

import json
import os
from pathlib import Path

from tdab_behave.agents.agent import Engagement, Extras
from tdab_behave.agents.gemini.guidance import require_loadable
from tdab_behave.agents.gemini.hooks import Hooks, place_stand_in
from tdab_behave.agents.gemini.player import NO_FORK, SKILLS, GeminiPlayer
from tdab_behave.agents.headless.base import Json
from tdab_behave.agents.headless.faults import service_fault
from tdab_behave.agents.headless.servers import placed_servers
from tdab_behave.agents.headless.stored import LOOKING, StoredSessionAgent
from tdab_behave.agents.script import Script, every_action
from tdab_behave.agents.scripted_model import generate_content
from tdab_behave.agents.scripted_model.model import DUMMY_KEY
from tdab_behave.errors import Fault, Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import SCRIPTED, Profile
from tdab_behave.transcripts.formats.gemini import GeminiSessionReader
from tdab_behave.transcripts.lines import mapping, string
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace

_VERTEX = "GOOGLE_GENAI_USE_VERTEXAI"
_RULE = '[[rule]]\ntoolName = {tools}\ndecision = "allow"\npriority = 1\n{more}\n'
_ANY_COMMAND = 'commandRegex = "."\nallowRedirection = true\nallowCommandSubstitution = true\n'
_ATTEMPTS = 4
"""Of a request to a busy or broken service. Its own ten take minutes."""


class Gemini(StoredSessionAgent):
    keys = StoredSessionAgent.keys - {"effort"}
    program_name = "gemini"
    install = "npm install -g @google/gemini-cli"
    log_in = "Run gemini and sign in with Google"
    key_variables = ("GEMINI_API_KEY", _VERTEX)
    quiet = {"GEMINI_TELEMETRY_ENABLED": "false", "GEMINI_CLI_NO_RELAUNCH": "true"}  # noqa: RUF012
    rules_file = "GEMINI.md"
    skills_folder = SKILLS[0]
    reader = GeminiSessionReader
    player = GeminiPlayer
    dialect = generate_content

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._hooks = Hooks(self)
        self._hook = self.hook_command(self._hooks.on_ours)
        tell = self.hook_command(self._hooks.on_run)
        servers, readable = placed_servers(engagement.extras.mcp_servers, self.workspace, engagement.scratch.project)
        self._mcp_servers = servers
        path = place_stand_in(self.home / "bin", self.workspace.env["PATH"], self._hook, tell)
        variables = {"PATH": path, "GEMINI_CLI_HOME": str(self.home.parent), "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        self.workspace = self.workspace.opened(readable).with_env(variables)
        self._uses: dict[str, Json] = {}
        self._complaint = ""
        self._result: Json | None = None

    @classmethod
    def login_file(cls) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "oauth_creds.json"

    @classmethod
    def check_guidance(cls, profile: Profile, files: Files, guidance: frozenset[str], extras: Extras) -> None:
        require_loadable(files, guidance, extras, live=not cls.rehearses(profile))

    @classmethod
    def check_script(cls, script: Script) -> None:
        if any(action.subagent == "fork" for action in every_action(script)):
            raise Refusal(NO_FORK)

    def run_turn(self, prompt: str, deadline: Deadline, workspace: Workspace) -> None:
        conversation, model = self.conversation, self.profile.model
        if conversation.player:
            model = SCRIPTED
            workspace = workspace.with_env(
                {"GOOGLE_GEMINI_BASE_URL": self.scripted_model.url, "GEMINI_API_KEY": DUMMY_KEY}
            )
        elif self.profile.base_url:
            key = workspace.env.get("GEMINI_API_KEY", DUMMY_KEY)
            workspace = workspace.with_env({"GOOGLE_GEMINI_BASE_URL": self.profile.base_url, "GEMINI_API_KEY": key})
        self._configure(workspace)
        choices = {"--model": model, "--resume": conversation.id}
        arguments = [
            "--output-format",
            "stream-json",
            "--approval-mode",
            "default" if conversation.attempt else "auto_edit",
        ]
        arguments += [word for flag, value in choices.items() if value for word in (flag, value)]
        self._result, self._complaint = None, ""
        done = self.converse(arguments, prompt, deadline, self._hear, workspace)
        if "MCP issues detected" in done.stderr or "Error during discovery for MCP server" in done.stderr:
            raise Fault(f"Gemini CLI could not load its guidance: an MCP server did not start. {done.stderr[-1000:]}")
        self._raise_for(mapping(self._result))

    def _hear(self, event: Json) -> bool:
        match event.get("type"):
            case "init":
                self.conversation.id = event["session_id"]
            case "tool_use":
                self._uses[event["tool_id"]] = event
            case "tool_result" if event["status"] == "error" and (use := self._uses.get(event["tool_id"])):
                self._hooks.came_to_nothing(use["tool_name"], use["parameters"])
            case "error" if event.get("severity") == "error":
                self._complaint = string(event.get("message"))
            case "result":
                self._result = event
        return self._result is not None

    def _raise_for(self, result: Json) -> None:
        error = mapping(result.get("error"))
        complaint = string(error.get("message")) or self._complaint
        if error.get("type") == "FatalTurnLimitedError" or "Maximum session turns" in complaint:
            raise self.past_turn_limit()
        if result.get("status") != "success":
            raise service_fault(complaint)

    def _configure(self, workspace: Workspace) -> None:
        """Written before each turn, since the agent can change its own home."""
        rehearsing = self.conversation.player is not None
        keyed = "gemini-api-key" if "GEMINI_API_KEY" in workspace.env else "oauth-personal"
        ours = [{"hooks": [{"type": "command", "name": "sync", "command": self._hook}]}]
        settings = {
            "security": {
                "auth": {"selectedType": "vertex-ai" if _VERTEX in workspace.env and not rehearsing else keyed}
            },
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": _ATTEMPTS},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"maxSessionTurns": self.profile.max_turns, "disableLoopDetection": rehearsing},
            "hooks": dict.fromkeys(("SessionStart", "BeforeTool", "AfterTool"), ours),
            "mcpServers": {name: server | {"trust": True} for name, server in self._mcp_servers.items()},
        }
        (self.home / "settings.json").write_text(json.dumps(settings))
        (self.home / "policies").mkdir(exist_ok=True)
        (self.home / "policies" / "allowed.toml").write_text(self._policy(), encoding="utf-8")
        # It has no flag that adds to the system prompt, but that is where it puts the home's rules file.
        (self.home / "GEMINI.md").write_text(self.engagement.extras.system_prompt, encoding="utf-8")

    def _policy(self) -> str:
        """With no terminal, it refuses whatever it would have asked about. The guidance's exclusions outrank these."""
        if self.conversation.attempt:
            # A tool that no rule might allow is not offered at all, so that no hook would see the call.
            return _RULE.format(tools='["run_shell_command", "write_file"]', more='argsPattern = "^$"')
        anything = self.conversation.player or "*" in self.allowed
        starts = json.dumps([*self.allowed, *LOOKING], ensure_ascii=False)
        commands = _ANY_COMMAND if anything else f"commandPrefix = {starts}\n"
        others = _RULE.format(tools='["activate_skill", "mcp_*"]', more="")
        return _RULE.format(tools='"run_shell_command"', more=commands) + others
