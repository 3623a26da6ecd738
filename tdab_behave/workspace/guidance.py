"""Finding guidance: a folder of it, a skill, or all that a project has."""

import codecs
import re
from collections.abc import Iterable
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


def skill_body(skill: Files, folder: Path) -> str:
    """The skill's instructions, without its front matter."""
    if "SKILL.md" not in skill:
        raise Refusal(f"{shown(folder)} has no SKILL.md. Name the skill's own folder.")
    return re.sub(r"\A---\s*\n.*?\n---\s*\n", "", skill["SKILL.md"], flags=re.DOTALL)


def without_guidance(files: Files) -> Files:
    """What is left of a folder that a program shares with rules files, skills and settings."""
    theirs = {*_GUIDANCE, "SKILL.md"}
    return Files({path: each for path, each in files.tree.items() if theirs.isdisjoint(path.split("/"))}, files.store)


class Source:
    """Where the guidance that steps name is found: in the working tree. An experiment's arms find theirs elsewhere.

    A folder is given as a step gives it. None stands for the project's own guidance.
    """

    def __init__(self, scratch: Scratch) -> None:
        self.scratch, self.root = scratch, scratch.project
        self._read: dict[str | None, Files] = {}

    def named(self, folder: str | None) -> Path:
        """Its place in the project, for records and messages."""
        return self.scratch.project / (folder or "")

    def files(self, folder: str | None) -> Files:
        if folder not in self._read:
            self._read[folder] = files = self.read(folder)
            for path in (path for path in files if path.endswith(".md")):
                # Windows PowerShell's `>` writes it, and a model would get every other character as a blank.
                if files.content(path).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    raise Refusal(f"{shown(self.named(folder) / path)}: the file is UTF-16. Save it as UTF-8.")
        return self._read[folder]

    def plugin(self, folder: str) -> Path:
        return existing(self.root, folder, "plugin")

    def read(self, folder: str | None) -> Files:
        if folder is None:
            if not (files := self.of_project()):
                raise Refusal(f"this project has no guidance: none of {', '.join(_GUIDANCE)}.")
            return files
        place = existing(self.root, folder, "folder")
        if not place.is_dir() or not (files := self.of_folder(place)):
            raise Refusal(f"{shown(place)} is not a folder with guidance in it.")
        return files

    def fetch(self, paths: Iterable[str], *, folders: bool = True) -> None:
        """Put these files, and `folders`, under `root`, as far as they exist. The working tree has them already."""

    def of_folder(self, place: Path) -> Files:
        return _with_links_resolved(self.scratch.capture(place), place, self.scratch)

    def of_project(self) -> Files:
        """Its rules files, skills, hooks and settings, with the files that they import or run."""
        self.fetch(_GUIDANCE)
        files = self._only(set(_GUIDANCE))
        named = {path for each in files if each.endswith(".md") for path in _IMPORT.findall(files[each])}
        settings = [files[each] for each in files if each.endswith((".json", ".toml")) and each.count("/") < 2]
        for path in (path for text in settings for path in _PATH.findall(text)):
            named |= {path, path.partition("/")[2]}  # The second is what follows $CLAUDE_PROJECT_DIR/.
        self.fetch(filter(None, named), folders=False)
        runnable = {path for path in named if path and (self.root / path).is_file()}
        return without_own_files(self._only({*_GUIDANCE, *runnable}))

    def _only(self, wanted: set[str]) -> Files:
        def unwanted(path: str) -> bool:
            related = any(f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/") for each in wanted)
            return path in _PERSONAL or not related

        tree = Scanner(self.root, self.scratch.store).scan(leave_out=unwanted)
        return _with_links_resolved(Files(tree, self.scratch.store), self.root, self.scratch)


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
