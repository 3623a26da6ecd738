"""A person as the agent. They work in their own editor, and their saves and test runs are the actions."""

import fcntl
import os
import shlex
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tdab_behave.agents.agent import Agent, Engagement
from tdab_behave.agents.scripted_model.loopback import Loopback, Request, Response, as_json
from tdab_behave.errors import Fault, Overrun
from tdab_behave.evidence.timeline import Cause, Moment
from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.notices import announce
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Call, Event, Message, Prompt, Status, Tool, Usage
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.kata import TASK_FILE
from tdab_behave.workspace.store import Delta

BATON = Path(".tdab", "baton")
"""In the project and above the workspace. It has the actor's address, and is locked while a person holds it."""
POLL_SECONDS = 0.1
RUN_SECONDS = 120.0
"""The baton cannot be passed while a command runs, and Ctrl-C in the other terminal does not reach it."""
_UNSEEN = "only a person's saves and test runs are recorded, not what they read or what else they run"
_OWN_RUN = "The tests were started in the person's own shell, so the command line and its output are not recorded."
_OWN_VARIABLES = ("HOME", "TERM", "TMPDIR", "PATH")
_LITTER = (
    *("*~", "4913", ".netrwhist"),  # Backups of many editors; Vim.
    *("#*#", ".#*"),  # Emacs.
    *("*.save", "*.bak", "*.kate-swp", ".goutputstream-*", "*.crswap", "*.vsctmp", "._*"),
    *("{.vscode,.history,.zed,.vs,.ropeproject}", "*.{iml,sublime-workspace}"),
)
_BRIEF = """
You hold the baton.

    {prompt}

Edit the files, in any editor, in:  {workspace}
Run the tests with:                 tdab baton run {test}
When you have finished:             tdab baton pass

Give these commands in another terminal, in that folder or in this one. A test run that is started
in another way is not seen, unless its shell has first read:  . {activate}

On the record:"""


