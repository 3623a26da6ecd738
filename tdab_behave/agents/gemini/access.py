"""Gemini CLI's keys and login."""

import os
from pathlib import Path

from tdab_behave.agents.headless import access
from tdab_behave.workspace.workspace import Workspace

KEY, VERTEX = "GEMINI_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"


class Access(access.Access):
    keys = (KEY,)
    providers = (VERTEX,)
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    logged_out = "Gemini CLI is not logged in. Run: gemini, and sign in with Google"

    @classmethod
    def login_file(cls) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "oauth_creds.json"

    def lend(self, copy: Path, workspace: Workspace) -> Workspace:
        workspace.vacated(workspace.home / ".gemini" / copy.name).symlink_to(copy)
        # A company's account does not work without its project. An expired login must not open a browser.
        return workspace.with_env(access.named(("GOOGLE_CLOUD_PROJECT",)) | {"NO_BROWSER": "true"})
