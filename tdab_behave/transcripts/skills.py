"""Which skills an agent loaded, in any of the three ways."""

import posixpath
from typing import NamedTuple

from tdab_behave.transcripts.access import files_read
from tdab_behave.transcripts.events import Event, Shown, Status, Tool
from tdab_behave.transcripts.transcript import Transcript


class SkillLoad(NamedTuple):
    name: str
    event: Event
    how: str

    def is_of(self, skill: str) -> bool:
        """A plugin's skill is named `plugin:skill` in some places and `skill` in others."""
        return self.name == skill or self.name.endswith(f":{skill}") or skill.endswith(f":{self.name}")


def skills_loaded(transcript: Transcript) -> list[SkillLoad]:
    """In order, and without attempts that failed. A body that follows a load is not a second load."""
    loads = [
        SkillLoad(call.target, call, f"by the {call.name} tool")
        for call in transcript.calls
        if call.tool is Tool.SKILL and call.target and call.status is Status.OK
    ]
    for event in transcript.events:
        if isinstance(event, Shown) and (skill := event.skill):
            earlier = (load for load in loads if load.event.turn == event.turn and load.event.index < event.index)
            if not any(load.is_of(skill) for load in earlier):
                loads.append(SkillLoad(skill, event, "by a command in the prompt"))
    for read in files_read(transcript):
        folder, name = posixpath.split(read.path)
        if name == "SKILL.md" and folder and read.certain and not read.pattern:
            loads.append(SkillLoad(posixpath.basename(folder), read.call, f"by reading {read.path}"))
    return sorted(loads, key=lambda load: load.event.index)
