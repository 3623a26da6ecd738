"""What a confined program must not read."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

_OF_THE_PROJECT = ("features", "katas", "steps", "environment.py", "tdab.yaml", "tdab.lock", ".tdab")
# Logins, and the stored sessions of assistants, which may have been shown the features.
_OF_THE_HOME = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".netrc", ".npmrc", ".pypirc", ".git-credentials"),
    *(".config/gh", ".config/gcloud", ".docker/config.json", ".claude.json", ".claude/.credentials.json"),
    *(".claude/projects", ".claude/file-history", ".claude/history.jsonl", ".codex/auth.json", ".codex/sessions"),
    *(".gemini/oauth_creds.json", ".gemini/tmp"),
)


def of_the_test(project: Path) -> Iterator[Path]:
    """The scenarios and their answers, wherever links and git have put them."""
    yield from (project / name for name in _OF_THE_PROJECT)
    for folder in ("features", "katas", ".tdab/runs"):
        yield from (entry for entry in (project / folder).glob("*") if entry.is_symlink())
    yield from history_of(project)
    yield Path(__file__).parent.parent / "examples"


def of_the_user() -> Iterator[Path]:
    """With the sockets through which a program could have another, unconfined, act for it."""
    yield from (Path(os.path.expanduser("~"), name) for name in _OF_THE_HOME)
    yield from map(Path, (f"/run/user/{os.getuid()}", "/run/docker.sock", "/run/podman", "/run/containerd"))


def history_of(folder: Path) -> Iterator[Path]:
    """The git folders that hold its past, and what came after. A linked work tree's lie with the main one."""
    if (git := next(filter(os.path.exists, (each / ".git" for each in (folder, *folder.parents))), None)) is None:
        return
    yield git
    if git.is_file() and os.access(git, os.R_OK):
        own = git.parent / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
        yield own.parent.parent if own.parent.name == "worktrees" else own


def tools_within(folder: Path, search_path: str) -> Iterator[Path]:
    """What must stay in view in a hidden folder: Python itself, and the programs on PATH."""
    for place in map(Path, (sys.base_prefix, *search_path.split(os.pathsep)[1:])):
        installed = place.name == ".bin" or (place.name == "bin" and (place.parent / "lib").is_dir())
        if place != folder and place.is_relative_to(folder):
            yield place.parent if installed and place.parent != folder else place
