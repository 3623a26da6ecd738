"""All that a trial leaves for checks to read, in the form in which it travels and is stored."""

from msgspec import Struct, structs

from tdab_behave.evidence.timeline import Timeline
from tdab_behave.transcripts.transcript import Transcript


class Performance(Struct, omit_defaults=True):
    """One step of the relay. Times are seconds since the trial began."""

    text: str
    role: str
    """stagehand, actor or critic; director for a team's own step."""
    pid: int
    launched: float
    started: float
    ended: float
    keyword: str = ""
    status: str = ""


class Surroundings(Struct, frozen=True, omit_defaults=True):
    """What the agent was given besides its prompts and files."""

    workspace: str = ""
    environment: dict[str, str] = {}
    system_prompt: str = ""
    guidance: tuple[str, ...] = ()
    """The workspace paths that guidance steps laid out."""
    scenario: tuple[str, ...] = ()
    """The scenario's name and the sentences of its criteria, none of which the agent may see."""


class Dossier(Struct, omit_defaults=True):
    transcript: Transcript
    timeline: Timeline | None = None
    """None for a recording, which has no workspace."""
    surroundings: Surroundings = Surroundings()
    relay: list[Performance] = []
    origin: str | None = None
    """The digest of the tree that the kata's `setup` ran on."""
    stagehands: list[Transcript] = []
    """What the stagehand's model did for each prose step. It is set-up, and no check reads it."""
    recording: str | None = None
    """The file that it was read from, if it is a recording."""
    redacted: bool = False
    """It comes from a run folder, where credentials are masked."""

    def until(self, turn: int) -> "Dossier":
        """The dossier as it stood after that many turns."""
        if self.recording or turn >= self.transcript.turns:
            return self
        transcript = structs.replace(
            self.transcript, events=[each for each in self.transcript.events if each.turn <= turn]
        )
        timeline = self.timeline and structs.replace(
            self.timeline,
            moments=[each for each in self.timeline.moments if each.turn <= turn],
            git=next(iter(self.timeline.earlier_git[max(turn - 1, 0) :]), None),
        )
        return structs.replace(self, transcript=transcript, timeline=timeline)
