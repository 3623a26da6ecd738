"""The replies with which the scripted model plays the judge."""

from typing import Literal

import msgspec
from msgspec import Struct

from tdab_behave.errors import Refusal, nearest
from tdab_behave.judge.exhibits import Exhibit
from tdab_behave.judge.replies import Reply, source_of
from tdab_behave.reading import documents
from tdab_behave.reading.sentences import tidied
from tdab_behave.reading.text import shown
from tdab_behave.workspace.kata import Kata

FILE = "scripts/judge.yaml"


class Line(Struct, frozen=True):
    criterion: str
    evidence: tuple[str, ...]
    reason: str
    verdict: Literal["met", "unmet", "unknown"]


def lines_for(kata: Kata, criterion: str) -> list[Line]:
    """The kata's replies to this criterion. Refuses if it has none."""
    if (file := kata.optional(FILE)) is None:
        where = shown(kata.folder / FILE) if kata.folder else f"a kata's {FILE}"
        raise Refusal(
            f'a scripted judge needs a reply to "{criterion}" in {where}. Add one, or tag the scenario @live.'
        )
    lines = documents.load(file, list[Line])
    if found := [line for line in lines if tidied(line.criterion).lower() == tidied(criterion).lower()]:
        return found
    guess = nearest(criterion, [line.criterion for line in lines], cutoff=0.7)
    advice = f'Did you mean "{guess}"?' if guess else "Add one, or tag the scenario @live."
    raise Refusal(f'{shown(file)} has no reply to "{criterion}". {advice}')


def scripted_reply(kata: Kata, criterion: str, exhibits: list[Exhibit]) -> str:
    """The first reply whose quotes are in the evidence. Failing that the first of all, which will not be believed."""
    lines = lines_for(kata, criterion)
    line = next((line for line in lines if all(source_of(quote, exhibits) for quote in line.evidence)), lines[0])
    return msgspec.json.encode(Reply(line.evidence, line.reason, line.verdict)).decode()
