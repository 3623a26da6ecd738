"""The `codex` agent.

It runs `codex app-server`, as Codex's own editor extensions do. `codex exec` reports no hook runs, cannot ask for
approval, and takes a bypass flag to run hooks or to work inside another sandbox.
"""

import json
from contextlib import closing
from pathlib import Path

from tdab_behave.agents.agent import Engagement
from tdab_behave.agents.codex import guidance
from tdab_behave.agents.codex.access import Access
from tdab_behave.agents.codex.player import SKILLS, CodexPlayer
from tdab_behave.agents.codex.server import AppServer, Requests
from tdab_behave.agents.codex.turn import Turn
from tdab_behave.agents.headless.access import named
from tdab_behave.agents.headless.base import Json
from tdab_behave.agents.headless.stored import StoredSessionAgent
from tdab_behave.agents.scripted_model import responses
from tdab_behave.errors import Fault
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import SCRIPTED
from tdab_behave.transcripts.formats.codex import CodexRolloutReader
from tdab_behave.workspace.workspace import Workspace

_CONFIG = """\
check_for_update_on_startup = false
allow_login_shell = false
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
projects.{workspace}.trust_level = "trusted"
{provider}
[features]
apps = false
plugins = false
shell_snapshot = false
unbounded_connection_retries = false
"""
_PROVIDER = """\
model_provider = "local"
model_providers.local = {{name = "local", base_url = {url}, requires_openai_auth = {keyed}, stream_max_retries = 2}}
"""
# Without an entry in the catalogue, a model is offered no apply_patch. With these, it calls each tool directly.
_SCRIPTED_TRAITS = {
    "slug": SCRIPTED,
    "tool_mode": None,
    "use_responses_lite": False,
    "supports_search_tool": False,
    "multi_agent_version": "v1",
    "upgrade": None,
}


class Codex(StoredSessionAgent):
    program_name = "codex"
    install = "npm install -g @openai/codex"
    access = Access
    rules_file = "AGENTS.md"
    skills_folder = SKILLS[0]
    reader = CodexRolloutReader
    player = CodexPlayer
    dialect = responses
    guidance_files = guidance

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._turn: Turn
        self._hook = self.hook_command(lambda given: self._turn.on_hook(given))
        self._servers_config = {f"mcp_servers.{name}": _server(server) for name, server in self.mcp_servers.items()}
        self.workspace = self.workspace.with_env({"CODEX_HOME": str(self.home)})

    def run_turn(self, prompt: str, deadline: Deadline, workspace: Workspace) -> None:
        self._turn = turn = Turn(self, deadline)
        self._configure(workspace, deadline)
        with closing(AppServer(workspace.tmp, self._requests(prompt), turn.answer)) as server:

            def hear(message: Json) -> bool:
                if "id" in message:
                    server.hear(message)
                else:
                    turn.follow(message["method"], message.get("params") or {}, message["emittedAtMs"] / 1000)
                if turn.over:
                    server.close()
                return turn.over

            self.converse(["app-server"], "", deadline, hear, workspace, server.launcher())
        if turn.fault:
            raise turn.fault

    def _requests(self, prompt: str) -> Requests:
        conversation, folder = self.conversation, str(self.workspace.path)
        yield "initialize", {"clientInfo": {"name": "codex_exec", "version": "1"}}
        [hooks] = (yield "hooks/list", {"cwds": [folder]})["data"]
        [skills] = (yield "skills/list", {"cwds": [folder]})["data"]
        errors = [f"{each['path']}: {each['message']}" for each in (*hooks["errors"], *skills["errors"])]
        if unloaded := [
            *errors,
            *(warning for warning in hooks["warnings"] if "skipping" in warning or "failed" in warning),
        ]:
            raise Fault(f"Codex could not load its guidance: {'; '.join(unloaded)}")
        # They run when the server has stopped reporting.
        if any(hook["eventName"] == "sessionEnd" for hook in hooks["hooks"]):
            self.unreported_hooks = ("SessionEnd",)
        # A person would trust each hook once, in Codex's own dialogue.
        trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks["hooks"]}
        thread = {
            "cwd": folder,
            "model": SCRIPTED if conversation.player else self.profile.model,
            "approvalPolicy": "untrusted",
            "approvalsReviewer": "user",
            "developerInstructions": self.engagement.extras.system_prompt or None,
            "config": {"hooks.state": trusted, **self._servers_config},
        }
        if conversation.id:
            started = yield "thread/resume", thread | {"threadId": conversation.id, "excludeTurns": True}
        else:
            started = yield "thread/start", thread
        conversation.id, conversation.file = started["thread"]["id"], Path(started["thread"]["path"])
        yield (
            "turn/start",
            {
                "threadId": conversation.id,
                "input": [{"type": "text", "text": prompt}],
                "effort": None if conversation.player else self.profile.effort,
                # Its own sandbox cannot start inside ours. Where we have none, the approvals hold it.
                "sandboxPolicy": {"type": "externalSandbox", "networkAccess": "enabled"},
            },
        )

    def _configure(self, workspace: Workspace, deadline: Deadline) -> None:
        """Written before each turn, since the agent can change its own home."""
        url, key = workspace.env.get(Access.url_variable), next(iter(named(Access.keys, workspace.env).values()), None)
        provider = _PROVIDER.format(url=json.dumps(url), keyed=json.dumps(bool(key))) if url else ""
        if self.conversation.player:
            workspace.put(self.home / "models.json", self._catalogue(deadline))
            provider += 'model_catalog_json = "models.json"\n'
        folder = json.dumps(str(workspace.path), ensure_ascii=False)
        workspace.put(self.home / "config.toml", _CONFIG.format(workspace=folder, provider=provider))
        ours = [{"hooks": [{"type": "command", "command": self._hook}]}]
        workspace.put(self.home / "hooks.json", json.dumps({"hooks": {"PreToolUse": ours, "PostToolUse": ours}}))
        if key:
            # The server, unlike `codex exec`, takes no key from its environment.
            workspace.put(self.home / "auth.json", json.dumps({"OPENAI_API_KEY": key}))

    def _catalogue(self, deadline: Deadline) -> bytes:
        def make() -> bytes:
            done = self.workspace.run([*self.program.argv, "debug", "models", "--bundled"], deadline)
            if done.exit_code != 0:
                raise Fault(f"codex gave no list of its models. It {done.complaint}")
            return json.dumps({"models": [json.loads(done.stdout)["models"][0] | _SCRIPTED_TRAITS]}).encode()

        return self.engagement.scratch.once(f"models {self.program}", make)


def _server(given: Json) -> Json:
    """An MCP server in Codex's words. One that does not start then stops the conversation from starting."""
    names = {"command": "command", "args": "args", "env": "env", "cwd": "cwd", "url": "url", "headers": "http_headers"}
    return {names[key]: value for key, value in given.items() if key in names} | {"required": True}
