"""The environment that an agent gets, built from an allow-list."""

import os
import sys
from pathlib import Path

from tdab_behave.workspace.blindness import is_neutral

_PASSED_ON = (
    "LANG", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME", "SHELL", "JAVA_HOME", "GOROOT", "DOTNET_ROOT",
    "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
)  # fmt: skip


def neutral_environment(python: Path, project: Path) -> dict[str, str]:
    """What every trial's environment starts from. Its PATH leads with the neutral Python, and leaves ours out."""
    ours = [project, *([Path(sys.prefix)] if sys.prefix != sys.base_prefix else [])]

    def neutral(value: str) -> bool:
        return is_neutral(value) and not any(Path(value).is_relative_to(folder) for folder in ours)

    folders = [each for each in os.environ.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(each)]
    path = dict.fromkeys([str(python / "bin"), *filter(neutral, folders)])
    return {name: os.environ[name] for name in _PASSED_ON if name in os.environ and neutral(os.environ[name])} | {
        "PATH": os.pathsep.join(path),
        "TERM": "dumb",
        # In a new home, npm would ask its registry at every trial, and print a notice in some.
        "npm_config_update_notifier": "false",
        # Python reuses a stale .pyc after an edit of the same size within one second.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
