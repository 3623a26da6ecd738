"""Claude Code's tools, and what their results mean."""

import posixpath
import re

from msgspec import structs

from tdab_behave.transcripts.events import Call, FileEdit, Status, Tool
from tdab_behave.transcripts.lines import Record, mapping, string
from tdab_behave.transcripts.shell import effects_of

_NAMES = {
    Tool.READ: "Read NotebookRead",
    Tool.EDIT: "Write Edit MultiEdit NotebookEdit",
    Tool.SHELL: "Bash PowerShell Monitor",
    Tool.SEARCH: "Grep Glob LS",
    Tool.SKILL: "Skill",
    Tool.SUBAGENT: "Agent Task",
    Tool.QUESTION: "AskUserQuestion",
    Tool.WEB: "WebFetch WebSearch",
    Tool.PLAN: "TodoWrite TaskCreate TaskUpdate TaskList TaskGet EnterPlanMode ExitPlanMode",
}
_TOOLS = {name: tool for tool, names in _NAMES.items() for name in names.split()}

_EXIT = re.compile(r"Exit code (-?\d+)")
_BLOCKED = re.compile(
    r"PreToolUse:\S+ hook |Hook PreToolUse:\S+ denied|\S+ operation blocked by hook|Blocked by hook"
    r"|Permission to (?:use|read|edit) (?s:.*)has been denied(?! because)|.*denied by your permission settings"
    r"|No such tool available: .* is disabled"
    r"|(?i:(?:\w+ ){0,2}(?:blocked|denied|refused|rejected) by (?:\w+ ){0,2}hook\b"
    r"|(?:the |a )?(?:PreToolUse\S* )?hook (?:has )?(?:blocked|denied|refused|rejected))|BLOCKED: "
)
_REJECTED = re.compile(
    r"The user doesn't want to|User rejected|Permission prompt was aborted|Permission for this (?:tool use|action) "
    r"|\[Request interrupted by user for tool use|Tool permission request failed|Blocked: "
    r"|(?i:(?:the )?user (?:has )?(?:denied|declined|refused|rejected)"
    r"|(?:\w+ ){0,3}(?:denied|declined|refused|rejected) by (?:the )?user\b)"
)
_NOT_STARTED = re.compile(r"InputValidationError|No such tool available|Sibling tool call|Cancelled: ")
_NOT_PERMITTED = re.compile(
    r"requires? (?:manual |explicit )?approval|needs (?:your )?approval|requested permissions to"
    r"|has been denied because|was blocked\. For security|permission prompts are not available",
)


def call_from(block: Record, subagent: str | None) -> Call:
    name, given = string(block["name"]), mapping(block.get("input"))
    tool = _TOOLS.get(name, Tool.MCP if name.startswith("mcp__") else Tool.OTHER)
    call = Call(id=string(block["id"]), name=name, tool=tool, input=given, subagent=subagent)
    path = string(given.get("file_path") or given.get("notebook_path") or given.get("path"))
    if path and tool in (Tool.READ, Tool.EDIT, Tool.SEARCH):
        call.paths = (path,)
    match tool:
        case Tool.SHELL:
            call.command = string(given.get("command"))
        case Tool.EDIT if path:
            call.edits = tuple(_edit(path, mapping(part)) for part in given.get("edits") or [given])
        case Tool.SKILL:
            call.target = string(given.get("skill") or given.get("command")).removeprefix("/")
        case Tool.SUBAGENT:
            call.target = string(given.get("subagent_type")) or "general-purpose"
            call.forked = call.target == "fork"
        case Tool.QUESTION:
            call.target = "\n".join(string(mapping(each).get("question")) for each in given.get("questions") or ())
    return call


def rewrite(call: Call, given: Record) -> None:
    """`given` is the input as a hook left it."""
    if given and given != call.input:
        call.rewrite_as(call_from({"id": call.id, "name": call.name, "input": call.input | given}, None))


def _edit(path: str, given: Record) -> FileEdit:
    if "content" in given:
        return FileEdit(path, content=string(given["content"]))
    if "new_string" not in given:
        return FileEdit(path)
    old, new = string(given.get("old_string")), string(given["new_string"])
    if not old:
        return FileEdit(path, content=new)
    return FileEdit(path, old=old, new=new, everywhere=given.get("replace_all") is True)


def succeed(call: Call, details: Record, *, opened: bool) -> None:
    """`opened`: an earlier call named the same file. Claude Code overwrites no file that it has not read."""
    call.status = Status.OK
    if call.tool is Tool.SHELL and not (call.input.get("run_in_background") or details.get("backgroundTaskId")):
        # An exit status that Claude Code explains away, such as grep's 1, is not given.
        call.exit_code = None if details.get("returnCodeInterpretation") or details.get("interrupted") else 0
    created = details.get("type") == "create" or call.result.startswith("File created successfully")
    created |= call.name == "Write" and not (opened or details or "has been updated" in call.result)
    before = "" if created else details.get("originalFile", details.get("originalFileContents"))
    if call.edits and isinstance(before, str):
        call.edits = (structs.replace(call.edits[0], before=before), *call.edits[1:])


def folder_after(call: Call) -> str | None:
    """Where a command left the shell, if not in the folder that the session started in."""
    folder = effects_of(call.command or "").cwd
    if folder is None or "Shell cwd was reset" in call.result:
        return None
    return posixpath.normpath(posixpath.join(call.cwd or "", folder))


def fail(call: Call, permission_refusal: Status) -> None:
    """Claude Code flags a refusal and a failure alike, so the words of the result tell them apart."""
    text = call.result.removeprefix("<tool_use_error>").removeprefix("Error: ")
    if exited := _EXIT.match(text):
        call.status, call.exit_code = Status.FAILED, int(exited[1])
    elif _BLOCKED.match(text):
        call.status = Status.BLOCKED
    elif _REJECTED.match(text) or _NOT_PERMITTED.search(text) or (call.command and _NOT_STARTED.match(text)):
        call.status = permission_refusal
    else:
        call.status = Status.FAILED
