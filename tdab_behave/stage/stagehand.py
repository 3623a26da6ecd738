"""The stagehand, which performs Given and Finally steps."""

import os

from tdab_behave.agents.agent import Extras
from tdab_behave.agents.script import Playhead, Script
from tdab_behave.errors import Fault, Overrun
from tdab_behave.evidence.camera import Camera
from tdab_behave.stage.cues import Brief, Reply
from tdab_behave.stage.performer import Performer
from tdab_behave.workspace.git import commit_workspace
from tdab_behave.workspace.store import Entry, Files, Kind, Tree, tree_digest

_FAILED = "FAILED"
_INSTRUCTION = (
    "The message is one step that describes a state of the working folder. Make it true, change nothing else, and "
    f"leave no notes behind. If you cannot, start your reply with the word {_FAILED} and say why."
)


class Stagehand(Performer):
    def files(self, brief: Brief) -> Files:
        scanner = self.stage.scanner(brief)
        return Files(scanner.scan(), self.scratch.store)

    def lay(self, brief: Brief, tree: Tree) -> None:
        scanner = self.stage.scanner(brief)
        scanner.lay(tree)
        self.stage.hand_on(scanner)

    def write(self, brief: Brief, path: str, content: bytes) -> None:
        """A file that could be run still can."""
        file = self.stage.workspace.path / path
        kind = Kind.PROGRAM if file.is_file() and os.access(file, os.X_OK) else Kind.FILE
        self.lay(brief, {path: Entry(self.scratch.store.put(content), kind)})

    def run(self, brief: Brief, command: str) -> None:
        """The command is the team's own and not the agent's, so it is not confined."""
        self._prepare(brief)
        done = self.stage.workspace.for_kata(brief.kata.spec).unconfined().shell(command, self.deadline)
        if done.exit_code != 0:
            raise Fault(f'the command "{command}" {done.complaint}')

    def improvise(self, brief: Brief, step: str, script: Script) -> Reply:
        """Have a fresh agent carry out a step that is written in prose."""
        self._prepare(brief)
        camera = Camera(self.stage.scanner(brief), self.scratch.store)
        with self.stage.workspace.visited() as visited:
            casting, playhead = self.production.casting("stagehand"), Playhead(script, brief.seed)
            workspace = self.furnished(visited, casting, brief)
            agent = self.engage(casting, brief, workspace, camera, playhead, Extras(system_prompt=_INSTRUCTION))
            problem = None
            try:
                agent.take_turn(step, self.deadline)
            except Fault as fault:
                problem = Fault(f"as stagehand, {fault}", transient=fault.transient, rate_limited=fault.rate_limited)
            except Overrun as overrun:
                problem = Fault(f"as stagehand, {overrun}")
            finally:
                transcript = agent.transcript()
                agent.close()
                self.stage.workspace.reclaim()
        try:
            casting.require_model(transcript.model)
        except Fault as fault:
            problem = fault
        if transcript.reply.lstrip("*# ").startswith(_FAILED):
            problem = Fault(f"the stagehand could not perform the step: {transcript.reply}")
        return Reply(problem, transcript=transcript)

    def _prepare(self, brief: Brief) -> None:
        workspace = self.stage.workspace
        self.scratch.provide_python()
        workspace.path.mkdir(exist_ok=True)
        if not brief.turns and not (workspace.path / ".git").exists():
            commit_workspace(workspace, tree_digest(self.files(brief).tree), self.scratch)
