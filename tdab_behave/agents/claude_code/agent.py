"""The `claude-code` agent."""

import json
from importlib.util import find_spec
from pathlib import Path

from msgspec import structs

from tdab_behave.agents.agent import Engagement, Extras
from tdab_behave.agents.claude_code import launch
from tdab_behave.agents.claude_code.access import Access
from tdab_behave.agents.claude_code.approvals import Approvals
from tdab_behave.agents.claude_code.guidance import SETTINGS_FILES, require_loadable
from tdab_behave.agents.claude_code.inspection import require_accepted
from tdab_behave.agents.claude_code.permissions import rules_in
from tdab_behave.agents.claude_code.player import ClaudePlayer
from tdab_behave.agents.claude_code.session import Session
from tdab_behave.agents.claude_code.snapshot_hook import SnapshotHook
from tdab_behave.agents.claude_code.turn import Turn
from tdab_behave.agents.claude_code.unstreamed import logged_runs, unreported
from tdab_behave.agents.headless.base import ATTEMPT_PROMPT, HeadlessAgent, Json, attempting, flags, priced
from tdab_behave.agents.headless.faults import service_fault
from tdab_behave.agents.headless.permissions import commands_in
from tdab_behave.agents.script import Action
from tdab_behave.agents.scripted_model import messages
from tdab_behave.agents.scripted_model.model import ScriptedModel
from tdab_behave.errors import no_such
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import SCRIPTED, Profile
from tdab_behave.transcripts.events import Event, HookRun, Usage
from tdab_behave.transcripts.formats.claude_code import ClaudeCodeReader
from tdab_behave.transcripts.lines import mapping, string
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace

_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_RETRIES = 6
"""Of a rate-limited request: about half a minute, unless the service names its own wait."""


def usage_of(profile: Profile, reader: ClaudeCodeReader) -> Usage:
    """For a model that it does not know, Claude Code reports a guess as the cost."""
    usage = reader.transcript().usage
    by_model = mapping(mapping(reader.result).get("modelUsage")).values()
    guessed = any(each.get("costBasis") == "unknown" for each in by_model)
    return priced(profile, structs.replace(usage, cost=None) if guessed else usage)


