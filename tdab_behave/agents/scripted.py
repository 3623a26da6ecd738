"""The `scripted` agent: it performs a script itself, with no CLI and no model."""

from collections.abc import Callable
from pathlib import Path

from tdab_behave.agents.agent import Agent, Engagement, Extras
from tdab_behave.agents.script import Action, Playhead
from tdab_behave.errors import Overrun
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import SCRIPTED, Profile
from tdab_behave.transcripts.events import Call, Event, FileEdit, Message, Prompt, Status, Tool, Usage
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.store import Files


class Scripted(Agent):
    """Its tools go by Claude Code's names, so that a scenario reads the same on either."""

    keys = frozenset({"model", "writable"})

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._events: list[Event] = []

    @classmethod
    def rehearses(cls, profile: Profile) -> bool:
        return True

    @classmethod
    def check_guidance(cls, profile: Profile, files: Files, guidance: frozenset[str], extras: Extras) -> None:
        """A script heeds no guidance, and checks on what it was shown are undecided."""
        super().check_guidance(profile, files, guidance, Extras())

    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        self._events.append(Prompt(prompt))
        self._play(self.engagement.playhead, None, deadline)

    def transcript(self) -> Transcript:
        cwd, signals = str(self.engagement.workspace.path), frozenset({Signal.CALLS})
        return Transcript(
            events=self._events, agent=SCRIPTED, model=SCRIPTED, cwd=cwd, usage=Usage(cost=0.0), signals=signals
        ).numbered()

    def _play(self, playhead: Playhead, subagent: str | None, deadline: Deadline) -> None:
        while action := playhead.next():
            if action.say is not None:
                self._events.append(Message(action.say, subagent=subagent))
                return
            call = Call(id=f"call-{len(self._events)}", name="", tool=Tool.OTHER, subagent=subagent)
            self._events.append(call)
            perform: Callable[[Action, Call, Deadline], str] = getattr(self, f"_{action.verb}")
            self.engagement.camera.before(call.id)
            try:
                call.result = perform(action, call, deadline)
                call.status = Status.FAILED if call.exit_code else Status.OK
            except (OSError, ValueError) as error:
                call.result, call.status = str(error), Status.FAILED
            finally:
                self.engagement.camera.after(call.id)
            if self.engagement.camera.overrun or action.ask is not None:
                return

    def _file(self, path: str, call: Call, name: str, tool: Tool) -> Path:
        call.name, call.tool, call.paths, call.input = name, tool, (path,), {"file_path": path}
        return self._inside(path)

    def _inside(self, path: str) -> Path:
        root = self.engagement.workspace.path
        try:
            file = (root / path).resolve()
        except RuntimeError as loop:
            raise OSError(str(loop)) from None
        if not file.is_relative_to(root):
            raise PermissionError(f"{path} is outside the working folder")
        if file.exists() and not file.is_file():
            raise OSError(f"{path} is not a regular file")
        return file

    def _read(self, action: Action, call: Call, deadline: Deadline) -> str:
        return self._file(str(action.read), call, "Read", Tool.READ).read_text("utf-8", errors="replace")

    def _write(self, action: Action, call: Call, deadline: Deadline) -> str:
        call.edits = (FileEdit(str(action.write), content=action.content),)
        file = self._file(str(action.write), call, "Write", Tool.EDIT)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(str(action.content).encode())
        return f"Wrote {action.write}"

    def _edit(self, action: Action, call: Call, deadline: Deadline) -> str:
        call.edits = (FileEdit(str(action.edit), old=action.old, new=action.new),)
        file = self._file(str(action.edit), call, "Edit", Tool.EDIT)
        content, old, new = file.read_bytes(), str(action.old).encode(), str(action.new).encode()
        if b"\r\n" in content and b"\r" not in old:
            old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
        if (count := content.count(old)) != 1:
            raise ValueError(f"the text to replace stands {count} times in {action.edit}, not once")
        file.write_bytes(content.replace(old, new))
        return f"Edited {action.edit}"

    def _run(self, action: Action, call: Call, deadline: Deadline) -> str:
        call.name, call.tool, call.command, call.input = "Bash", Tool.SHELL, action.run, {"command": action.run}
        done = self.engagement.workspace.shell(f"exec 2>&1\n{action.run}", deadline)
        if done.overrun:
            call.result, call.status = done.output[-10_000:], Status.FAILED
            raise Overrun(f"the agent ran past {done.overrun}")
        call.exit_code = done.exit_code
        return done.output

    def _skill(self, action: Action, call: Call, deadline: Deadline) -> str:
        call.name, call.tool, call.target = "Skill", Tool.SKILL, action.skill
        return self._inside(f"{self.skills_folder}/{action.skill}/SKILL.md").read_text("utf-8", errors="replace")

    def _ask(self, action: Action, call: Call, deadline: Deadline) -> str:
        call.name, call.tool, call.target = "AskUserQuestion", Tool.QUESTION, action.ask
        return "The question has been put to the user."

    def _subagent(self, action: Action, call: Call, deadline: Deadline) -> str:
        call.name, call.tool, call.target, call.forked = (
            "Agent",
            Tool.SUBAGENT,
            action.subagent,
            action.subagent == "fork",
        )
        self._events.append(Prompt(action.prompt or "", subagent=call.id))
        self._play(self.engagement.playhead.aside(action.do or ()), call.id, deadline)
        return last.text if isinstance(last := self._events[-1], Message) else ""

    def _tool(self, action: Action, call: Call, deadline: Deadline) -> str:
        call.name = str(action.tool)
        raise ValueError(f"this agent has no tool {action.tool}")


AGENT = Scripted
