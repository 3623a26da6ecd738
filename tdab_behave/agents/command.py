"""The `command` agent: any program that takes a prompt on standard input and replies on standard output."""

from tdab_behave.agents.agent import Agent, Engagement
from tdab_behave.agents.own_program import OwnProgram
from tdab_behave.errors import Fault, Overrun
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Event, Message, Prompt
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.scratch import Scratch


class Command(Agent):
    keys = frozenset({"command", "model", "version", "writable"})

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._program = OwnProgram.of(engagement.profile, engagement.scratch, engagement.workspace)
        self._events: list[Event] = []

    @classmethod
    def rehearses(cls, profile: Profile) -> bool:
        return False

    @classmethod
    def is_hosted(cls, profile: Profile) -> bool:
        """What the program calls is not known. One that is given a model or a key is taken to spend."""
        return profile.model is not None or any("${" in value for value in profile.env.values())

    @classmethod
    def preflight(cls, profile: Profile, scratch: Scratch) -> str:
        return OwnProgram.of(profile, scratch).version

    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        self._events.append(Prompt(prompt))
        done = self._program.within(self.engagement.workspace).run(self._program.argv, deadline, stdin=prompt)
        if done.overrun:
            raise Overrun(f"the agent ran past {done.overrun}")
        self._events.append(Message(done.stdout.strip()))
        if done.exit_code != 0:
            raise Fault(f"the agent's command {done.complaint}")

    def transcript(self) -> Transcript:
        return Transcript(events=self._events, agent="command", cwd=str(self.engagement.workspace.path)).numbered()


AGENT = Command