class ClaudeCode(HeadlessAgent):
    program_name = "claude"
    install = "pip install 'tdab-behave[claude]'"
    access = Access
    quiet = launch.QUIET

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        require_accepted(self.program, self.starting_files, engagement.scratch)
        self._reader = ClaudeCodeReader(live=True)
        self._events: list[Event] = []
        self._usage = Usage(cost=0.0)
        self._model: str | None = None
        self._moves = 0
        self._conversation: str | None = None
        self._turn: Turn
        self._hook = self.serve(SnapshotHook(engagement.camera))
        self._launch = launch.Launch(
            engagement, self.allowed, self.serve(Approvals(lambda prompt: self._turn.decide(prompt))).url
        )
        self.scripted_model = self.serve(ScriptedModel(messages, lambda query: self._player.choose(query)))
        self._player = ClaudePlayer(engagement.playhead, self.workspace.path)
        folder = Path(self.workspace.env.get("CLAUDE_CONFIG_DIR") or self.workspace.home / ".claude")
        self._session = Session(folder / "projects")
        defaults = {
            "CLAUDE_CODE_TMPDIR": str(self.workspace.tmp),
            "CLAUDE_CODE_MAX_RETRIES": str(_RETRIES),
            # Otherwise the first request does not wait for a slow server's tools.
            "MCP_CONNECTION_NONBLOCKING": "0",
        }
        self.workspace = self.workspace.opened(self._launch.readable).with_env(defaults | dict(self.workspace.env))

    @classmethod
    def bundled(cls) -> Path | None:
        sdk = find_spec("claude_agent_sdk")
        program = Path(sdk.origin).parent / "_bundled" / "claude" if sdk and sdk.origin else None
        return program if program and program.is_file() else None

    @classmethod
    def preflight(cls, profile: Profile, scratch: Scratch) -> str:
        if profile.effort not in (None, *_EFFORTS):
            raise no_such("effort", str(profile.effort), _EFFORTS)
        return super().preflight(profile, scratch)

    @classmethod
    def check_guidance(cls, profile: Profile, files: Files, guidance: frozenset[str], extras: Extras) -> None:
        require_loadable(files, guidance, extras)

    @classmethod
    def try_guidance(cls, profile: Profile, files: Files, scratch: Scratch) -> None:
        require_accepted(cls.find(profile, scratch), files, scratch)

    @classmethod
    def allowed_by_guidance(cls, files: Files) -> list[str]:
        return commands_in(rules_in(files[path] for path in SETTINGS_FILES if path in files), "Bash")

    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        resuming = flags({"--resume": self._conversation})
        settings = self._launch.settings(self._hook.settings)
        rehearsing = self.rehearses(self.profile)
        self._turn = Turn(self._reader, self._hook, self.workspace, deadline, self._player if rehearsing else None)
        try:
            if rehearsing:
                self._rehearse(prompt, resuming, settings)
            else:
                self._go_live(prompt, resuming, settings)
        finally:
            self._conversation, self._model = self._reader.session, self._reader.model

    def attempt(self, action: Action, deadline: Deadline) -> None:
        """In a conversation of its own, so that a live model is never told that it tried this."""
        script, self._player = self._player, ClaudePlayer(attempting(action), self.workspace.path)
        self._turn = Turn(self._reader, self._hook, self.workspace, deadline, self._player, attempt=True)
        try:
            self._rehearse(ATTEMPT_PROMPT, [], self._launch.attempt_settings(self._hook.settings, self._hook.mark))
        finally:
            self._player = script

    def transcript(self) -> Transcript:
        read = self._reader.transcript()
        signals = {Signal.CALLS, Signal.HOOKS, *([Signal.GUIDANCE] if self._session.renders else [])}
        runs = (event for event in self._events if isinstance(event, HookRun))
        return structs.replace(
            read,
            events=list(self._events),
            model=self._model or read.model,
            usage=self._usage,
            signals=frozenset(signals),
            unreported_hooks=unreported(self._launch.hook_settings(), runs),
        ).numbered()

    def _rehearse(self, prompt: str, resuming: list[str], settings: Json) -> None:
        # As a setting too, or the guidance's own `env` could send a rehearsal to a hosted model.
        variables = launch.rehearsal_variables(self.scripted_model.url)
        self._run(
            prompt, [*resuming, "--model", SCRIPTED], settings | {"env": variables}, self.workspace.with_env(variables)
        )

    def _go_live(self, prompt: str, resuming: list[str], settings: Json) -> None:
        profile = self.profile
        choices = {"--model": profile.model, "--effort": profile.effort}
        if profile.price is None:
            choices["--max-budget-usd"] = f"{profile.max_cost:f}"
        try:
            with Access(profile, self.engagement.scratch).granted(self.workspace) as workspace:
                self._run(prompt, [*resuming, *flags(choices)], settings, workspace)
        finally:
            self._usage = usage_of(profile, self._reader)
        self.require_within_cost(self._usage)

    def _run(self, prompt: str, arguments: list[str], settings: Json, workspace: Workspace) -> None:
        moves_left = max(self.profile.max_turns - self._moves, 1)
        limits = flags({"--max-turns": str(moves_left), "--settings": json.dumps(settings)})
        arguments = [*self._launch.arguments, *arguments, *limits]
        start = len(self._reader.events)
        self._reader.ask(prompt)
        self._hook.start_turn()
        try:
            self.converse(arguments, prompt, self._turn.deadline, self._turn.hear, workspace)
        finally:
            events = self._session.woven_into(self._turn.corrected(self._reader.events[start:]))
            self._events += [*events, *logged_runs(self._launch.log)]
        self._raise_for(mapping(self._reader.result))
        self._turn.require_snapshots(events)

    def _raise_for(self, result: Json) -> None:
        self._moves += result.get("num_turns", 0)
        if result.get("subtype") == "error_max_turns":
            raise self.past_turn_limit()
        if result.get("subtype") == "error_max_budget_usd":
            raise self.past_cost_limit()
        if result.get("is_error"):
            complaint = string(result.get("result")) or "; ".join(map(str, result.get("errors", ())))
            raise service_fault(complaint, result.get("api_error_status"))