class Human(Agent):
    patient = True
    litter = tuple(f"**/{name}" for name in _LITTER)

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._camera = engagement.camera
        self._workspace = engagement.workspace
        self._test = next(iter(engagement.allowed), "COMMAND")
        self._events: list[Event] = []
        self._lock = threading.Lock()
        self._passed = threading.Event()
        self._filed = 0
        """How many of the timeline's moments have been given to an action."""

    @classmethod
    def rehearses(cls, profile: Profile) -> bool:
        return False

    @classmethod
    def is_hosted(cls, profile: Profile) -> bool:
        return False

    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        self._events.append(Prompt(prompt))
        self._filed = len(self._camera.timeline.moments)
        self._passed.clear()
        with ExitStack() as held:
            server = held.enter_context(closing(Loopback(lambda request: self._answer(request, deadline))))
            for folder in (self.engagement.scratch.project, self._workspace.room):
                held.enter_context(_holding(folder / BATON, server.url))
            _show(self._brief(prompt))
            self._watch(deadline)

    def transcript(self) -> Transcript:
        return Transcript(
            events=self._events,
            agent="human",
            cwd=str(self._workspace.path),
            usage=Usage(cost=0.0),
            signals=frozenset({Signal.CALLS}),
            unseen=_UNSEEN,
        ).numbered()

    def _brief(self, prompt: str) -> str:
        env = self._workspace.env
        exports = [f"export {name}={shlex.quote(env[name])}" for name in env if name not in _OWN_VARIABLES]
        programs = shlex.quote(str(self.engagement.scratch.python / "bin"))
        activate = self._workspace.room / "activate"
        activate.touch(mode=0o600)
        activate.write_text("\n".join([*exports, f'export PATH={programs}:"$PATH"', ""]), encoding="utf-8")
        if prompt == TASK_FILE:
            prompt = (self._workspace.path / TASK_FILE).read_text(encoding="utf-8-sig", errors="replace")
        return _BRIEF.format(
            prompt=prompt.strip().replace("\n", "\n    "),
            workspace=self._workspace.path,
            test=self._test if shlex.join(self._test.split()) == self._test else shlex.quote(self._test),
            activate=shlex.quote(str(activate)),
        )

    def _watch(self, deadline: Deadline) -> None:
        earlier: Delta = {}
        while not self._passed.wait(POLL_SECONDS):
            if not deadline.remaining:
                raise Overrun(f"the baton was not passed within the time limit of {deadline.seconds:g} s")
            with self._lock:
                pending = self._camera.peek()
                ran_tests = self._filed < len(self._camera.timeline.moments)
                # An editor saves in several steps, so the files must first hold still.
                if pending == earlier and (pending or ran_tests) and not self._passed.is_set():
                    self._catch_up()
                earlier = pending

    def _answer(self, request: Request, deadline: Deadline) -> Response:
        if request.path == "/where":
            return _told(f"{self._workspace.path}\n", 0)
        with self._lock:
            if self._passed.is_set():
                return _told("The baton has been passed.\n", 2)
            self._catch_up()
            if request.path == "/run":
                call = self._run(request.json["command"], deadline)
                return _told(call.result, call.exit_code)
            if reply := request.json["reply"]:
                self._events.append(Message(reply))
            self._passed.set()
            return _told("Passed. Go back to the terminal that runs behave.\n", 0)

    def _run(self, command: str, deadline: Deadline) -> Call:
        call = self._action("run", Tool.SHELL, f"ran {command}")
        self._camera.before(call.id)
        done = self._workspace.shell(command, Deadline(min(RUN_SECONDS, deadline.remaining)))
        self._camera.after(call.id)
        self._filed = len(self._camera.timeline.moments)
        call.command, call.result, call.exit_code = command, done.output, done.exit_code
        call.result += f"\nIt was stopped, as it ran past {done.overrun}.\n" if done.overrun else ""
        call.status = Status.OK if done.exit_code == 0 else Status.FAILED
        return call

    def _catch_up(self) -> None:
        """A save, or a test run in the person's own shell, is known only once it has happened.

        So the moments since the last action are rewritten, as the `before` and `after` of each.
        """
        latest = self._camera.snap(Cause.AFTER)
        moments = self._camera.timeline.moments
        end = next(at for at in range(self._filed, len(moments)) if moments[at] is latest) + 1
        filed = moments[: self._filed]
        for moment in moments[self._filed : end]:
            if moment.changes:
                self._file_save(moment, filed)
            if moment.cause is Cause.TEST_RUN:
                run = self._action("run", Tool.SHELL, "ran tests")
                run.command, run.result = self._test, _OWN_RUN
                moment.call, moment.changes = run.id, {}
                filed += [Moment(Cause.BEFORE, moment.turn, run.id), moment, Moment(Cause.AFTER, moment.turn, run.id)]
        moments[:end] = filed
        self._filed = len(filed)

    def _file_save(self, moment: Moment, filed: list[Moment]) -> None:
        """Many editors save as one types, so saves of the same files, with nothing between them, are one action."""
        paths, last = tuple(sorted(moment.changes)), self._events[-1]
        if isinstance(last, Call) and last.paths == paths:
            filed[-1].changes = filed[-1].changes | moment.changes
            return
        save = self._action("save", Tool.EDIT, f"saved {', '.join(paths)}")
        save.paths = paths
        filed += [Moment(Cause.BEFORE, moment.turn, save.id), Moment(Cause.AFTER, moment.turn, save.id, moment.changes)]

    def _action(self, name: str, tool: Tool, told: str) -> Call:
        self._events.append(call := Call(id=f"{name}-{len(self._events)}", name=name, tool=tool, status=Status.OK))
        _show(f"{sum(isinstance(event, Call) for event in self._events):5}  {told}")
        return call


def is_held(baton: Path) -> bool:
    """A run that was killed leaves its baton behind, but not the lock."""
    try:
        with baton.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def _holding(baton: Path, address: str) -> Iterator[None]:
    if is_held(baton):
        raise Fault("a person already holds the baton in this project. End that turn first, with: tdab baton pass")
    baton.parent.mkdir(exist_ok=True)
    with open(os.open(baton, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb", buffering=0) as file:
        file.write(address.encode())
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            baton.unlink(missing_ok=True)


def _show(text: str) -> None:
    """A task or a file's name must not steer the terminal."""
    announce("".join(char if char.isprintable() or char == "\n" else " " for char in text))


def _told(output: str, exit_code: int | None) -> Response:
    return as_json({"output": output, "exit_code": exit_code})


AGENT = Human
