"""The opposite of any check."""

from msgspec import structs

from tdab_behave.checks.registry import Inner, check
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Outcome, Verdict

_OPPOSITES = {Outcome.MET: Outcome.UNMET, Outcome.UNMET: Outcome.MET}


@check("it is not true that {check}")
def is_not_true(evidence: Evidence, check: Inner) -> Verdict:
    """Met when the check is unmet, and unmet when it is met. Undecided stays undecided."""
    verdict = check(evidence)
    return structs.replace(verdict, outcome=_OPPOSITES.get(verdict.outcome, verdict.outcome))
