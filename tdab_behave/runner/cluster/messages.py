"""What the venue, the courier and the deputies say to each other. Whatever is in bytes, the courier need not read."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Opening:
    """A deputy's first message. The paths are the coordinator's."""

    project: str
    working_folder: str
    confine: bool


@dataclass(frozen=True)
class Blobs:
    contents: dict[str, bytes]
    """By digest."""


@dataclass(frozen=True)
class Briefing:
    """For every worker, also one that joins later. All must give the same answer."""

    subject: str
    """What the answer is, for the message when workers differ."""
    errand: bytes
    digests: tuple[str, ...] = ()
    """The blobs that must be there first."""


@dataclass(frozen=True)
class Answer:
    value: str | None = None
    refusal: str | None = None


@dataclass(frozen=True)
class Ticket:
    """An order, on its way to one worker."""

    number: int
    order: bytes
    seed: int
    collected: int = 0
    """How many of that worker's objects have reached the run folder."""


@dataclass(frozen=True)
class Stop:
    ticket: int
    at_once: bool


@dataclass(frozen=True)
class Parcel:
    """A trial's ending and files, masked by the worker."""

    ticket: int
    ending: bytes
    parts: dict[str, bytes] = field(default_factory=dict)
    objects: dict[str, bytes | None] = field(default_factory=dict)
    """By digest. None for one that came from the coordinator and needed no masking."""
    collected: int = 0
    worker: str = ""


@dataclass(frozen=True)
class Undelivered:
    """A ticket for which no parcel will come."""

    ticket: int
    reason: str
    started: bool = True
    """Its trial may have spent something."""
    hopeless: bool = False


@dataclass(frozen=True)
class Dismissal:
    """The run is over."""
