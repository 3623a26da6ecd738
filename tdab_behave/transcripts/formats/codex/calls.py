"""Codex's tools, and what their results mean."""

import json
import re
import shlex

from tdab_behave.transcripts.events import Call, FileEdit, Status, Tool, Usage
from tdab_behave.transcripts.lines import Record, integer, mapping, record_in, string
from tdab_behave.transcripts.patches import edits_in_patch

_TOOLS = {
    **dict.fromkeys(("shell", "local_shell", "container.exec", "shell_command", "exec_command"), Tool.SHELL),
    **dict.fromkeys(("read_file", "view_image"), Tool.READ),
    **dict.fromkeys(("grep_files", "list_dir"), Tool.SEARCH),
    "apply_patch": Tool.EDIT,
    "spawn_agent": Tool.SUBAGENT,
    **dict.fromkeys(("request_user_input", "request_user_input_async"), Tool.QUESTION),
    "update_plan": Tool.PLAN,
    "web_search": Tool.WEB,
}
_LITERAL = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\$]|\\.|\$(?!\{))*`"""
_FIELD = re.compile(rf"""["']?(\w+)["']?\s*:\s*({_LITERAL})(?=\s*[,}}])""", re.DOTALL)
_USE = re.compile(rf"{_LITERAL}|\btools\.(\w+)\(", re.DOTALL)
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_BLOCKED = re.compile(r"blocked by \w+ hook")
_REJECTED = re.compile(r"(?i)\breject(ed| command)\b|aborted by user")
_FAILED = re.compile(r"(?i)[^\n]{0,40}\b(failed|error|invalid|unsupported|is unavailable)\b")


def call_from(key: str, name: str, given: Record) -> Call:
    tool = _TOOLS.get(name, Tool.MCP if "__" in name else Tool.OTHER)
    call = Call(id=key, name=name, tool=tool, input=given, cwd=string(given.get("workdir")) or None)
    match tool:
        case Tool.SHELL:
            call.command = command_line(given.get("cmd") or given.get("command"))
        case Tool.EDIT:
            set_edits(call, edits_in_patch(string(given.get("input"))))
        case Tool.READ | Tool.SEARCH if path := string(given.get("file_path") or given.get("path")):
            call.paths = (path,)
        case Tool.SUBAGENT:
            call.target = string(given.get("agent_type")) or "default"
            call.forked = given.get("fork_context") is True or given.get("fork_turns", "none") != "none"
        case Tool.QUESTION:
            questions = map(mapping, given.get("questions") or ())
            call.target = "\n".join(string(each.get("question") or each.get("title")) for each in questions)
    return call


def set_edits(call: Call, edits: tuple[FileEdit, ...]) -> None:
    call.edits, call.paths = edits, tuple(dict.fromkeys(edit.path for edit in edits))


def command_line(command: object) -> str:
    """The command as the model wrote it, without the `bash -lc` that Codex puts around it."""
    words = [string(word) for word in command] if isinstance(command, list) else []
    if isinstance(command, str) and re.match(r"\S*sh -l?c ['\"\w]", command):
        try:
            words = shlex.split(command)
        except ValueError:
            return command
    if len(words) == 3 and words[0].endswith("sh") and words[1] in ("-c", "-lc"):
        return words[2]
    return string(command) or shlex.join(words)


def arguments_in(text: str) -> Record:
    """From JSON; failing that, the whole strings among the fields of cut-off JSON or of a JavaScript object."""
    return record_in(text) or {key: _unquoted(literal) for key, literal in reversed(_FIELD.findall(text))}


def calls_in_script(key: str, script: str) -> list[Call]:
    """The calls that the JavaScript of an `exec` call spells out, each under that tool's name."""
    uses = [use for use in _USE.finditer(script) if use[1]]
    patches = (literal for literal in re.findall(_LITERAL, script, re.DOTALL) if "*** Begin Patch" in literal)
    found: list[Call] = []
    for use, end in zip(uses, [*(use.start() for use in uses[1:]), len(script)], strict=False):
        patch = next(patches, "''") if use[1] == "apply_patch" else None
        given = {"input": _unquoted(patch)} if patch else arguments_in(script[use.end() : end])
        found.append(call_from(f"{key}.{len(found)}" if found else key, use[1], given))
        found[-1].name = "exec"
    return found or [Call(id=key, name="exec", tool=Tool.OTHER, input={"input": script})]


def _unquoted(literal: str) -> str:
    def as_json(token: re.Match[str]) -> str:
        return '\\"' if token[0] == '"' else token[0] if token[0][1] in '\\"bfnrtu' else token[0][1]

    try:
        text = json.loads('"' + re.sub(r'(?s)\\.|"', as_json, literal[1:-1]) + '"', strict=False)
    except ValueError:
        return literal[1:-1]
    return string(text).encode(errors="replace").decode()


def refusal_in(text: str, permission_refusal: Status) -> Status | None:
    start = text[:600]
    return Status.BLOCKED if _BLOCKED.search(start) else permission_refusal if _REJECTED.search(start) else None


def fill_in(call: Call, text: str, permission_refusal: Status) -> str | None:
    """Give a call its output and status. Returns the id of its process, if that is still running."""
    wrapped = record_in(text) if text.startswith("{") and call.tool in (Tool.SHELL, Tool.EDIT, Tool.OTHER) else None
    header, marker, output = text.partition("Output:\n")
    if wrapped and "output" in wrapped:
        exit_code = integer(mapping(wrapped.get("metadata") or wrapped).get("exit_code"))
        finish(call, string(wrapped["output"]), exit_code)
        return str(wrapped["session_id"]) if wrapped.get("session_id") else None
    if marker and "Wall time" in header:
        exited, running = _EXIT.search(header), _RUNNING.search(header)
        finish(call, output, int(exited[1]) if exited else None)
        return running[1] if running else None
    call.result = text
    call.status = refusal_in(text.partition("\n")[0], permission_refusal) or (
        Status.FAILED if _FAILED.match(text) else Status.OK
    )
    return None


def finish(call: Call, output: str, exit_code: int | None) -> None:
    call.result, call.status = output, Status.FAILED if exit_code else Status.OK
    call.exit_code = exit_code if call.tool is not Tool.EDIT else None


def finish_item(call: Call, item: Record, permission_refusal: Status) -> None:
    """From an item, which is Codex's own account of a finished call."""
    finish(call, string(item.get("aggregated_output") or item.get("stdout")), integer(item.get("exit_code")))
    call.status = {"declined": permission_refusal, "failed": Status.FAILED}.get(item.get("status", ""), call.status)


def usage_in(counts: Record) -> Usage:
    given, output, cached = (integer(counts.get(f"{key}_tokens")) or 0 for key in ("input", "output", "cached_input"))
    return Usage(given, output, cached)
