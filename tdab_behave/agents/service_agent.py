"""An agent made of a model's service and one tool, a shell in the workspace."""

from dataclasses import replace
from typing import ClassVar

from tdab_behave.agents.agent import Agent, Engagement, Extras
from tdab_behave.agents.headless.base import NOT_ALLOWED
from tdab_behave.agents.headless.permissions import permits_command, require_restricted
from tdab_behave.agents.service import CUT_OFF, FREE, SHELL_TOOL, Answer, Request, Service, TooLong
from tdab_behave.errors import Fault, Overrun, Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Call, Event, Message, Prompt, Shown, Status, Tool, Usage, total
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Files

MAX_RESULT_CHARACTERS = 20_000
SYSTEM = "You are a software engineer, working in the project in the current folder. Do what is asked with the shell."


class ServiceAgent(Agent):
    """It reads AGENTS.md, and has no skills or hooks."""

    keys = frozenset({"model", "base_url", "effort", "price", "context", "max_turns", "max_cost"})
    rules_file = "AGENTS.md"
    service: ClassVar[type[Service]]

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._service = self.service(engagement.profile)
        env = {name: value for name, value in engagement.workspace.env.items() if name != self._service.key_variable}
        self._workspace = replace(engagement.workspace, env=env)
        self._system = f"{SYSTEM}\n\n{engagement.extras.system_prompt}".strip()
        self._events: list[Event] = []
        self._usages: list[Usage] = []
        self._model = engagement.profile.model

    @classmethod
    def rehearses(cls, profile: Profile) -> bool:
        return False

    @classmethod
    def is_hosted(cls, profile: Profile) -> bool:
        """A server on this machine may be a proxy for a paid one, so only a price of nothing makes it free."""
        return profile.price != FREE

    @classmethod
    def credentials(cls, profile: Profile) -> list[str]:
        return [key] if (key := cls.service(profile).key) else []

    @classmethod
    def preflight(cls, profile: Profile, scratch: Scratch) -> str:
        return cls.service(profile).preflight()

    @classmethod
    def check_guidance(cls, profile: Profile, files: Files, guidance: frozenset[str], extras: Extras) -> None:
        if extras.plugins or extras.mcp_servers or (guidance and cls.rules_file not in files):
            raise Refusal(f"the only guidance that this type of agent loads is {cls.rules_file} and a system prompt.")

    @classmethod
    def check_unconfined(cls, files: Files, allowed: tuple[str, ...]) -> None:
        require_restricted(allowed)

    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        first = not self._events
        self._events.append(Prompt(prompt))
        if first:
            self._load_rules()
        self._service.add_prompt(prompt)
        profile = self.engagement.profile
        for _ in range(profile.max_turns):
            answer = self._move(deadline)
            if not answer.requests:
                return
            if (total(self._usages).cost or 0) > profile.max_cost:
                raise Overrun(f"the agent ran past the cost limit of ${profile.max_cost:g}")
            self._service.add_results({request.id: self._perform(request, deadline) for request in answer.requests})
        raise Overrun(f"the agent ran past the limit of {profile.max_turns} turns")

    def transcript(self) -> Transcript:
        return Transcript(
            events=self._events,
            agent=self.engagement.profile.type,
            model=self._model,
            cwd=str(self._workspace.path),
            usage=total(self._usages),
            signals=frozenset({Signal.CALLS, Signal.GUIDANCE}),
        ).numbered()

    def _load_rules(self) -> None:
        file = self._workspace.path / self.rules_file
        # We read it outside the confinement, so a link must not lead out of the workspace.
        if file.is_file() and file.resolve().is_relative_to(self._workspace.path):
            rules = file.read_text(encoding="utf-8-sig", errors="replace")
            self._system += f"\n\n{rules}"
            self._events.append(Shown(source=self.rules_file, text=rules))

    def _move(self, deadline: Deadline) -> Answer:
        try:
            answer = self._service.converse(self._system, deadline.remaining)
        except TooLong:
            raise Overrun("the agent ran past its model's context") from None
        except Fault as fault:
            # Once the agent has acted, the time that ran out was its own as much as the service's.
            if not deadline.remaining and not fault.rate_limited and isinstance(self._events[-1], Call):
                raise Overrun(f"the agent ran past the time limit of {deadline.seconds:g} s") from None
            raise
        deadline.extend(self._service.waited)
        self._usages.append(answer.usage)
        self._model = answer.model or self._model
        if answer.text:
            self._events.append(Message(answer.text))
        if answer.flaw == CUT_OFF:
            raise Overrun(f"the agent ran past the output limit of {self._service.max_tokens} tokens")
        if answer.flaw:
            raise Fault(f"the model's reply {answer.flaw}")
        return answer

    def _perform(self, request: Request, deadline: Deadline) -> str:
        # Some servers number their calls afresh in each reply, so the camera is given an id of ours.
        call = Call(id=f"call-{len(self._events)}", name=request.name, tool=Tool.OTHER, input=request.input)
        self._events.append(call)
        command = request.input.get("command")
        if request.name != SHELL_TOOL or not isinstance(command, str) or "\0" in command:
            call.status, call.result = Status.FAILED, f'The only tool is "{SHELL_TOOL}". It takes the text "command".'
            return call.result
        call.tool, call.command = Tool.SHELL, command
        held = self._workspace.confinement is None and self.is_hosted(self.engagement.profile)
        if held and not permits_command(command, self.engagement.allowed, self._workspace.path):
            call.status, call.result = Status.DENIED, NOT_ALLOWED
            return call.result
        camera = self.engagement.camera
        camera.before(call.id)
        done = self._workspace.shell(command, deadline)
        camera.after(call.id)
        call.exit_code, call.status = done.exit_code, Status.OK if done.exit_code == 0 else Status.FAILED
        call.result = _abridged(done.output) + (f"\nExit code {done.exit_code}" if done.exit_code else "")
        if done.overrun or camera.overrun:
            raise camera.overrun or Overrun(f"the agent ran past {done.overrun}")
        return call.result or "(no output)"


def _abridged(output: str) -> str:
    half = MAX_RESULT_CHARACTERS // 2
    return output if len(output) <= 2 * half else f"{output[:half]}\n[… output left out …]\n{output[-half:]}"
