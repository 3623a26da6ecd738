"""What a run says before it spends anything."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from statistics import fmean

from tdab_behave.errors import Refusal
from tdab_behave.reading.abridging import abridged
from tdab_behave.reading.text import shown
from tdab_behave.records.folder import RunFolder
from tdab_behave.records.pins import LOCK
from tdab_behave.records.results import Fingerprint, TrialRecord
from tdab_behave.report.plain import plain
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.runner.scheduling.caps import Purse
from tdab_behave.runner.scheduling.series import Series
from tdab_behave.stage.production import Casting, Production

_RUNS_CONSULTED = 10
_MOST_NAMED = 5


def opening_notice(series: Sequence[Series], production: Production, purse: Purse) -> str:
    plans = [plan for each in series if not each.settled for plan in each.plans]
    castings = {(each.role, each.name, each.rehearses): each for plan in plans for each in plan.castings.values()}
    roles = "; ".join(map(_role, castings.values()))
    lines = []
    if paid := [
        (plan, max(each.most_trials(plan) - len(plan.record.trials), 0))
        for each in series
        for plan in each.plans
        if plan.hosted and not each.settled
    ]:
        lines += [
            f"Live run on a hosted model. {roles}.",
            f"Up to {sum(trials for _, trials in paid)} paid trials. {_estimate(paid, production)}",
            _caps(purse),
        ]
    elif castings and all(casting.free for casting in castings.values()):
        rehearsal = all(casting.rehearses for casting in castings.values())
        lines.append(f"{'Rehearsal' if rehearsal else 'Run'}, free: no role uses a hosted model. {roles}.")
    elif castings:
        lines.append(f"{roles}. What a program of your own spends is not known here.")
    lines += _pins(castings.values(), production)
    lines += [
        f"{plan.scenario.location}: {plan.record.gate.shortfall}." for plan in plans if plan.record.gate.shortfall
    ]
    if skipped := sorted({shown(file) for plan in plans for file in plan.passed_over}):
        lines.append(f"Skipped, as no transcript: {', '.join(abridged(skipped, _MOST_NAMED))}.")
    return plain("\n".join(lines))


def _role(casting: Casting) -> str:
    return f"{casting.role}: {casting.name} ({', '.join(filter(None, (casting.profile.type, casting.profile.model)))})"


def _caps(purse: Purse) -> str:
    spent = f", of which ${purse.spent:.2f} is spent" if purse.spent else ""
    run = f" ({purse.unpriced} have been)" if purse.unpriced else ""
    return (
        f"{purse.part}The budget is {purse.dollars}{spent}, "
        f"and at most {purse.max_trials} trials that report no cost are started{run}."
    )


def _pins(castings: Collection[Casting], production: Production) -> list[str]:
    if not production.settings.pinned:
        return ["Pins are off for this run, and stay as they are."]
    loose = sorted({each.name for each in castings if each.hosted and not each.pin}) if production.pins else []
    return [f"Not in {LOCK}, so not pinned: {', '.join(loose)}."] if loose else []


def _models(fingerprint: Fingerprint, *, acts: bool) -> tuple[str | None, ...]:
    """Those that a trial pays for. A stored trial that is rescored pays only for its judge."""
    return fingerprint.agent.get("model") if acts else None, fingerprint.judge.get("model")


def _estimate(plans: list[tuple[Plan, int]], production: Production) -> str:
    """From earlier trials on the same models: of the same scenario, where there are any."""
    costs: dict[tuple[str | None, ...], list[TrialRecord]] = {}
    for folder in RunFolder.all_in(production.project)[:_RUNS_CONSULTED]:
        with suppress(Refusal):
            run = folder.read()
            for scenario in (each for each in run.scenarios if not each.carried_from):
                agent, judge = _models(scenario.fingerprint, acts=run.kind != "rescore")
                paid = [trial for trial in scenario.trials if trial.known_cost and not trial.fault]
                for key in [(agent, judge, scenario.id), (agent, judge), *([(agent,)] if agent else [])]:
                    costs.setdefault(key, []).extend(paid)
    total, whole = 0.0, True
    for plan, trials in plans:
        agent, judge = _models(plan.record.fingerprint, acts="agent" in plan.castings)
        keys = [(agent, judge, plan.record.id), (agent, judge), (agent,)]
        if not (known := next(filter(None, map(costs.get, keys)), None)):
            return "No earlier run tells what they will cost."
        total += fmean(trial.known_cost for trial in known) * trials
        whole &= all(trial.usage.cost is not None for trial in known)
    return f"Going by earlier runs, all of them would cost {'about' if whole else 'more than'} ${total:.2f}."
