"""The actor, which starts the agent under test and records it."""

from collections.abc import Callable
from pathlib import Path

from tdab_behave.agents.agent import Agent
from tdab_behave.agents.script import Playhead
from tdab_behave.errors import Fault, Overrun
from tdab_behave.evidence.camera import Camera
from tdab_behave.evidence.dossier import Dossier, Surroundings
from tdab_behave.evidence.suite.witness import Witness
from tdab_behave.evidence.timeline import Cause
from tdab_behave.stage.cues import Brief
from tdab_behave.stage.performer import Performer, Stage, require_guidance
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.git import commit_workspace
from tdab_behave.workspace.kata import TASK_FILE
from tdab_behave.workspace.store import Files


class Actor(Performer):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._camera: Camera | None = None
        self._witness: Witness | None = None
        self._agent: Agent | None = None
        self._playhead = Playhead()
        self._playing: Path | None = None

    def hand_over(self, brief: Brief, task: str) -> None:
        self.stage.workspace.path.mkdir(exist_ok=True)
        self.stage.scanner(brief).lay(Files({}, self.scratch.store).with_texts({TASK_FILE: task}).tree)

    def turn(self, brief: Brief, script: Path | None, act: Callable[[Agent], None], afresh: bool = False) -> None:
        """One turn of the conversation. `script` starts from its top if it is new, or if `afresh`."""
        if self._agent is None:
            self._playhead = Playhead(seed=brief.seed)
        if script and (afresh or script != self._playing):
            self._playing = script
            self._playhead.load(self.production.script(script))
        agent = self._agent or self._begin(brief)
        camera = agent.engagement.camera
        camera.start_turn()
        cut_short: str | None = "the trial was interrupted"
        try:
            act(agent)
            cut_short = None
        except (Fault, Overrun) as problem:
            cut_short = str(problem)
            raise
        finally:
            self.stage.workspace.reclaim()
            camera.end_turn()
            transcript = agent.transcript()
            transcript.incomplete = transcript.incomplete or cut_short
            self._record(brief, transcript)
            if brief.agent:
                # Whatever else happened, it was not the doing of the model under test.
                brief.agent.require_model(transcript.model)
        if camera.overrun:
            raise Overrun(f"the agent ran past a limit on files: {camera.overrun}")

    def glance(self, brief: Brief, cause: Cause) -> None:
        """Take in what a step other than the agent's has done to the files."""
        if self._camera is None:
            self._camera = self._new_camera(brief)
        else:
            self._camera.snap(cause)
        self._record(brief, self._agent.transcript() if self._agent else Transcript(agent="absent"))

    def close(self) -> None:
        if self._agent:
            self._agent.close()
        if self._witness:
            self._witness.close()

    def _new_camera(self, brief: Brief) -> Camera:
        try:
            return Camera(self.stage.scanner(brief, brief.agent.type.litter if brief.agent else ()), self.scratch.store)
        except Overrun as overrun:
            raise Fault(f"the workspace is past a limit before the agent has started: {overrun}") from None

    def _begin(self, brief: Brief) -> Agent:
        assert brief.agent
        self._camera = camera = self._new_camera(brief)
        if brief.commanded:
            store = self.scratch.store
            require_guidance(brief.agent, brief, Files(store.get_tree(camera.timeline.start), store))
        commit_workspace(self.stage.workspace, camera.timeline.start, self.scratch)
        workspace = self.stage.workspace.keeping_tmp_in(self.stage.wings / "tmp")
        self._witness = Witness(camera, self.furnished(workspace, brief.agent, brief))
        self._agent = self.engage(brief.agent, brief, self._witness.workspace, camera, self._playhead, brief.extras)
        return self._agent

    def _record(self, brief: Brief, transcript: Transcript) -> None:
        assert self._camera
        workspace = self._agent.engagement.workspace if self._agent else self.stage.workspace
        given = Surroundings(
            str(workspace.path),
            dict(workspace.env),
            brief.extras.system_prompt,
            tuple(sorted(brief.guidance)),
            brief.words,
        )
        # Past a limit on files, the snapshots are not what the agent left, and no check may take them for that.
        timeline = None if self._camera.overrun else self._camera.timeline
        self.stage.write_dossier(Dossier(transcript, timeline, given, origin=brief.origin))
