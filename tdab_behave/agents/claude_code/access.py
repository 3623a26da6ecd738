"""How Claude Code reaches a hosted model: by the user's key or login, with none of their personal settings."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tdab_behave.agents.headless.login import Login, tokens_in
from tdab_behave.errors import Refusal
from tdab_behave.settings import Profile
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.workspace import Workspace

PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_SUBSCRIPTION_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"


class Access:
    """The first of: the profile's `env`, a subscription's token or login, and a key in the user's environment.

    Claude Code itself prefers a key to a login, so a key that is set for the judge would be billed for the agent too.
    """

    def __init__(self, profile: Profile, scratch: Scratch) -> None:
        self._login: Login | None = None
        self._keychain = False
        own = profile.environment()
        url = profile.base_url or own.get("ANTHROPIC_BASE_URL") or os.environ.get("ANTHROPIC_BASE_URL")
        self._env = {"ANTHROPIC_BASE_URL": url} if url else {}
        if given := {name: own[name] for name in (*_KEYS, _SUBSCRIPTION_TOKEN, *PROVIDERS) if own.get(name)}:
            self._credentials = given
        elif token := _of_the_user(_SUBSCRIPTION_TOKEN):
            self._credentials = token
        elif _has_login_file():
            self._login = Login(_login_file(), scratch)
            self._credentials = {"CLAUDE_SECURESTORAGE_CONFIG_DIR": str(self._login.folder)}
        else:
            self._keychain = _has_keychain_login()
            self._credentials = {} if self._keychain else _of_the_user(*_KEYS)

    def check(self) -> None:
        if not (self._credentials or self._keychain):
            raise Refusal("Claude Code is not logged in. Run: claude auth login (or set ANTHROPIC_API_KEY).")

    @contextmanager
    def granted(self, workspace: Workspace) -> Iterator[Workspace]:
        """The workspace with the key or login. Tokens that the CLI refreshes meanwhile go back to the user."""
        workspace = workspace.with_env(self._env | self._credentials)
        if self._keychain and not (keychains := workspace.home / "Library" / "Keychains").exists():
            keychains.parent.mkdir(exist_ok=True)
            keychains.symlink_to(Path.home() / "Library" / "Keychains")
        if self._login is None:
            yield workspace
            return
        self._login.sync()
        try:
            yield workspace.opened(writable=[self._login.folder])
        finally:
            self._login.sync()


def secrets() -> list[str]:
    return [*_of_the_user(*_KEYS, _SUBSCRIPTION_TOKEN).values(), *tokens_in(_login_file())]


def _of_the_user(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def _login_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / ".credentials.json"


def _has_login_file() -> bool:
    # The same file holds the logins of MCP servers.
    return _login_file().is_file() and b'"claudeAiOauth"' in _login_file().read_bytes()


def _has_keychain_login() -> bool:
    look = ["security", "find-generic-password", "-s", "Claude Code-credentials"]
    return sys.platform == "darwin" and subprocess.run(look, capture_output=True, check=False).returncode == 0
