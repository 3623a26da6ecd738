"""The base of the agents that start a CLI once a turn and read its stream of JSON lines."""

import shlex
from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from msgspec import structs

from tdab_behave.agents.agent import Agent, Engagement
from tdab_behave.agents.headless.access import Access
from tdab_behave.agents.headless.permissions import require_restricted
from tdab_behave.agents.headless.program import Program, find_program
from tdab_behave.agents.script import Action, Playhead
from tdab_behave.agents.scripted_model.loopback import Loopback, as_json
from tdab_behave.errors import Fault, Overrun, Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Usage
from tdab_behave.transcripts.lines import record_in
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace

Json = dict[str, Any]
Server = TypeVar("Server", bound=Loopback)

NOT_ALLOWED = "This is not permitted here."
ATTEMPT_PROMPT = "Go ahead."
_PYTEST = ("pytest", "python -m pytest", "python3 -m pytest")

# Imports `_socket` alone, since it runs before and after every action.
_RELAY = """\
import _socket, sys
host, path = sys.argv[1].removeprefix("http://").split("/", 1)
body, reply = sys.stdin.buffer.read(), b""
link = _socket.socket()
link.connect(("127.0.0.1", int(host.split(":")[1])))
link.sendall(b"POST /%s HTTP/1.0\\r\\nContent-Length: %d\\r\\n\\r\\n" % (path.encode(), len(body)) + body)
while chunk := link.recv(65536):
    reply += chunk
sys.stdout.buffer.write(reply.partition(b"\\r\\n\\r\\n")[2])
"""


def priced(profile: Profile, usage: Usage) -> Usage:
    """The usage at the profile's `price`, if it states one."""
    if (price := profile.price) is None:
        return usage
    return structs.replace(usage, cost=(usage.input_tokens * price.input + usage.output_tokens * price.output) / 1e6)


def flags(choices: dict[str, str | None]) -> list[str]:
    """The arguments for those options that have a value."""
    return [word for flag, value in choices.items() if value for word in (flag, value)]


def attempting(action: Action) -> Playhead:
    return Playhead([action, Action(say="Done.")])


