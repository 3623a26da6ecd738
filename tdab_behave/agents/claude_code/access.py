"""Claude Code's keys and logins."""

import os
import subprocess
import sys
from pathlib import Path

from tdab_behave.agents.headless import access
from tdab_behave.agents.headless.access import named
from tdab_behave.settings import Profile
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.workspace import Workspace

PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_TOKEN = ("CLAUDE_CODE_OAUTH_TOKEN",)


class Access(access.Access):
    keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", *_TOKEN)
    providers = PROVIDERS
    url_variable = "ANTHROPIC_BASE_URL"
    logged_out = "Claude Code is not logged in. Run: claude auth login"

    def __init__(self, profile: Profile, scratch: Scratch) -> None:
        super().__init__(profile, scratch)
        self.url = self.url or os.environ.get(self.url_variable)
        if self.subscribed and (token := named(_TOKEN)):
            self.variables, self.subscribed = token, False

    @classmethod
    def login_file(cls) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / ".credentials.json"

    def has_subscription(self) -> bool:
        """Whatever the server, since Claude Code takes a subscription through a gateway."""
        return bool(named(_TOKEN)) or self._has_login_file() or _has_keychain_login()

    def check(self) -> None:
        """It does not start without a key or login, even for a server that wants none."""
        if not (self.variables or self.subscribed):
            raise self.refusal()

    def lend(self, copy: Path, workspace: Workspace) -> Workspace:
        if self._has_login_file():
            return workspace.with_env({"CLAUDE_SECURESTORAGE_CONFIG_DIR": str(copy.parent)})
        workspace.vacated(workspace.home / "Library" / "Keychains").symlink_to(Path.home() / "Library" / "Keychains")
        return workspace

    def _has_login_file(self) -> bool:
        # The same file holds the logins of MCP servers.
        return self.login_file().is_file() and b'"claudeAiOauth"' in self.login_file().read_bytes()


def _has_keychain_login() -> bool:
    look = ["security", "find-generic-password", "-s", "Claude Code-credentials"]
    return sys.platform == "darwin" and subprocess.run(look, capture_output=True, check=False).returncode == 0
