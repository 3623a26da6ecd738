"""The seam between the judge and whatever answers it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from tdab_behave.agents.agent import agent_type
from tdab_behave.agents.service import Answer
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Usage
from tdab_behave.workspace.scratch import Scratch


@dataclass(frozen=True)
class Question:
    opening: str
    """The prompt up to the end of the evidence, which a trial's criteria share, and a service may cache."""
    rest: str
    scripted: str | None = None
    """In a rehearsal, what the scripted model is to answer."""

    @property
    def text(self) -> str:
        return self.opening + self.rest


class Provider(ABC):
    """It keeps nothing from one question to the next, and any number of threads may ask at once."""

    def __init__(self, profile: Profile, scratch: Scratch) -> None:
        self.profile = profile
        self.scratch = scratch

    def preflight(self) -> str | None:
        """Refuse a missing extra, key, program or login, and give the version of what answers."""
        return agent_type(self.profile.type).preflight(self.profile, self.scratch)

    def identity(self) -> object:
        """Whatever decides its answers besides the prompt and the profile's type, model and effort."""
        return None

    def sources(self) -> dict[str, str]:
        """A stamp for each file that its answers depend on."""
        return {}

    def inputs(self, before: dict[str, str]) -> dict[str, str]:
        """Those of the sources, as they were before a question, that it does not write to itself."""
        return before

    @abstractmethod
    def ask(self, question: Question, seconds: float) -> Answer:
        """Raises TooLong if the prompt does not fit, and Fault if no answer comes."""


class Scripted(Provider):
    """The script's reply, with no CLI."""

    def ask(self, question: Question, seconds: float) -> Answer:
        return Answer(question.scripted or "", Usage(cost=0.0))
