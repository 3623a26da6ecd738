"""Asking Claude Code what it makes of the guidance's settings.

One value of the wrong type makes it skip the whole file, hooks and all, and it says so only in its debug log.
"""

import re
from contextlib import closing
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from tdab_behave.agents.claude_code import launch
from tdab_behave.agents.claude_code.guidance import SETTINGS_FILES
from tdab_behave.agents.headless.program import Program
from tdab_behave.agents.scripted_model.loopback import NOT_FOUND, Loopback
from tdab_behave.errors import Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.notices import announce
from tdab_behave.transcripts.hook_events import EVENTS
from tdab_behave.transcripts.lines import Record, mapping, record_in
from tdab_behave.workspace.blindness import is_neutral
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace

_SECONDS = 60
# With no input it loads its settings and exits. `--bare` keeps it from starting hooks, plugins and servers.
_IDLE = ("--print", "--bare", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json")
# These two are skipped alone, and no guard goes with them: a rule that allows, and a comment among the hooks.
_HARMLESS = r"permissions\.allow: Invalid permission rule|hooks\.[^A-Za-z]"
_SKIPPED = re.compile(rf"Invalid setting skipped.*?/(\.claude/settings(?:\.local)?\.json): (?!{_HARMLESS})(.*)")


class _Hook(Struct, forbid_unknown_fields=True):
    type: Literal["command"]
    command: str
    timeout: Annotated[int, Meta(gt=0)] = 1


class _Group(Struct, forbid_unknown_fields=True):
    hooks: list[_Hook]
    matcher: str = ""


class _PlainHooks(Struct, forbid_unknown_fields=True):
    """Settings that are known to load, for which no CLI need be started."""

    hooks: dict[str, list[_Group]] = {}


def require_accepted(program: Program, files: Files, scratch: Scratch) -> None:
    """The CLI is asked once a run about each content."""
    doubtful = {path: files.content(path) for path in SETTINGS_FILES if path in files and not _is_plain(files[path])}
    if not doubtful:
        return
    log = scratch.once(f"settings {program} {doubtful}", lambda: _log_of_loading(program, doubtful, scratch))
    if skipped := _SKIPPED.search(log.decode(errors="replace")):
        raise Refusal(f"{skipped[1]}: {skipped[2].rstrip('.')}. Correct it: Claude Code would skip it in silence.")


def _is_plain(text: str) -> bool:
    try:
        return all(event in EVENTS for event in msgspec.json.decode(text, type=_PlainHooks).hooks)
    except msgspec.DecodeError:
        return False


def _say_what_is_set_aside(path: str, settings: Record) -> None:
    if mapping(settings.get("sandbox")).get("enabled"):
        announce(f'{path}: "sandbox" is set aside. It would stop commands and snapshots in a trial.')
    if plugins := [name for name, on in mapping(settings.get("enabledPlugins")).items() if on and is_neutral(name)]:
        announce(f'{path}: a trial has {", ".join(plugins)} only by the step Given the plugin "DIR".')


def _log_of_loading(program: Program, settings: dict[str, bytes], scratch: Scratch) -> bytes:
    workspace = Workspace.allot(scratch).create().opened(program.readable)
    log = workspace.home / "debug.log"
    try:
        for path, content in settings.items():
            workspace.put(workspace.path / path, content)
            _say_what_is_set_aside(path, mapping(record_in(content)))
        with closing(Loopback(lambda request: NOT_FOUND)) as nobody:
            variables = launch.QUIET | launch.rehearsal_variables(nobody.url)
            ours = ("--settings", msgspec.json.encode({"env": variables, **launch.NO_SANDBOX}).decode())
            workspace.with_env(variables).run(
                [*program.argv, *_IDLE, *ours, "--debug-file", str(log)], Deadline(_SECONDS)
            )
        return log.read_bytes() if log.is_file() else b""
    finally:
        workspace.remove()
