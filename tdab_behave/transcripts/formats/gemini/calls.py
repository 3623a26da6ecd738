"""Gemini CLI's tools, and what their results mean."""

import re

from tdab_behave.transcripts.events import Call, FileEdit, Status, Tool
from tdab_behave.transcripts.lines import Record, integer, mapping, string

_TOOLS = {
    **dict.fromkeys(("read_file", "read_many_files"), Tool.READ),
    **dict.fromkeys(("write_file", "replace", "edit"), Tool.EDIT),
    **dict.fromkeys(("grep_search", "search_file_content", "glob", "list_directory"), Tool.SEARCH),
    **dict.fromkeys(("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"), Tool.SUBAGENT),
    **dict.fromkeys(("web_fetch", "google_web_search"), Tool.WEB),
    **dict.fromkeys(("write_todos", "update_topic", "enter_plan_mode", "exit_plan_mode"), Tool.PLAN),
    "run_shell_command": Tool.SHELL,
    "activate_skill": Tool.SKILL,
    "ask_user": Tool.QUESTION,
}
_BLOCKED = re.compile(r"(Tool execution blocked|Agent execution stopped by hook)")
_REJECTED = re.compile(
    r"\[Operation Cancelled\].*(User|user) (did not allow|denied)|User denied|Tool execution (for .* )?denied"
    r"|Tool execution for .* requires user confirmation|Tool \"\S+\" not found|Command (is not allowed|rejected)"
    r"|Command injection detected|Command substitution"
)
_SHELL_RESULT = re.compile(
    r"^Output: (.*?)(?:\nError: \(none\))?(?:\nExit Code: (-?\d+|\(none\)))?"
    r"(\nSignal: [^\n]*)?(\nBackground PIDs: [^\n]*)?"
    r"(?:\nProcess Group PGID: [^\n]*)?(?:\n</untrusted_context>.*|\n\n<hook_context>.*)?\Z",
    re.DOTALL | re.MULTILINE,
)


def call_from(key: str, name: str, given: Record) -> Call:
    tool = _TOOLS.get(name, Tool.MCP if name.startswith("mcp_") else Tool.OTHER)
    call = Call(id=key, name=name, tool=tool, input=given)
    named = (given.get(key) for key in ("file_path", "absolute_path", "dir_path", "directory", "path"))
    path = string(next(filter(None, named), ""))
    match tool:
        case Tool.SHELL:
            call.command, call.cwd = string(given.get("command")), path or None
        case Tool.READ | Tool.SEARCH:
            many = given.get("paths") or given.get("include") if name == "read_many_files" else None
            call.paths = tuple(filter(None, map(string, many if isinstance(many, list) else [path])))
        case Tool.EDIT if path:
            call.paths, call.edits = (path,), (_edit(path, given),)
        case Tool.SKILL:
            call.target = string(given.get("name"))
        case Tool.SUBAGENT:
            call.target = string(given.get("agent_name")) or name
        case Tool.QUESTION:
            call.target = "\n".join(string(mapping(each).get("question")) for each in given.get("questions") or ())
    return call


def _edit(path: str, given: Record) -> FileEdit:
    old, new = string(given.get("old_string")), string(given.get("content", given.get("new_string")))
    several = given.get("allow_multiple") is True or (integer(given.get("expected_replacements")) or 1) > 1
    return FileEdit(path, old=old, new=new, everywhere=several) if old else FileEdit(path, content=new)


def fail(call: Call, error: str, permission_refusal: Status) -> None:
    call.result = error
    call.status = (
        Status.BLOCKED if _BLOCKED.match(error) else permission_refusal if _REJECTED.match(error) else Status.FAILED
    )


def succeed(call: Call, output: str, display: Record) -> None:
    """A command that fails is still a success to Gemini CLI. Only the text that the model is sent says otherwise."""
    call.result, call.status = output, Status.OK
    if call.tool is Tool.SHELL and (shell := _SHELL_RESULT.search(output)):
        call.result = shell[1] + "".join(output.partition("\n\n<hook_context>")[1:])
        ended = shell[2] != "(none)" and not (shell[2] is None and (shell[3] or call.input.get("is_background")))
        call.exit_code = int(shell[2] or 0) if ended else None
        call.status = Status.FAILED if call.exit_code else Status.OK
    if call.edits and isinstance(after := display.get("newContent"), str):
        call.edits = (FileEdit(call.paths[0], content=after, before=string(display.get("originalContent"))),)
    elif call.edits and output.startswith(("Successfully created and wrote to new file", "Created new file")):
        call.edits = (FileEdit(call.paths[0], content=call.edits[0].content, before=""),)
