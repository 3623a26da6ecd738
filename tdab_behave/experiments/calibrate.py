"""Putting a judge to stored trials whose right answers are known."""

import copy
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from tdab_behave.errors import Refusal
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.experiments.agreement import Agreement
from tdab_behave.experiments.labels import Label
from tdab_behave.judge.judge import appoint
from tdab_behave.processes.notices import announce
from tdab_behave.records.folder import RunFolder
from tdab_behave.scoring.verdicts import Outcome, Verdict
from tdab_behave.stage.production import Production
from tdab_behave.transcripts.events import Usage, total
from tdab_behave.workspace.kata import Kata

MOST_UNPRICED_CALLS = 200
_PROGRESS_SECONDS = 10


@dataclass(frozen=True)
class Calibration:
    cases: list[tuple[Label, Verdict]]
    """Trials that show the judge the same, and have the same label, are one case."""
    usage: Usage
    stopped: str | None
    """Why some labels were not put to the judge."""

    @property
    def agreement(self) -> Agreement:
        return Agreement((label.outcome, verdict.outcome) for label, verdict in self.cases)

    @property
    def disagreements(self) -> list[tuple[Label, Verdict]]:
        """False passes first."""
        wrong = [(label, verdict) for label, verdict in self.cases if label.outcome is not verdict.outcome]
        return sorted(wrong, key=lambda case: list(Outcome).index(case[1].outcome))


def calibrate(production: Production, folder: RunFolder, labels: list[Label]) -> Calibration:
    """Ask the project's judge each labelled criterion, `jobs` at a time, within the run's caps."""
    settings, casting = production.settings, production.casting("judge")
    if casting.rehearses:
        raise Refusal(f'the judge "{casting.name}" is scripted, so there is nothing to measure. Name one with --judge.')
    if len({label.outcome for label in labels}) < 2:
        found = f"all {len(labels)} labels are {labels[0].outcome}" if labels else "the run gives no label"
        raise Refusal(f"{found}. A judge can only be measured on both met and unmet cases: add trials, or --labels.")
    production.ready(casting)
    judge = appoint(
        casting.profile,
        production.scratch,
        template=production.judge_template,
        redact=production.redactor.text,
        kata=Kata(),
        timeout=settings.timeout,
    )
    # Files are read from the run folder, and prompts are kept elsewhere, so the run stays as it was.
    stored = copy.copy(production.scratch)
    stored.store = folder.store

    def hear(label: Label) -> tuple[Label, Verdict]:
        evidence = Evidence(folder.dossier(label.trial), Kata(), stored)
        try:
            return label, judge(evidence, label.criterion, with_reply=label.with_reply)
        except FileNotFoundError as error:
            raise Refusal(f"the run folder is not whole: it lacks {error.filename}.") from None

    cases: dict[tuple[str, Outcome], tuple[Label, Verdict]] = {}
    paid: list[Usage] = []
    waiting, stopped, heard, told = iter(labels), None, 0, time.monotonic()
    with ThreadPoolExecutor(settings.jobs) as threads:
        while (batch := list(islice(waiting, settings.jobs))) and not (stopped := _cap(production, paid)):
            for label, verdict in threads.map(hear, batch):
                assert verdict.judgement
                cases.setdefault((verdict.judgement.prompt, label.outcome), (label, verdict))
                paid += [] if verdict.judgement.stored else [verdict.judgement.usage]
            heard += len(batch)
            if time.monotonic() - told > _PROGRESS_SECONDS:
                announce(f"{heard} of {len(labels)} judged")
                told = time.monotonic()
    return Calibration(list(cases.values()), total(paid), stopped)


def _cap(production: Production, paid: list[Usage]) -> str | None:
    settings = production.settings
    if sum(usage.cost or 0 for usage in paid) >= settings.budget:
        return f"the budget of ${settings.budget:g} is spent"
    most = settings.max_trials or MOST_UNPRICED_CALLS
    if production.casting("judge").hosted and sum(usage.cost is None for usage in paid) >= most:
        return f"the judge reports no cost, and has had the {most} calls that max_trials allows"
    return None
