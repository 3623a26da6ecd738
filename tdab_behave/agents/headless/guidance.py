"""Faults in guidance that any of the CLIs would pass over in silence."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile
from typing import Any

import yaml

from tdab_behave.errors import Refusal, located
from tdab_behave.transcripts.lines import Record, mapping, record_in, string
from tdab_behave.workspace.store import Files, Kind

Mend = Callable[[str], str]
"""What a CLI does to front matter that is not valid YAML, before it tries again."""

_RULES_FILES = ("claude.md", "agents.md", "agent.md", "gemini.md", ".cursorrules", ".github/copilot-instructions.md")
_SKILL = re.compile(r"(\.\w+/skills?)/(?:(?:.*/)?([^/]+)/skill|(?!readme)([^/]+))\.md", re.IGNORECASE)
# What is left where a step names a folder one level too deep, or a dot is missing.
_STRAY_SKILL = re.compile(r"((claude|codex|gemini|agents)/)?(skills/)?([^/.][^/]*/)?SKILL\.md")
_STRAY_SETTINGS = re.compile(r"((claude|codex|gemini|hooks)/)?(settings|hooks)\.json")
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_UNQUOTED = re.compile(r"^([A-Za-z_-]+: +)([\[{@`].*|\w.*: .*)", re.MULTILINE)
PROJECT_ROOT = re.compile(r"^(\$\{?\w*(PROJECT_DIR|PLUGIN_ROOT)(:-\.)?\}?|\$\(git rev-parse --show-toplevel\))/")
_INTERPRETER = re.compile(r"(ba|z)?sh|python[\d.]*|node")
_PREFIX = re.compile(r"\w+=.*|env|exec")
_LAID_OVER = "The guidance's folder is laid over the workspace, so within it the path must be"
_STRICT_JSON = (".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json")


def json_object(name: str, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise Refusal(f"{name}:{error.lineno}: this is not valid JSON: {error.msg}.") from None
    if not isinstance(value, dict):
        raise Refusal(f"{name}: it must hold a JSON object, in braces.")
    return value


def with_quotes(text: str, values: re.Pattern[str] = _UNQUOTED) -> str:
    """By default, around what every CLI reads in a skill, such as `Use when: coding` and `[file] [line]`."""
    return values.sub(lambda line: line[1] + json.dumps(line[2]), text)


def front_matter(name: str, text: str, required: Iterable[str] = (), mend: Mend = with_quotes) -> None:
    """Refuse a Markdown file whose front matter is broken, or lacks one of these keys."""
    fields: Any = {}
    if found := _FRONT_MATTER.match(text):
        try:
            fields = _leniently(found[1], mend) or {}
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            cause = getattr(error, "problem", None) or error
            raise Refusal(f"{name}: its front matter is not valid YAML: {cause}. Put the value in quotes.") from None
    elif re.match(r"\s*---\s*\n\w+:", text):
        raise Refusal(f"{name}: its front matter must start on the first line, and end with a line of ---.")
    if not isinstance(fields, dict):
        raise Refusal(f"{name}: its front matter must be lines of `key: value`.")
    if missing := [key for key in required if not fields.get(key)]:
        raise Refusal(f'{name}: it would not be loaded without "{missing[0]}" in its front matter. Add that key.')


def _leniently(text: str, mend: Mend) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return yaml.safe_load(mend(text))


def require_rules_file(guidance: Iterable[str], read: tuple[str, ...], cli: str) -> None:
    """Refuse guidance whose only rules file has a name that this CLI does not read."""
    paths = sorted(guidance)
    others = [path for path in paths if path.lower() in _RULES_FILES]
    if others and not set(read) & set(paths):
        raise Refusal(f"{others[0]}: {cli} does not read a rules file of this name. Name it {read[0]}.")


def require_skills(
    files: Files,
    guidance: Iterable[str],
    folders: tuple[str, ...],
    required: Iterable[str] = (),
    mend: Mend = with_quotes,
) -> None:
    """Refuse a skill that is in none of these folders under its proper name, or whose front matter is broken."""
    served = any(path.startswith(folders) and path.endswith("/SKILL.md") for path in guidance)
    for path in sorted(guidance):
        if path in files and (skill := _SKILL.fullmatch(path)):
            proper = [f"{folder}/{skill[2] or skill[3]}/SKILL.md" for folder in folders]
            if path in proper:
                front_matter(path, files[path], required, mend)
            elif served and _is_not_meant(skill, files[path], folders):
                continue
            elif not any(each in files for each in proper) and not _is_part_of_a_skill(path, files, folders):
                raise Refusal(f"{path}: this agent does not look for a skill there. Move it to {proper[0]}.")


def require_in_place(files: Files, guidance: frozenset[str], settings: str, skills: str) -> None:
    """Refuse hooks and skills that lie outside every CLI's folder, unless other guidance has or mentions them."""
    laid = sorted(guidance & files.keys())
    for path in laid:
        if _STRAY_SETTINGS.fullmatch(path):
            if settings not in guidance and mapping(record_in(files[path])).keys() & {"hooks", "permissions"}:
                raise Refusal(f"{path}: this agent does not read that file. {_LAID_OVER} {settings}.")
        elif _STRAY_SKILL.fullmatch(path):
            others = [each for each in laid if each.startswith(".") or each.lower() in _RULES_FILES]
            if not any(files[each] == files[path] or path.split("/")[0] in files[each] for each in others):
                raise Refusal(
                    f"{path}: this agent does not look for a skill there. {_LAID_OVER} {skills}/NAME/SKILL.md. "
                    'Or write: Given the skill "DIR" is delivered as "skill"'
                )


