"""Which files an agent read and changed, as far as its calls show, whether by a tool or by a shell command."""

import posixpath
import re
from typing import NamedTuple

from msgspec import structs

from tdab_behave.transcripts.events import Call, FileEdit, Status, Tool
from tdab_behave.transcripts.shell import Command, Reach, effects_of
from tdab_behave.transcripts.transcript import Transcript

_LISTS_NAMES = {"Glob", "LS", "glob", "list_directory", "list_dir"}
_SHELL_ERROR = re.compile(
    r"^(?:\S*sh|\(eval\)|bwrap|cat|cd|cp|mv|rm|sed|tee|head|tail|grep|rg|mkdir|touch|apply_patch)\b.*"
    r"(?i:no such file|permission|not permitted|read-only|cannot|can't|syntax error|expression #|failed).*",
    re.MULTILINE,
)


class FileRead(NamedTuple):
    path: str
    call: Call
    pattern: bool = False
    """The path is a glob, or a folder whose files were searched."""
    certain: bool = True


class FileChange(NamedTuple):
    edit: FileEdit
    """Its path is as `project_path` gives it."""
    call: Call
    certain: bool = True
    """False if the call has no result, or the part of a command line that holds the change may not have worked."""
    command: Command | None = None


def project_path(path: str, transcript: Transcript, call: Call | None = None) -> str:
    """A path as the agent gave it, made relative to the transcript's folder. One outside that is absolute."""
    if path.startswith("~"):
        return path
    root = transcript.cwd or ""
    full = posixpath.normpath(posixpath.join(root, (call and call.cwd) or "", path))
    # macOS gives the same temporary folder both with and without this prefix.
    inside, folder = (each.removeprefix("/private").rstrip("/") + "/" for each in (full, root))
    return (inside.removeprefix(folder)[:-1] or ".") if root and inside.startswith(folder) else full


def files_read(transcript: Transcript) -> list[FileRead]:
    """In order. Listing names is no read, and nor is a call that was refused or a tool's read that failed."""
    reads = []
    for call in transcript.calls:
        if call.refused:
            continue
        if call.command is not None:
            for read in effects_of(call.command).reads:
                path = project_path(read.path, transcript, call)
                reads.append(FileRead(path, call, read.pattern, _worked(read.command, read.path, call)))
        elif call.tool in (Tool.READ, Tool.SEARCH) and call.status is not Status.FAILED:
            searching = call.tool is Tool.SEARCH
            for given in () if call.name in _LISTS_NAMES else call.paths or ["."] * searching:
                pattern = "*" in given or (searching and not posixpath.splitext(given)[1])
                reads.append(FileRead(project_path(given, transcript, call), call, pattern, call.status is Status.OK))
    return reads


def unseen_reads(transcript: Transcript) -> list[Call]:
    """The calls that may have read files that they do not name."""
    return [call for call in transcript.commands if not call.refused and effects_of(call.command or "").may_read_unseen]


def files_changed(transcript: Transcript) -> list[FileChange]:
    """In order. An edit that was refused or did not apply is no change."""
    return [change for call in transcript.calls for change in changes_by(call, transcript)]


def changes_by(call: Call, transcript: Transcript) -> list[FileChange]:
    if call.refused:
        return []
    # A failed call that holds a command as well as a patch may have failed after the patch.
    failed = call.status is Status.FAILED and call.command is None
    found = [] if failed else [FileChange(edit, call, call.status is Status.OK) for edit in call.edits]
    if call.command is not None:
        writes = effects_of(call.command).writes
        found += [FileChange(edit, call, _worked(command, edit.path, call), command) for edit, command in writes]
    return [
        change._replace(edit=structs.replace(change.edit, path=project_path(change.edit.path, transcript, call)))
        for change in found
    ]


def unseen_changes(transcript: Transcript) -> list[Call]:
    """The calls that may have changed files that they do not name."""
    return [call for call in transcript.calls if may_change_unseen(call)]


def may_change_unseen(call: Call) -> bool:
    if call.refused:
        return False
    if call.command is not None:
        return effects_of(call.command).may_change_unseen
    if call.tool is Tool.MCP:
        return re.search(r"(?i)write|edit|replace|insert|patch|move|rename|delete|exec|shell", call.name) is not None
    return call.tool is Tool.EDIT and not call.edits and call.status is not Status.FAILED


def _worked(command: Command, path: str, call: Call) -> bool:
    if call.status is Status.UNANSWERED or command.reach > (Reach.ON_SUCCESS if call.exit_code == 0 else Reach.SURELY):
        return False
    name = posixpath.basename(path)
    errors = _SHELL_ERROR.findall(call.result[:2000])
    stopped = command.joined_by == "&&" or call.status is Status.FAILED
    return not any(stopped or name in error or "cd" in error for error in errors)
