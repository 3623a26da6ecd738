"""What is sent to a trial's process, and what comes back."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import TrialRecord
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.runner.trials.playback import Playback


@dataclass(eq=False)
class Order:
    """One attempt at one trial."""

    plan: Plan
    number: int
    recording: Path | None = None
    stored: tuple[RunFolder, TrialRecord] | None = None
    """A trial of an earlier run, whose evidence stands in for the agent."""
    retries: int = 0
    spared: int = 0
    """Retries after a rate limit that our own crowding may have caused, which do not count."""
    not_before: float = 0.0
    """By the monotonic clock."""
    allowance: float | None = None
    """The dollars that are left for it, where that is less than the agent's own limit."""


class Ending(Struct):
    trial: TrialRecord
    playback: Playback | None = None
    transient: bool = False
    rate_limited: bool = False
    blamed: str | None = None
    """The role whose program or service broke."""
    skipped: bool = False
    """A team's hook or step skipped the scenario."""
    out_of_funds: bool = False
    """The agent was stopped at the order's `allowance`, which is no failure of its own."""
    lost: bool = False
    """Its worker has gone, which says nothing about the trial."""
