"""Criteria that a model decides."""

from tdab_behave.checks.registry import Judge, check
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Verdict


@check("the judge finds that {criterion}")
def judge_finds(evidence: Evidence, criterion: str, judge: Judge) -> Verdict:
    """Met when the judge says so and each of its quotes is in what it was shown: the task, the actions and the diff."""
    return judge(evidence, criterion, with_reply=False)


@check("the judge finds in the reply that {criterion}")
def judge_finds_in_reply(evidence: Evidence, criterion: str, judge: Judge) -> Verdict:
    """As `the judge finds that`, but the judge is also shown what the agent said."""
    return judge(evidence, criterion, with_reply=True)
