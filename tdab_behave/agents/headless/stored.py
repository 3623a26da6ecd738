"""The base of the agents whose transcript is the session that their CLI stores. Their streams leave too much out."""

from abc import abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Protocol

from msgspec import structs

from tdab_behave.agents.agent import Engagement, Extras
from tdab_behave.agents.headless.base import ATTEMPT_PROMPT, HeadlessAgent, attempting
from tdab_behave.agents.headless.ledger import Ledger
from tdab_behave.agents.headless.permissions import permits_command
from tdab_behave.agents.headless.servers import placed_servers
from tdab_behave.agents.script import Action
from tdab_behave.agents.scripted_model.model import DUMMY_KEY, Dialect, ScriptedModel
from tdab_behave.agents.scripted_model.player import Player
from tdab_behave.errors import Fault
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Call, Event, Message, Prompt, Shown, Usage
from tdab_behave.transcripts.reader import Reader
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace


@dataclass
class Conversation:
    player: Player | None
    """None if the model is live."""
    attempt: bool = False
    id: str | None = None
    file: Path | None = None
    """Where the CLI stores it."""
    moves: int = 0
    """How many times the model has answered."""
    read: Transcript = field(default_factory=Transcript)
    """The stored session, as it was after the last turn."""


class GuidanceFiles(Protocol):
    """What is known of one CLI's own files. A module with these two functions will do."""

    def require_loadable(self, files: Files, guidance: frozenset[str], extras: Extras, live: bool) -> None: ...

    def allowed_commands(self, files: Files) -> list[str]: ...


class StoredSessionAgent(HeadlessAgent):
    reader: ClassVar[type[Reader]]
    player: ClassVar[type[Player]]
    dialect: Dialect
    guidance_files: GuidanceFiles
    unreported_hooks: tuple[str, ...] = ()

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self.home = self.workspace.home / f".{self.program_name}"
        self.home.mkdir(exist_ok=True)
        self._main = self.conversation = Conversation(
            self.player(engagement.playhead, self.workspace.path) if self.rehearses(self.profile) else None
        )
        self.ledger = Ledger(engagement.camera)
        self.scripted_model = self.serve(
            ScriptedModel(
                self.dialect, lambda query: player.choose(query) if (player := self.conversation.player) else ""
            )
        )
        self.mcp_servers, readable = placed_servers(engagement.extras.mcp_servers, self.workspace, engagement.scratch)
        self.workspace = self.workspace.opened(readable)
        self.allowed += self.allowed_by_guidance(self.starting_files)
        self._events: list[Event] = []
        self._gap: str | None = None

    @classmethod
    def check_guidance(cls, profile: Profile, files: Files, guidance: frozenset[str], extras: Extras) -> None:
        cls.guidance_files.require_loadable(files, guidance, extras, live=not cls.rehearses(profile))

    @classmethod
    def allowed_by_guidance(cls, files: Files) -> list[str]:
        return cls.guidance_files.allowed_commands(files)

    @abstractmethod
    def run_turn(self, prompt: str, deadline: Deadline, workspace: Workspace) -> None:
        """Run the CLI for the next turn of `conversation`, keeping that and `ledger` up to date."""

    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        self.ledger = Ledger(self.engagement.camera)
        try:
            with self._granted() as workspace:
                self.run_turn(prompt, deadline, workspace)
        finally:
            self._take_in(prompt)
        if self.ledger.missed:
            raise Fault(
                f"{self.program_name} did not run the hook that takes snapshots. "
                "Look for a setting that turns hooks off, in the guidance or in this machine's managed settings."
            )
        self.require_within_cost(self._main.read.usage)

    def attempt(self, action: Action, deadline: Deadline) -> None:
        """In a conversation of its own, so that a live model is never told that it tried this."""
        self.conversation = Conversation(self.player(attempting(action), self.workspace.path), attempt=True)
        try:
            self.take_turn(ATTEMPT_PROMPT, deadline)
        finally:
            self.conversation = self._main

    def transcript(self) -> Transcript:
        free = self._main.player or not self._main.id
        return structs.replace(
            self._main.read,
            events=list(self._events),
            agent=self.reader.agent,
            cwd=str(self.workspace.path),
            usage=Usage(cost=0.0) if free else self.priced(self._main.read.usage),
            signals=frozenset(Signal),
            incomplete=self._gap,
            unreported_hooks=self.unreported_hooks,
        ).numbered()

    def permits(self, command: str, folder: str) -> bool:
        """Whether a live model may run this. An empty `folder` is the workspace."""
        return permits_command(command, self.allowed, self.workspace.path, folder or ".")

    def _granted(self) -> AbstractContextManager[Workspace]:
        """With the model's server in the variable that names it."""
        if self.conversation.player:
            local = {self.access.url_variable: self.scripted_model.url, **dict.fromkeys(self.access.keys, DUMMY_KEY)}
            return nullcontext(self.workspace.with_env(local))
        return self.access(self.profile, self.engagement.scratch).granted(self.workspace)

    def _take_in(self, prompt: str) -> None:
        """Add the turn that has just ended, with what the CLI does not store."""
        conversation, reader = self.conversation, self.reader(live=True)
        if conversation.file and conversation.file.is_file():
            reader.read(conversation.file)
        earlier, conversation.read = len(conversation.read.events), reader.transcript()
        known = {id(event) for event in conversation.read.events[:earlier]}
        reader.add_timed(self.ledger.hook_runs)
        events = [event for event in reader.events if id(event) not in known and not self._is_padding(event)]
        self.ledger.reconcile(events)
        self._gap = self._gap or conversation.read.incomplete or self.ledger.gap
        self._events.append(Prompt(prompt))
        for event in events:
            if not isinstance(event, Prompt) or event.subagent:
                self._events.append(event)
            elif event.text.strip() != prompt.strip():
                # A hook's feedback, or the prompt with what the CLI has added, is stored as if the user had said it.
                self._events.append(Shown(source=self.program_name, text=event.text))

    def _is_padding(self, event: Event) -> bool:
        if (player := self.conversation.player) is None:
            return False
        if isinstance(event, Call):
            return not player.uncounted.isdisjoint((event.id, event.name))
        return isinstance(event, Message) and event.text == player.silence
