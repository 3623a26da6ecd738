"""Gemini CLI's hooks: the snapshots that ours takes, and the runs of the guidance's.

Gemini CLI reports a hook's exit code and output only to its telemetry, which stays off. It starts each hook with the
`bash` on its PATH, so a stand-in there tells us of each run, and is plain bash for everything else.
"""

import os
import shlex
import shutil
import time
from base64 import b64decode
from collections import Counter
from pathlib import Path

from tdab_behave.agents.headless.base import NOT_ALLOWED, Json
from tdab_behave.agents.headless.stored import StoredSessionAgent
from tdab_behave.transcripts.events import Call, HookRun
from tdab_behave.transcripts.formats.gemini.calls import call_from
from tdab_behave.transcripts.lines import mapping, record_in, string

EVENTS = {
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "BeforeAgent": "UserPromptSubmit",
    "AfterAgent": "Stop",
    "PreCompress": "PreCompact",
    **{name: name for name in ("SessionStart", "SessionEnd", "Notification")},
    **{name: name for name in ("BeforeModel", "AfterModel", "BeforeToolSelection")},
}
"""Claude Code's name for each event, where it has one."""
_REASON_IS_SHOWN = ("BeforeTool", "AfterTool", "AfterAgent")
_CONTEXT_IS_SHOWN = ("AfterTool", "BeforeAgent", "SessionStart")
_CAN_BLOCK = (*_REASON_IS_SHOWN, "BeforeAgent", "BeforeModel", "AfterModel")

# Only a hook is given GEMINI_SESSION_ID. The stand-in leaves the PATH, so that nothing below it meets it again.
_STAND_IN = """\
#!/bin/sh
PATH=${{PATH#{folder}:}}
[ -z "$GEMINI_SESSION_ID" ] || [ "$2" = {ours} ] && exec {bash} "$@"
given=$(mktemp) && cat >"$given" || exit 1
: >"$given.out" >"$given.err"
coded() {{ base64 <"$given.$1" | tr -d '\\n'; }}
tell() {{
  printf '{{"outcome":"%s","stdout":"%s","stderr":"%s","input":%s}}' \\
    "$1" "$(coded out)" "$(coded err)" "$(cat "$given")" | {tell} >/dev/null
}}
trap 'rm -f "$given" "$given.out" "$given.err"' EXIT
trap 'kill $!; tell timeout; exit 1' TERM
tell start
{bash} "$@" <"$given" >"$given.out" 2>"$given.err" &
wait $!
code=$?
tell $code
cat "$given.out"
cat "$given.err" >&2
exit $code
"""


def place_stand_in(folder: Path, path: str, ours: str, tell: str) -> str:
    """Returns the PATH that leads with it. `ours` is our own hook's command, and `tell` reports to `Hooks.on_run`."""
    folder.mkdir(exist_ok=True)
    bash = shlex.quote(shutil.which("bash", path=path) or "/bin/bash")
    script = _STAND_IN.format(folder=shlex.quote(str(folder)), ours=shlex.quote(ours), bash=bash, tell=tell)
    (folder / "bash").write_text(script, encoding="utf-8")
    (folder / "bash").chmod(0o755)
    return f"{folder}{os.pathsep}{path}"


class Hooks:
    """Hooks are not told a call's id. All the hooks of one event get the same input, which has a timestamp."""

    def __init__(self, agent: StoredSessionAgent) -> None:
        self._agent = agent
        self._calls: dict[str, Call] = {}
        self._running: Counter[str] = Counter()
        self._blocked: set[str] = set()

    def on_ours(self, given: Json) -> Json:
        agent = self._agent
        agent.conversation.file = agent.conversation.file or Path(given["transcript_path"])
        with agent.ledger.lock:
            call = self._call_in(given)
            if call and given["hook_event_name"] == "BeforeTool":
                self._start_if_clear(call)
                if self._refuses(call):
                    self._blocked.add(call.id)
                    agent.ledger.abandon(call.id)
                    agent.ledger.denied.add(call.id)
                    return {"decision": "deny", "reason": NOT_ALLOWED}
        return {}

    def on_run(self, report: Json) -> Json:
        """A hook of the guidance is about to start, or has ended."""
        outcome, given, ledger = report["outcome"], report["input"], self._agent.ledger
        stdout, stderr = (b64decode(report[stream]).decode(errors="replace") for stream in ("stdout", "stderr"))
        with ledger.lock:
            call = self._call_in(given)
            if outcome != "start":
                run = _run_from(given["hook_event_name"], int(outcome) if outcome.isdigit() else None, stdout, stderr)
                run.call = call.id if call else None
                ledger.note(run, time.time())
                self._blocked |= {run.call} if run.blocked and run.call else set()
            if call and given["hook_event_name"] == "BeforeTool":
                self._running[call.id] += 1 if outcome == "start" else -1
                self._start_if_clear(call)
        return {}

    def came_to_nothing(self, name: str, given: Json) -> None:
        """No hook follows a call that Gemini CLI's policy refuses."""
        with self._agent.ledger.lock:
            if call := self._under_way(name, given, exactly=True):
                self._agent.ledger.abandon(call.id)

    def _refuses(self, call: Call) -> bool:
        """Gemini CLI's policy knows how a command starts, but not where it writes."""
        agent = self._agent
        if agent.conversation.player:
            return agent.conversation.attempt
        return call.command is not None and not agent.permits(call.command, call.cwd or "")

    def _start_if_clear(self, call: Call) -> None:
        """A call is under way once the last of the hooks before it has ended, unless one has blocked it."""
        self._agent.ledger.start(call)
        if self._running[call.id] or call.id in self._blocked:
            self._agent.ledger.abandon(call.id)

    def _call_in(self, given: Json) -> Call | None:
        """The call that a hook's input is about. The first hook after a call ends it."""
        if "tool_name" not in given:
            return None
        name, arguments = given["tool_name"], mapping(given.get("tool_input"))
        event = f"{given['hook_event_name']} {given['timestamp']} {name} {arguments}"
        if event not in self._calls:
            if given["hook_event_name"] == "BeforeTool":
                self._calls[event] = call_from(f"call-{os.urandom(6).hex()}", name, arguments)
            elif call := self._under_way(name, arguments, exactly=True) or self._under_way(name, arguments):
                self._calls[event] = call
                self._agent.ledger.finish(call.id)
        return self._calls.get(event)

    def _under_way(self, name: str, given: Json, exactly: bool = False) -> Call | None:
        alike = [call for call in self._agent.ledger.under_way.values() if call.name == name]
        return next((call for call in alike if call.input == given) if exactly else reversed(alike), None)


def _run_from(event: str, exit_code: int | None, stdout: str, stderr: str) -> HookRun:
    """Gemini CLI reads JSON from either stream. Without JSON, any words with any exit code above 1 refuse the call."""
    words = stdout.strip() or stderr.strip()
    refusing = {"decision": "deny", "reason": words} if words and (exit_code or 0) > 1 else {}
    reply = record_in(words) or refusing
    refused = event in _CAN_BLOCK and reply.get("decision") in ("deny", "block")
    failed = exit_code != 0 and not (refused and exit_code == 2)
    shown = [
        reply.get("reason") if refused and event in _REASON_IS_SHOWN else "",
        mapping(reply.get("hookSpecificOutput")).get("additionalContext") if event in _CONTEXT_IS_SHOWN else "",
    ]
    return HookRun(
        on=EVENTS.get(event, event),
        exit_code=exit_code,
        failed=failed,
        blocked=refused,
        output=stdout + stderr,
        feedback="\n".join(filter(None, map(string, shown))),
    )