def _is_not_meant(skill: re.Match[str], text: str, folders: tuple[str, ...]) -> bool:
    """Whether it is another tool's skill, or a note such as INDEX.md."""
    return not any(folder.startswith(skill[1]) for folder in folders) or bool(skill[3] and not text.startswith("---"))


def _is_part_of_a_skill(path: str, files: Files, folders: tuple[str, ...]) -> bool:
    top = "/".join(path.split("/")[:3])
    linked = any(each in files for folder in folders for each in (folder, f"{folder}/{path.split('/')[2]}"))
    return (linked and path.count("/") > 2) or (top.startswith(folders) and f"{top}/SKILL.md" in files)


def hooks_in(settings: Record) -> Iterator[tuple[str, Record]]:
    """Each hook with its event, passing over whatever is of the wrong shape."""

    def listed(value: object) -> list[Record]:
        return list(map(mapping, value)) if isinstance(value, list) else []

    for event, groups in mapping(settings.get("hooks")).items():
        yield from ((event, hook) for group in listed(groups) for hook in listed(group.get("hooks")))


def require_unbroken(files: Files, guidance: frozenset[str]) -> None:
    """For an agent whose ways we do not know: refuse settings and hooks that would work in no CLI."""
    for path in (path for path in _STRICT_JSON if path in guidance and path in files):
        settings = json_object(path, files[path])
        with located(path):
            for _, hook in hooks_in(settings):
                require_runnable(string(hook.get("command")), files, posixpath.dirname(path))


class Unrunnable(Refusal):
    """A hook's script is not fit to run, which a command in a Given step may yet put right."""


def require_runnable(line: str, files: Files, folder: str) -> None:
    """Refuse a hook's command with a script that lacks the run bit, or is missing from the CLI's own `folder`."""
    from tdab_behave.transcripts.shell.syntax import Unreadable, simple_commands  # Slow, and seldom needed.

    try:
        commands = [command for command in simple_commands(line) if command.words]
    except Unreadable:
        return
    for command in commands:
        _require_script(command.words, files, folder)
        # Any other command may test for the next one's script, make it, or lead away from it.
        if command.words[0] not in ("cat", "jq") and not (command.words[0] == "cd" and _is_root(command.words[1:])):
            return


def _is_root(arguments: list[str]) -> bool:
    return len(arguments) == 1 and PROJECT_ROOT.fullmatch(f"{arguments[0]}/") is not None


def _require_script(words: list[str], files: Files, folder: str) -> None:
    first, *rest = [*dropwhile(_PREFIX.fullmatch, words)] or [""]
    interpreted = bool(rest and _INTERPRETER.fullmatch(first))
    word = rest[0] if interpreted else first
    path = posixpath.normpath(PROJECT_ROOT.sub("", word))
    if path not in files:
        linked = any(path.startswith(f"{each}/") for each in files)
        if path.startswith((f"{folder}/", "hooks/")) and not linked and not re.search(r"[$*]|node_modules|venv", path):
            raise Unrunnable(f"a hook runs {path}, which does not exist. Add it to the guidance, or correct the path.")
    elif "/" in word and not interpreted:
        if files.tree[path].kind is Kind.FILE:
            raise Unrunnable(f"the hook {path} lacks the run bit, so it would never run. Give it one with chmod +x.")
        if re.match(r"#!.*\r\n", files[path]):
            raise Unrunnable(f"the hook {path} has Windows line endings, so it would never run. Save it with LF.")
