"""Evidence without the relay: trials of the scripted agent on small katas, and recordings made of events."""

import shutil
from textwrap import dedent

import pytest
from projects import TOOLS

from tdab_behave.agents.agent import Engagement
from tdab_behave.agents.script import Action, Playhead
from tdab_behave.agents.scripted import Scripted
from tdab_behave.checks.registry import find
from tdab_behave.evidence.camera import Camera
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.witness import Witness
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Call, Prompt, Status, Tool
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.kata import Kata, KataSpec
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace

PYTHON = {"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n'}

needs_node = pytest.mark.skipif(not (shutil.which("node") and TOOLS.is_dir()), reason="needs node and tests/tools")


class Studio:
    def __init__(self, project, confine=True):
        self.project = project
        self.scratch = Scratch(project, confine=confine).create()
        self.scratch.provide_python()
        # Node looks for packages in the folders above a workspace, so each kata need not install its own.
        if TOOLS.is_dir():
            (self.scratch.public / "node_modules").symlink_to(TOOLS)
            self.scratch.environment["PATH"] += f":{TOOLS}/.bin"
        self._katas = 0

    def trial(self, *actions, start=PYTHON, wrote=None, hidden=None, **keys):
        """The evidence of an agent that writes the files `wrote`, and then performs the actions: commands or dicts."""
        kata = self.kata(start, hidden, **keys)
        workspace = Workspace.allot(self.scratch).for_kata(kata.spec).create()
        scanner = Scanner(workspace.path, self.scratch.store, kata.spec.ignore)
        scanner.lay(self.scratch.capture(kata.folder / "start").tree)
        camera = Camera(scanner, self.scratch.store)
        witness = Witness(camera, workspace)
        script = [Action(write=path, content=dedent(text).lstrip("\n")) for path, text in (wrote or {}).items()]
        script += [Action(run=each) if isinstance(each, str) else Action(**each) for each in actions]
        agent = Scripted(
            Engagement(Profile(type="scripted"), witness.workspace, camera, self.scratch, Playhead(script))
        )
        camera.start_turn()
        agent.take_turn("Do the job.", Deadline(120))
        camera.end_turn()
        witness.close()
        return Evidence(Dossier(agent.transcript(), camera.timeline), kata, self.scratch)

    def kata(self, start, hidden=None, **keys):
        self._katas += 1
        folder = self.project / "katas" / f"kata-{self._katas}"
        for part, files in {"start": start, "hidden": hidden or {}}.items():
            Scanner(folder / part, self.scratch.store).restore(
                Files({}, self.scratch.store).with_texts({path: dedent(text) for path, text in files.items()}).tree
            )
        spec = {"test": "python -m pytest", "tests": ("tests/**",), "source": ("src/**",), **keys}
        return Kata(folder.name, folder, KataSpec(**spec))


def call(tool, status=Status.OK, **fields):
    return Call(**{"id": "", "name": tool.value.title(), "tool": tool, "status": status, **fields})


def shell(command, status=Status.OK, **fields):
    return call(Tool.SHELL, status, command=command, exit_code=0 if status is Status.OK else None, **fields)


def recording(scratch, *events, dossier=None, **fields):
    """The evidence of a recorded session with these events, in the folder /shop."""
    fields = {"signals": frozenset(Signal), "cwd": "/shop", **fields}
    transcript = Transcript(events=[Prompt(text="Do the job."), *events], **fields).numbered()
    return Evidence(Dossier(transcript, recording="session.jsonl", **(dossier or {})), Kata(), scratch)


def decided(evidence, sentence):
    """The verdict and its evidence, such as `unmet: no test ran`."""
    found = find(sentence).decide(evidence)
    assert found.evidence and "crashed" not in found.evidence[0], found
    return f"{found.outcome}: {' | '.join(found.evidence)}"


def verdict(evidence, sentence):
    return decided(evidence, sentence).partition(":")[0]
