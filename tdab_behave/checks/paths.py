"""The workspace paths that sentences name: which are refused, and which files they stand for."""

from pathlib import PurePosixPath

from tdab_behave.checks.registry import Setting
from tdab_behave.errors import Refusal, Unknown
from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.kata import KataSpec
from tdab_behave.workspace.snapshots import is_cache
from tdab_behave.workspace.store import Files, Kind

USUAL_GUIDANCE = ("**/CLAUDE.md", "**/AGENTS.md", "**/GEMINI.md", ".claude", ".agents", ".codex", ".gemini")


def is_outside(path: str) -> bool:
    return path.startswith(("/", "~/")) or ".." in path.split("/")


def is_left_out(path: str, spec: KataSpec) -> bool:
    """Whether snapshots pass over it."""
    return any(part == ".git" or is_cache(part) for part in path.split("/")) or path in Globs(spec.ignore)


def refuse_misshapen(path: str) -> None:
    """Such a path matches nothing, so a check on what is absent would always be met."""
    plain = path.removeprefix("./").rstrip("/")
    if is_outside(path):
        raise Refusal(f'"{path}" leaves the workspace. Give a path relative to it, such as "src/main.py".')
    if "\\" in plain or plain != plain.strip() or {"", "."} & set(plain.split("/")):
        raise Refusal(f'"{path}" can name no file. Write it plainly, as "src/main.py", "src/**" or "**".')


def a_kept_path(setting: Setting, path: Globs, **_: object) -> None:
    if len(path.patterns) > 1:
        raise Refusal("this check takes one path or glob. Give each path a line of its own.")
    for pattern in path.patterns:
        refuse_misshapen(pattern)
        if is_left_out(pattern.removeprefix("./"), setting.kata.spec):
            raise Refusal(
                f'"{pattern}" is in .git, a cache or the kata\'s `ignore`, which snapshots leave out. '
                'Name another file, or ask git with: the command "git …" succeeds'
            )


def require_no_link_above(files: Files, path: Globs) -> None:
    for pattern in path.patterns:
        for parent in map(str, PurePosixPath(pattern).parents):
            if parent in files and files.tree[parent].kind is Kind.LINK:
                raise Unknown(f"{parent} is a link, and links are never followed")


def is_plain(files: Files, path: str) -> bool:
    return files.tree[path].kind in (Kind.FILE, Kind.PROGRAM)


def require_plain(files: Files, paths: list[str]) -> None:
    for path in paths:
        if not is_plain(files, path):
            kind = (
                "a link, and links are never followed" if files.tree[path].kind is Kind.LINK else "not a readable file"
            )
            raise Unknown(f"{path} is {kind}")
