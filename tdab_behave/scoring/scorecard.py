"""Scorecard arithmetic, in exact fractions."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Final, Literal

from tdab_behave.scoring.verdicts import Outcome

REQUIRED: Final = "required"
Weight = float | Literal["required"]
Row = tuple[Weight, Outcome]


def _share(rows: Iterable[Row], counted: tuple[Outcome, ...]) -> Fraction:
    scored = [(Fraction(str(weight)), outcome) for weight, outcome in rows if weight != REQUIRED]
    whole = sum(weight for weight, _ in scored)
    return Fraction(sum(weight for weight, outcome in scored if outcome in counted)) / whole if whole else Fraction(1)


def score(rows: Iterable[Row]) -> float:
    """Met weight over all weight, of the scored rows only; 1 where there are none."""
    return float(_share(rows, (Outcome.MET,)))


def settle(rows: list[Row], threshold: float) -> Outcome:
    """Unmet if nothing that is undecided could save the scorecard; undecided if it hangs on such a row."""
    required = {outcome for weight, outcome in rows if weight == REQUIRED}
    bar = Fraction(str(round(threshold, 12)))
    if Outcome.UNMET in required or _share(rows, (Outcome.MET, Outcome.UNDECIDED)) < bar:
        return Outcome.UNMET
    if Outcome.UNDECIDED in required or _share(rows, (Outcome.MET,)) < bar:
        return Outcome.UNDECIDED
    return Outcome.MET
