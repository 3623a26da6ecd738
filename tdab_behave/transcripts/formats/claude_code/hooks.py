"""What a hook's exit status and output mean to Claude Code: whether it blocked, and what the model was shown."""

from tdab_behave.transcripts.events import HookRun
from tdab_behave.transcripts.lines import Record, integer, mapping, record_in, string, text_of

_BLOCKING_EXIT = 2
_OUTPUT_IS_SHOWN = {"SessionStart", "UserPromptSubmit"}
_REASON_IS_SHOWN = {"PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "Stop", "SubagentStop"}
_CAN_BLOCK = _REASON_IS_SHOWN | {"UserPromptSubmit"}


def streamed_run(record: Record) -> HookRun:
    """From a stream's `hook_response`."""
    on, exit_code = string(record.get("hook_event")), integer(record.get("exit_code"))
    stdout, stderr = string(record.get("stdout")), string(record.get("stderr"))
    run = HookRun(on=on, exit_code=exit_code, output=string(record.get("output")) or stdout + stderr)
    reply = record_in(stdout) if stdout.lstrip().startswith("{") else None
    if exit_code == _BLOCKING_EXIT and on in _CAN_BLOCK:
        run.blocked, run.feedback = True, stderr if on in _REASON_IS_SHOWN else ""
    elif record.get("outcome", "error" if exit_code else "success") != "success":
        # The exit code of an HTTP hook is its status, such as 200.
        run.failed = True
    elif reply is not None:
        specific = mapping(reply.get("hookSpecificOutput"))
        decision = mapping(specific.get("decision"))
        denied = "deny" in (specific.get("permissionDecision"), decision.get("behavior"))
        run.blocked = on in _CAN_BLOCK and (denied or reply.get("decision") == "block")
        reason = specific.get("permissionDecisionReason") or decision.get("message") or reply.get("reason")
        shown = [reason if run.blocked and on in _REASON_IS_SHOWN else "", specific.get("additionalContext")]
        run.feedback = "\n".join(filter(None, map(string, shown)))
    elif on in _OUTPUT_IS_SHOWN:
        run.feedback = stdout
    return run


def updated_input(attachment: Record) -> Record:
    """The input that a hook gave a call in place of the model's; empty if it gave none."""
    stdout = string(attachment.get("stdout"))
    reply = record_in(stdout) if "updatedInput" in stdout and attachment["type"] == "hook_success" else None
    return mapping(mapping(mapping(reply).get("hookSpecificOutput")).get("updatedInput"))


def stored_run(attachment: Record) -> HookRun:
    """From a stored session's attachment whose type starts with `hook_`."""
    kind, on = attachment["type"], string(attachment.get("hookEvent"))
    output = string(attachment.get("stdout")) + string(attachment.get("stderr"))
    run = HookRun(on=on, exit_code=integer(attachment.get("exitCode")), output=output)
    content = attachment.get("content")
    if kind == "hook_blocking_error":
        run.blocked = True
        run.output = run.feedback = string(mapping(attachment.get("blockingError")).get("blockingError"))
    elif kind == "hook_additional_context":
        run.output = run.feedback = "\n".join(map(string, content)) if isinstance(content, list) else string(content)
    elif kind == "hook_success" and on in _OUTPUT_IS_SHOWN:
        run.feedback = text_of(content)
    run.failed = kind in ("hook_non_blocking_error", "hook_error_during_execution", "hook_cancelled")
    return run
