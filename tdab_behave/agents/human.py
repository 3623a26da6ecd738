"""A person as the agent. They work in their own editor, and their saves and test runs are the actions."""

import shlex
import threading
from pathlib import Path

from tdab_behave.agents.agent import Agent, Engagement
from tdab_behave.agents.scripted_model.loopback import Loopback, Request, Response, as_json
from tdab_behave.errors import Overrun
from tdab_behave.evidence.timeline import Cause, Moment
from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.notices import announce
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Call, Event, Message, Prompt, Status, Tool, Usage
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.store import Tree

BATON = Path(".tdab", "baton")
"""While a person holds the baton, this file is in the project and above the workspace, with the actor's address."""
POLL_SECONDS = 0.1
_UNSEEN = "only a person's saves and test runs are recorded, not what they read or what else they run"
_OWN_VARIABLES = ("HOME", "TERM", "TMPDIR", "PATH")
_BRIEF = """\
You hold the baton.

    {prompt}

Edit the files, in any editor, in:  {workspace}
Run the tests with:                 tdab baton run {test}
When you have finished:             tdab baton pass

Give these commands in another terminal, in that folder or in this one. A test run that is started
in another way is not seen, unless its shell has first read:  . {activate}
"""


class Human(Agent):
    patient = True

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._camera = engagement.camera
        self._workspace = engagement.workspace
        self._scanner = Scanner(self._workspace.path, self._camera.store)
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
        server = Loopback(lambda request: self._answer(request, deadline))
        batons = [self._workspace.room / BATON, self.engagement.scratch.project / BATON]
        try:
            for baton in batons:
                baton.parent.mkdir(exist_ok=True)
                baton.touch(mode=0o600)
                baton.write_text(server.url)
            start = self._scanner.scan()
            announce(self._brief(prompt))
            self._watch(start, deadline)
        finally:
            server.close()
            for baton in batons:
                baton.unlink(missing_ok=True)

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
        activate.write_text("\n".join([*exports, f'export PATH={programs}:"$PATH"', ""]))
        test = next(iter(self.engagement.allowed), "COMMAND")
        return _BRIEF.format(
            prompt=prompt.strip().replace("\n", "\n    "),
            workspace=self._workspace.path,
            test=test if shlex.join(test.split()) == test else shlex.quote(test),
            activate=activate,
        )

    def _watch(self, recorded: Tree, deadline: Deadline) -> None:
        last = recorded
        while not self._passed.wait(POLL_SECONDS):
            if not deadline.remaining:
                raise Overrun(f"the baton was not passed within the time limit of {deadline.seconds:g} s")
            with self._lock:
                now = self._scanner.scan()
                # An editor saves in several steps, so the files must first hold still.
                if now == last != recorded and not self._passed.is_set():
                    self._record_saves()
                    recorded = now
                last = now

    def _answer(self, request: Request, deadline: Deadline) -> Response:
        with self._lock:
            if self._passed.is_set():
                return as_json({"output": "The baton has been passed.\n", "exit_code": 2})
            self._record_saves()
            if request.path == "/run":
                call = self._run(request.json["command"], deadline)
                return as_json({"output": call.result, "exit_code": call.exit_code})
            if reply := request.json["reply"]:
                self._events.append(Message(reply))
            self._passed.set()
            return as_json({"output": "Passed. The scorecard is in the terminal that runs behave.\n", "exit_code": 0})

    def _run(self, command: str, deadline: Deadline) -> Call:
        call = self._action("run", Tool.SHELL)
        self._camera.before(call.id)
        done = self._workspace.shell(command, deadline)
        self._camera.after(call.id)
        self._filed = len(self._camera.timeline.moments)
        call.command, call.result, call.exit_code = command, done.output, done.exit_code
        call.status = Status.OK if done.exit_code == 0 else Status.FAILED
        return call

    def _record_saves(self) -> None:
        """A save, or a test run in the person's own shell, is known only once it has happened.

        So the moments since the last action are rewritten, as the `before` and `after` of each.
        """
        latest = self._camera.snap(Cause.AFTER)
        moments = self._camera.timeline.moments
        end = next(at for at in range(self._filed, len(moments)) if moments[at] is latest) + 1
        filed: list[Moment] = []
        for moment in moments[self._filed : end]:
            if moment.changes:
                save = self._action("save", Tool.EDIT)
                save.paths = tuple(moment.changes)
                filed += [Moment(Cause.BEFORE, moment.turn, save.id)]
                filed += [Moment(Cause.AFTER, moment.turn, save.id, moment.changes)]
            if moment.cause is Cause.TEST_RUN:
                run = self._action("run", Tool.SHELL)
                run.command = next(iter(self.engagement.allowed), "tests")
                moment.call, moment.changes = run.id, {}
                filed += [Moment(Cause.BEFORE, moment.turn, run.id), moment, Moment(Cause.AFTER, moment.turn, run.id)]
        moments[self._filed : end] = filed
        self._filed += len(filed)

    def _action(self, name: str, tool: Tool) -> Call:
        self._events.append(call := Call(id=f"{name}-{len(self._events)}", name=name, tool=tool, status=Status.OK))
        return call


AGENT = Human
