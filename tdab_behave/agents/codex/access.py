"""Codex's keys and login."""

import os
from pathlib import Path

from tdab_behave.agents.headless import access
from tdab_behave.workspace.workspace import Workspace


class Access(access.Access):
    keys = ("CODEX_API_KEY", "OPENAI_API_KEY")
    url_variable = "OPENAI_BASE_URL"
    logged_out = "Codex is not logged in. Run: codex login"

    @classmethod
    def login_file(cls) -> Path:
        return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "auth.json"

    def lend(self, copy: Path, workspace: Workspace) -> Workspace:
        workspace.vacated(workspace.home / ".codex" / copy.name).symlink_to(copy)
        return workspace
