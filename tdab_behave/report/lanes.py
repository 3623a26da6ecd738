"""The relay as lanes: one for each process that held the baton."""

from typing import NamedTuple

from tdab_behave.evidence.dossier import Performance


class Leg(NamedTuple):
    number: int
    step: Performance
    left: float
    """As shares of the whole relay."""
    width: float


class Lane(NamedTuple):
    role: str
    pid: int
    launched: float
    legs: list[Leg]


class Relay(NamedTuple):
    lanes: list[Lane]
    seconds: float


def relay_of(steps: list[Performance]) -> Relay:
    seconds = max((step.ended for step in steps), default=0.0)
    scale = 1 / seconds if seconds > 0 else 0.0
    lanes: dict[tuple[str, int], Lane] = {}
    for number, step in enumerate(steps, 1):
        lane = lanes.setdefault((step.role, step.pid), Lane(step.role, step.pid, step.launched * scale, []))
        lane.legs.append(Leg(number, step, step.started * scale, (step.ended - step.started) * scale))
    return Relay(list(lanes.values()), seconds)
