"""Finding guidance: a folder of it, a skill, or all that a project has."""

import re
from pathlib import Path

from tdab_behave.errors import Refusal, no_such
from tdab_behave.reading.text import shown
from tdab_behave.workspace.own_files import without_own_files
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.store import Files, Kind, Tree

_GUIDANCE = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".mcp.json", ".claude", ".codex", ".gemini", ".agents")
_PERSONAL = (".claude/settings.local.json", ".claude/worktrees")
_IMPORT = re.compile(r"(?<!\S)@(?:\./)?([\w./-]*\w)")
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]+)*")


def existing(project: Path, path: str, kind: str) -> Path:
    """A path that a step gives, relative to the project."""
    place = project / path
    if not place.exists():
        beside = [str(Path(path).with_name(other.name)) for other in place.parent.glob("*")]
        raise no_such(kind, path, beside)
    return place.resolve()


def folder_of_guidance(folder: Path, scratch: Scratch) -> Files:
    files = _with_links_resolved(scratch.capture(folder), folder, scratch)
    if not folder.is_dir() or not files:
        raise Refusal(f"{shown(folder)} is not a folder with guidance in it.")
    return files


def skill_body(skill: Files, folder: Path) -> str:
    """The skill's instructions, without its front matter."""
    if "SKILL.md" not in skill:
        raise Refusal(f"{shown(folder)} has no SKILL.md. Name the skill's own folder.")
    return re.sub(r"\A---\s*\n.*?\n---\s*\n", "", skill["SKILL.md"], flags=re.DOTALL)


def guidance_of_project(scratch: Scratch) -> Files:
    """Its rules files, skills, hooks and settings, with the files that they import or run."""
    files = _only(scratch, set(_GUIDANCE))
    named = {path for each in files if each.endswith(".md") for path in _IMPORT.findall(files[each])}
    settings = [files[each] for each in files if each.endswith((".json", ".toml")) and each.count("/") < 2]
    for path in (path for text in settings for path in _PATH.findall(text)):
        named |= {path, path.partition("/")[2]}  # The second is what follows $CLAUDE_PROJECT_DIR/.
    runnable = {path for path in named if path and (scratch.project / path).is_file()}
    files = without_own_files(_only(scratch, {*_GUIDANCE, *runnable}))
    if not files:
        raise Refusal(f"this project has no guidance: none of {', '.join(_GUIDANCE)}.")
    return files


def _only(scratch: Scratch, wanted: set[str]) -> Files:
    def unwanted(path: str) -> bool:
        related = any(f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/") for each in wanted)
        return path in _PERSONAL or not related

    tree = Scanner(scratch.project, scratch.store).scan(leave_out=unwanted)
    return _with_links_resolved(Files(tree, scratch.store), scratch.project, scratch)


def _with_links_resolved(files: Files, folder: Path, scratch: Scratch) -> Files:
    """Teams share guidance by links, which would dangle in a workspace."""
    tree: Tree = {}
    for path, entry in files.tree.items():
        if entry.kind is not Kind.LINK:
            tree[path] = entry
        elif not (folder / path).exists():
            raise Refusal(f"{shown(folder / path)} is a link to nothing.")
        elif (target := (folder / path).resolve()).is_dir():
            tree |= {f"{path}/{inner}": each for inner, each in scratch.capture(target).tree.items()}
        else:
            tree[path] = scratch.capture_file(target)
    return Files(tree, files.store)
