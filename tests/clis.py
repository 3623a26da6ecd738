"""What differs between the three real CLIs, so that one test can run on each, and a service for each to talk to."""

import json
import os
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from types import ModuleType

import msgspec
import pytest
from batches import Batch
from model_services import KEY, SILENCE
from projects import TOOLS, Project

from tdab_behave.agents.agent import Engagement, agent_type
from tdab_behave.agents.script import Playhead
from tdab_behave.agents.scripted_model import generate_content, messages, responses
from tdab_behave.agents.scripted_model.loopback import Response
from tdab_behave.agents.scripted_model.model import ScriptedModel, Use
from tdab_behave.evidence.camera import Camera
from tdab_behave.settings import Profile
from tdab_behave.workspace.snapshots import Scanner
from tdab_behave.workspace.workspace import Workspace


@dataclass(frozen=True)
class Cli:
    type: str
    program: str
    model: str
    dialect: ModuleType
    key: str
    rules: str
    skills: str
    settings: str
    """The file of its hooks."""
    shell: tuple[str, str]
    """Its shell tool, and the key of the command."""

    def run(self, command):
        return Use(self.shell[0], {self.shell[1]: command})

    def hooks(self, **by_event):
        """Its file of hooks, from a command for each event by Claude Code's name."""
        own = GEMINIS_EVENTS if self.type == "gemini" else {}
        each = {own.get(on, on): [{"hooks": [{"type": "command", "command": it}]}] for on, it in by_event.items()}
        return {"hooks": each}

    @property
    def command(self):
        if self is not CLAUDE and not (TOOLS / ".bin" / self.program).exists():
            pytest.skip("the CLIs of tests/tools are not installed")
        return [] if self is CLAUDE else [str(TOOLS / ".bin" / self.program)]

    def rehearsal(self):
        return {"type": self.type, "model": "scripted"}

    def live(self, service, **keys):
        return {"type": self.type, "model": self.model, "base_url": service.url, "env": {self.key: KEY}} | keys

    def batch(self, tmp_path_factory):
        """In a project whose folder is named after the framework."""
        batch = Batch(Project(tmp_path_factory.mktemp(self.program) / "tdab-behave"))
        batch.cli, batch.command = self, self.command
        return batch


GEMINIS_EVENTS = {"PreToolUse": "BeforeTool", "PostToolUse": "AfterTool", "Stop": "AfterAgent"}
CLAUDE = Cli(
    *("claude-code", "claude", "claude-opus-4-8", messages, "ANTHROPIC_API_KEY"),
    *("CLAUDE.md", ".claude/skills", ".claude/settings.json", ("Bash", "command")),
)
CODEX = Cli(
    *("codex", "codex", "house-model", responses, "OPENAI_API_KEY"),
    *("AGENTS.md", ".agents/skills", ".codex/hooks.json", ("exec_command", "cmd")),
)
GEMINI = Cli(
    *("gemini", "gemini", "house-model", generate_content, "GEMINI_API_KEY"),
    *("GEMINI.md", ".gemini/skills", ".gemini/settings.json", ("run_shell_command", "command")),
)
CLIS = [pytest.param(cli, id=cli.type) for cli in (CLAUDE, CODEX, GEMINI)]
_USAGE = {"input_tokens": 1000, "output_tokens": 100}


class Service(ScriptedModel):
    """Stands in for a hosted model. It makes the given moves in turn, and then the last for ever."""

    def __init__(self, cli, *moves):
        self.cli, self.moves, self.asked = cli, moves, []
        self._closed = threading.Event()
        super().__init__(cli.dialect, self._move)

    @property
    def sent(self):
        return "\n".join(json.dumps(dict(each.headers)) + each.body.decode() for each in self.requests)

    def close(self):
        self._closed.set()
        super().close()

    def _move(self, query):
        if not query.tools:
            return "OK"
        self.asked.append(query.request)
        move = self.moves[min(len(self.asked), len(self.moves)) - 1]
        if move is SILENCE:
            self._closed.wait()
            return ""
        if isinstance(move, Response):
            return move
        move = Use(move.name, move.input, f"call_{os.urandom(8).hex()}") if isinstance(move, Use) else move
        usage = {"promptTokenCount": 1000, "candidatesTokenCount": 100} if self.cli is GEMINI else _USAGE
        return self.cli.dialect.write(query, move, usage)


def complaint(status, message, retry_after="1"):
    """An error in a shape that all three APIs share."""
    body = {"type": "error", "error": {"type": "api_error", "code": status, "message": message}}
    return Response(json.dumps(body).encode(), status, headers=(("retry-after", retry_after),))


def stand_in(batch, name, then):
    """The `command` of a CLI that gives its version, and otherwise does this."""
    batch.write("bin", {name: f'#!/bin/sh\n[ "$1" = --version ] && echo 1.2.3 && exit\n{then}\n'})
    return [f"bin/{name}"]


@contextmanager
def engaged(scratch, profile, script=(), files=None):
    """An agent by itself, for what a run's record does not show."""
    workspace = Workspace.allot(scratch).create()
    for path, content in (files or {}).items():
        (workspace.path / path).parent.mkdir(exist_ok=True)
        (workspace.path / path).write_text(json.dumps(content))
    camera, profile = Camera(Scanner(workspace.path, scratch.store), scratch.store), msgspec.convert(profile, Profile)
    workspace = workspace.with_env(profile.env)
    with closing(agent_type(profile.type)(Engagement(profile, workspace, camera, scratch, Playhead(script)))) as agent:
        yield agent
