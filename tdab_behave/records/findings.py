"""What an experiment found. Its trials are in the run's scenarios, each of which is listed once for each `arm`."""

from msgspec import Struct

from tdab_behave.scoring.ablation import Worth
from tdab_behave.scoring.bisection import Search
from tdab_behave.scoring.differences import Difference
from tdab_behave.scoring.figures import Figures


class Outlay(Struct, frozen=True):
    """What one trial of an arm took, on average."""

    cost: float | None
    """Dollars. None if any trial reported none."""
    tokens: float
    seconds: float


class Shift(Struct, frozen=True):
    """A criterion that was met more often in one arm. Unless its verdict is better or worse, chance may explain it."""

    text: str
    difference: Difference


class Contrast(Struct, frozen=True, kw_only=True):
    """One scenario in two arms: B against A."""

    scenario: str
    """The scenario's id."""
    name: str
    arms: tuple[str, str]
    difference: Difference
    reason: str
    """A sentence or two that explain the verdict."""
    criteria: tuple[Shift, ...] = ()
    """Those that moved, the furthest first."""
    outlays: tuple[Outlay | None, Outlay | None] = (None, None)
    """None for an arm with no trial."""
    rehearsal: bool = False
    """A script played a role in either arm, so this says nothing about a model."""


class LeftOut(Struct, frozen=True):
    """A selected scenario about which the experiment can say nothing."""

    name: str
    place: str
    reason: str


class _Findings(Struct, frozen=True, kw_only=True, tag_field="experiment"):
    left_out: tuple[LeftOut, ...] = ()


class Compared(_Findings, frozen=True, kw_only=True, tag="compare"):
    subject: str
    """What differs between the arms: agent, guidance or run."""
    arms: tuple[str, str]
    contrasts: tuple[Contrast, ...]


class SectionFinding(Struct, frozen=True, kw_only=True):
    heading: str
    lines: tuple[int, int]
    """Its first and last, from 1."""
    tokens: int
    """An estimate, at four characters a token."""
    worth: Worth
    """Over all scenarios."""
    contrasts: tuple[Contrast, ...]
    """For each scenario: the file without this section (B) against the whole file (A)."""


class Ablated(_Findings, frozen=True, kw_only=True, tag="ablate"):
    file: str
    sections: tuple[SectionFinding, ...]
    """In the file's order."""


class CommitFinding(Struct, frozen=True, kw_only=True):
    hash: str
    subject: str
    arm: str | None = None
    """None if no trial ran at it."""
    figures: Figures = Figures(sequential=True)
    chance: float | None = None
    """That it is the culprit. None for GOOD, for one that is `untestable`, and unless BAD is shown to be worse."""
    suspect: bool = False
    untestable: str | None = None
    """Why the scenario cannot run with its guidance."""


class Hunt(Struct, frozen=True, kw_only=True):
    """The search for the commit that broke one scenario."""

    verdict: Search
    reason: str
    ends: Contrast
    """BAD (B) against GOOD (A). It names the scenario."""
    commits: tuple[CommitFinding, ...]
    """GOOD, and then each commit that changed the scenario's guidance, oldest first."""
    confidence: float | None = None
    """That the culprit is among the suspects."""


class Bisected(_Findings, frozen=True, kw_only=True, tag="bisect"):
    good: str
    bad: str
    hunts: tuple[Hunt, ...]


Findings = Compared | Ablated | Bisected
