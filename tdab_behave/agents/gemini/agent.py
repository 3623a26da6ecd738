"""The `gemini` agent."""

import json
import re

from tdab_behave.agents.agent import Engagement
from tdab_behave.agents.gemini import guidance
from tdab_behave.agents.gemini.access import KEY, VERTEX, Access
from tdab_behave.agents.gemini.hooks import Hooks, place_stand_in
from tdab_behave.agents.gemini.player import NO_FORK, SKILLS, GeminiPlayer
from tdab_behave.agents.headless.base import Json, flags
from tdab_behave.agents.headless.faults import service_fault
from tdab_behave.agents.headless.permissions import FILING, LOOKING
from tdab_behave.agents.headless.stored import StoredSessionAgent
from tdab_behave.agents.script import Script, every_action
from tdab_behave.agents.scripted_model import generate_content
from tdab_behave.agents.scripted_model.model import DUMMY_KEY
from tdab_behave.errors import Fault, Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import SCRIPTED
from tdab_behave.transcripts.formats.gemini import GeminiSessionReader
from tdab_behave.transcripts.lines import mapping, string
from tdab_behave.workspace.workspace import Workspace

# Its own sandbox is a container, which it would download, and which has neither our hook nor the kata's Python.
_QUIET = {"GEMINI_TELEMETRY_ENABLED": "false", "GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_SANDBOX": "false"}
_RULE = '[[rule]]\ntoolName = {tools}\ndecision = "allow"\npriority = 1\n{more}\n'
_ANY_COMMAND = 'commandRegex = "."\nallowRedirection = true\nallowCommandSubstitution = true\n'
_ATTEMPTS = 4
"""Of a request to a busy or broken service. Its own ten take minutes."""
_RETRY = re.compile(rb"Retrying after (\d+)ms|^Attempt (\d+) failed.* Retrying with backoff", re.MULTILINE)


class Gemini(StoredSessionAgent):
    keys = StoredSessionAgent.keys - {"effort"}
    program_name = "gemini"
    install = "npm install -g @google/gemini-cli"
    access = Access
    quiet = _QUIET
    rules_file = "GEMINI.md"
    skills_folder = SKILLS[0]
    reader = GeminiSessionReader
    player = GeminiPlayer
    dialect = generate_content
    guidance_files = guidance

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._hooks = Hooks(self)
        self._hook = self.hook_command(self._hooks.on_ours)
        tell = self.hook_command(self._hooks.on_run)
        path = place_stand_in(self.home / "bin", self.workspace.env["PATH"], self._hook, tell)
        variables = {"PATH": path, "GEMINI_CLI_HOME": str(self.home.parent), "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        self.workspace = self.workspace.with_env(variables)
        self._uses: dict[str, Json] = {}
        self._complaint = ""
        self._result: Json | None = None

    @classmethod
    def check_script(cls, script: Script) -> None:
        if any(action.subagent == "fork" for action in every_action(script)):
            raise Refusal(NO_FORK)

    def run_turn(self, prompt: str, deadline: Deadline, workspace: Workspace) -> None:
        conversation = self.conversation
        if Access.url_variable in workspace.env:
            # It does not start without a key, even for a server that wants none.
            workspace = workspace.with_env({KEY: workspace.env.get(KEY, DUMMY_KEY)})
        self._configure(workspace)
        choices = {
            "--output-format": "stream-json",
            "--approval-mode": "default" if conversation.attempt else "auto_edit",
            "--model": SCRIPTED if conversation.player else self.profile.model,
            "--resume": conversation.id,
        }
        self._result, self._complaint = None, ""
        self.converse(flags(choices), prompt, deadline, self._hear, workspace)
        self._raise_for(mapping(self._result))

    def overhear(self, text: bytes, deadline: Deadline) -> None:
        """Only here does it tell of a broken MCP server, or of a wait for the service."""
        if b"MCP issues detected" in text or b"Error during discovery for MCP server" in text:
            raise Fault("Gemini CLI could not load its guidance: an MCP server did not start. Try its command by hand.")
        # A backoff starts at 5 s, doubles, and strays by 30%.
        for wait, attempt in _RETRY.findall(text):
            deadline.extend(int(wait) / 1000 if wait else min(5 * 2 ** (int(attempt) - 1), 30) * 1.3)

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
        keyed = "gemini-api-key" if KEY in workspace.env else "oauth-personal"
        ours = [{"hooks": [{"type": "command", "name": "sync", "command": self._hook}]}]
        settings = {
            "security": {
                "auth": {"selectedType": "vertex-ai" if VERTEX in workspace.env and not rehearsing else keyed}
            },
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": _ATTEMPTS},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"maxSessionTurns": self.profile.max_turns, "disableLoopDetection": rehearsing},
            "hooks": dict.fromkeys(("SessionStart", "BeforeTool", "AfterTool"), ours),
            "mcpServers": {name: server | {"trust": True} for name, server in self.mcp_servers.items()},
        }
        workspace.put(self.home / "settings.json", json.dumps(settings))
        workspace.put(self.home / "policies" / "allowed.toml", self._policy())
        # It has no flag that adds to the system prompt, but that is where it puts the home's rules file.
        workspace.put(self.home / "GEMINI.md", self.engagement.extras.system_prompt)

    def _policy(self) -> str:
        """With no terminal, it refuses whatever it would have asked about. The guidance's exclusions outrank these."""
        if self.conversation.attempt:
            # A tool that no rule might allow is not offered at all, so that no hook would see the call.
            return _RULE.format(tools='["run_shell_command", "write_file"]', more='argsPattern = "^$"')
        anything = self.conversation.player or "*" in self.allowed
        starts = json.dumps([*self.allowed, *LOOKING, *FILING], ensure_ascii=False)
        commands = _ANY_COMMAND if anything else f"commandPrefix = {starts}\nallowRedirection = true\n"
        others = _RULE.format(tools='["activate_skill", "mcp_*"]', more="")
        return _RULE.format(tools='"run_shell_command"', more=commands) + others
