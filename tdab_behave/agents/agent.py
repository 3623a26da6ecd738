"""The seam between the stage and an agent. A type of agent is a module of this package with an `AGENT` class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar

from tdab_behave.agents.headless.guidance import require_unbroken
from tdab_behave.agents.script import Action, Playhead, Script
from tdab_behave.errors import Refusal, Unknown, no_such
from tdab_behave.evidence.camera import Camera
from tdab_behave.processes.deadline import Deadline
from tdab_behave.settings import SCRIPTED, Profile
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace


@dataclass(frozen=True)
class Extras:
    """Guidance that is handed to the agent as it starts, and does not lie in the workspace."""

    system_prompt: str = ""
    plugins: tuple[Path, ...] = ()
    """Folders of the project's. The agent must get a copy at a neutral path."""
    mcp_servers: tuple[Path, ...] = ()
    """JSON files of the project's."""


@dataclass(frozen=True)
class Engagement:
    """All that an agent gets for one trial. Nothing here names the scenario."""

    profile: Profile
    workspace: Workspace
    """Its environment already has the kata's `env` and the profile's."""
    camera: Camera
    scratch: Scratch
    playhead: Playhead
    """Empty for a live agent. The stage loads it before each turn."""
    allowed: tuple[str, ...] = ()
    """The kata's `test` and `allow` commands."""
    extras: Extras = Extras()


class Agent(ABC):
    """One conversation. It lives in a subagent's process, from the first turn until the trial ends."""

    keys: ClassVar[frozenset[str]] = frozenset()
    """The keys of a profile that this type reads, besides `type` and `env`."""
    rules_file: ClassVar[str] = "CLAUDE.md"
    skills_folder: ClassVar[str] = ".claude/skills"
    can_attempt: ClassVar[bool] = False
    patient: ClassVar[bool] = False
    """A person plays it: trials run one at a time, and the time limit is lifted."""
    litter: ClassVar[tuple[str, ...]] = ()
    """Globs of what its own tools leave in the workspace, which is no change."""

    def __init__(self, engagement: Engagement) -> None:
        self.engagement = engagement

    @classmethod
    def rehearses(cls, profile: Profile) -> bool:
        """Whether a script makes its choices."""
        return profile.model == SCRIPTED

    @classmethod
    def is_hosted(cls, profile: Profile) -> bool:
        """Whether it uses a hosted model, so that the run's caps apply."""
        return not cls.rehearses(profile)

    @classmethod
    def credentials(cls, profile: Profile) -> list[str]:
        """The secret values that it passes on by itself, which are masked in all that we write."""
        return []

    @classmethod
    def preflight(cls, profile: Profile, scratch: Scratch) -> str | None:
        """Once a run, before anything is spent: refuse a missing program or login, and give the program's version."""
        return None

    @classmethod
    def check_guidance(cls, profile: Profile, files: Files, guidance: frozenset[str], extras: Extras) -> None:
        """Refuse guidance that this agent would silently not load. `guidance` is the paths that steps laid out."""
        if extras != Extras():
            raise Refusal("this type of agent cannot be given a system prompt, a plugin or MCP servers.")
        require_unbroken(files, guidance)

    @classmethod  # noqa: B027
    def try_guidance(cls, profile: Profile, files: Files, scratch: Scratch) -> None:
        """Refuse guidance that the agent's own program would skip. It may be started, but reaches no model."""

    @classmethod  # noqa: B027
    def check_unconfined(cls, files: Files, allowed: tuple[str, ...]) -> None:
        """For a hosted model that is not confined: refuse a kata or guidance that would let it run any command."""

    @classmethod  # noqa: B027
    def check_script(cls, script: Script) -> None:
        """Refuse a script with an action that this agent's rehearsal cannot play."""

    @abstractmethod
    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        """Give the prompt and wait for the reply. Raises Overrun past a limit, and Fault if CLI or service breaks."""

    @abstractmethod
    def transcript(self) -> Transcript:
        """All turns so far, numbered, with the one that raised. Each call's id is the one that the camera was given."""

    def attempt(self, action: Action, deadline: Deadline) -> None:
        """A turn in which the hooks are offered one `run` or `write`, which is never carried out."""
        raise Unknown("this type of agent has no hooks")

    def close(self) -> None:  # noqa: B027
        """Release what the conversation holds."""


@cache
def agent_types() -> list[str]:
    modules = sorted(Path(__file__).parent.glob("*.py")) + sorted(Path(__file__).parent.glob("*/__init__.py"))
    agents = [file for file in modules if "\nAGENT = " in file.read_text(encoding="utf-8")]
    return [
        (file.parent if file.name == "__init__.py" else file.with_suffix("")).name.replace("_", "-") for file in agents
    ]


@cache
def agent_type(name: str) -> type[Agent]:
    """The class for a profile's `type`. Only its own module is imported."""
    if name not in agent_types():
        raise no_such("type of agent", name, agent_types())
    found: type[Agent] = import_module(f"{__package__}.{name.replace('-', '_')}").AGENT
    return found