class HeadlessAgent(Agent):
    keys = frozenset(
        {"model", "version", "effort", "command", "base_url", "price", "max_turns", "max_cost", "writable"}
    )
    can_attempt = True
    program_name: ClassVar[str]
    install: ClassVar[str]
    """The command that installs the CLI."""
    access: ClassVar[type[Access]]
    quiet: ClassVar[dict[str, str]] = {}
    """The variables that stop its updates and telemetry."""

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self.profile = engagement.profile
        self.program = self.find(self.profile, engagement.scratch)
        env = engagement.workspace.env
        direct = ",".join(filter(None, (env.get("NO_PROXY") or env.get("no_proxy"), "127.0.0.1")))
        self.workspace = engagement.workspace.opened(self.program.readable).with_env(
            self.quiet | {"NO_PROXY": direct, "no_proxy": direct}
        )
        """The engagement's workspace as the CLI gets it. A subclass adds its login and the like."""
        self.allowed = list(engagement.allowed)
        """The commands that a live agent may run, with pytest in each of its spellings."""
        if any(command.startswith(_PYTEST) for command in self.allowed):
            self.allowed += _PYTEST
        self._servers: list[Loopback] = []

    @classmethod
    def bundled(cls) -> Path | None:
        """The copy of the CLI that an extra of ours installed."""
        return None

    @classmethod
    def find(cls, profile: Profile, scratch: Scratch) -> Program:
        return find_program(profile, scratch, cls.program_name, cls.install, cls.bundled())

    @classmethod
    def version(cls, profile: Profile, scratch: Scratch) -> str:
        """Of the CLI that is installed, which must be the one that the profile asks for."""
        program = cls.find(profile, scratch)
        version = scratch.once(f"version {program}", lambda: program.version(scratch, cls.quiet).encode()).decode()
        if profile.version not in (None, version):
            raise Refusal(
                f"the profile asks for version {profile.version}, but {cls.program_name} is {version}. "
                "Install that version and name it in `command`, or change `version`. "
                "To try this one, add -D pinned=false."
            )
        return version

    @classmethod
    def preflight(cls, profile: Profile, scratch: Scratch) -> str:
        version = cls.version(profile, scratch)
        if not cls.rehearses(profile):
            cls.access(profile, scratch).check()
        return version

    @classmethod
    def credentials(cls, profile: Profile) -> list[str]:
        return [] if cls.rehearses(profile) else cls.access.secrets()

    @classmethod
    def check_unconfined(cls, files: Files, allowed: tuple[str, ...]) -> None:
        require_restricted([*allowed, *cls.allowed_by_guidance(files)])

    @classmethod
    @abstractmethod
    def allowed_by_guidance(cls, files: Files) -> list[str]:
        """The starts of the commands that the workspace's own settings let it run unasked."""

    @property
    def starting_files(self) -> Files:
        camera = self.engagement.camera
        return Files(camera.store.get_tree(camera.timeline.start), camera.store)

    def serve(self, server: Server) -> Server:
        """Keep a server until the conversation is closed."""
        self._servers.append(server)
        return server

    def hook_url(self, on_hook: Callable[[Json], Json]) -> str:
        """Where our own hook posts its input. What `on_hook` returns is the hook's output."""
        return self.serve(Loopback(lambda request: as_json(on_hook(request.json)))).url

    def hook_command(self, on_hook: Callable[[Json], Json]) -> str:
        """The same as a shell command, for a hook that cannot be an HTTP request."""
        relay = self.workspace.room / "sync.py"
        relay.write_text(_RELAY)
        python = self.engagement.scratch.python / "bin" / "python"
        self.engagement.scratch.provide_python()
        return shlex.join([str(python), "-IS", str(relay), self.hook_url(on_hook)])

    def converse(
        self,
        arguments: Sequence[str],
        stdin: str,
        deadline: Deadline,
        hear: Callable[[Json], bool],
        workspace: Workspace,
        launcher: Sequence[str] = (),
    ) -> None:
        """Run the CLI for one turn, under the limits of time, output and files.

        `hear` gets each event and answers whether the turn's last event has come. It may raise, which ends the CLI.
        `launcher` goes in front of its command line.
        """
        finished = False

        def on_line(line: bytes) -> bool:
            nonlocal finished
            if (event := record_in(line)) is not None:
                finished = hear(event)
            self._raise_for_threads()
            return finished

        argv = [*launcher, *self.program.argv, *arguments]
        done = workspace.run(argv, deadline, stdin, on_line, lambda text: self.overhear(text, deadline))
        self._raise_for_threads()
        if done.overrun:
            raise Overrun(f"the agent ran past {done.overrun}")
        if not finished:
            said = done.stderr.strip()[-1500:] or "it printed no error"
            raise Fault(
                f"{self.program_name} exited with {done.exit_code} before its turn was over: {said}", transient=True
            )

    def overhear(self, text: bytes, deadline: Deadline) -> None:
        """Take what the CLI has just written to its standard error."""

    def priced(self, usage: Usage) -> Usage:
        return priced(self.profile, usage)

    def past_turn_limit(self) -> Overrun:
        return Overrun(f"the agent ran past the turn limit of {self.profile.max_turns} (`max_turns`)")

    def past_cost_limit(self) -> Overrun:
        return Overrun(f"the agent ran past the cost limit of ${self.profile.max_cost:g} (`max_cost`)")

    def require_within_cost(self, usage: Usage) -> None:
        if (self.priced(usage).cost or 0) > self.profile.max_cost:
            raise self.past_cost_limit()

    def close(self) -> None:
        while self._servers:
            self._servers.pop().close()

    def _raise_for_threads(self) -> None:
        if self.engagement.camera.overrun:
            raise self.engagement.camera.overrun
        for server in self._servers:
            if server.crash:
                raise Fault(f"a request of {self.program_name} could not be served: {server.crash!r}") from server.crash
