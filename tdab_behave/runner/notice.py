"""What a run says before it spends anything."""

from collections.abc import Sequence
from statistics import fmean

from tdab_behave.errors import Refusal
from tdab_behave.reading.text import shown
from tdab_behave.records.folder import RunFolder
from tdab_behave.report.plain import plain
from tdab_behave.runner.caps import Purse
from tdab_behave.runner.plan import Plan
from tdab_behave.runner.series import Series
from tdab_behave.stage.production import Casting, Production

_RUNS_CONSULTED = 10
_MOST_NAMED = 5


def opening_notice(series: Sequence[Series], production: Production, purse: Purse) -> str:
    plans = [plan for each in series if not each.settled for plan in each.plans]
    castings = {(each.role, each.name, each.rehearses): each for plan in plans for each in plan.castings.values()}
    roles = "; ".join(map(_role, castings.values()))
    lines = []
    if paid := [
        (plan, each.most_trials(plan)) for each in series if not each.settled for plan in each.plans if plan.hosted
    ]:
        lines += [
            f"Live run on a hosted model. {roles}.",
            f"Up to {sum(trials for _, trials in paid)} paid trials. {_estimate(paid, production)}",
            f"The budget is ${purse.budget:g}, and at most {purse.max_trials} trials that report no cost are started.",
        ]
    elif castings and all(casting.free for casting in castings.values()):
        rehearsal = any(casting.rehearses for casting in castings.values())
        lines.append(f"{'Rehearsal' if rehearsal else 'Run'}, free: no role uses a hosted model. {roles}.")
    elif castings:
        lines.append(f"{roles}. What a program of your own spends is not known here.")
    lines += [
        f"{plan.scenario.location}: {plan.record.gate.shortfall}." for plan in plans if plan.record.gate.shortfall
    ]
    if skipped := sorted({shown(file) for plan in plans for file in plan.passed_over}):
        more = f", and {len(skipped) - _MOST_NAMED} more" if len(skipped) > _MOST_NAMED else ""
        lines.append(f"Skipped, as no transcript: {', '.join(skipped[:_MOST_NAMED])}{more}.")
    return plain("\n".join(lines))


def _role(casting: Casting) -> str:
    return f"{casting.role}: {casting.name} ({', '.join(filter(None, (casting.profile.type, casting.profile.model)))})"


def _estimate(plans: list[tuple[Plan, int]], production: Production) -> str:
    """From earlier trials on the same model: of the same scenario, where there are any."""
    costs: dict[tuple[str | None, str | None], list[float]] = {}
    for folder in RunFolder.all_in(production.project)[:_RUNS_CONSULTED]:
        try:
            scenarios = folder.read().scenarios
        except Refusal:
            continue
        for scenario in scenarios:
            paid = [trial.usage.cost for trial in scenario.trials if trial.usage.cost and not scenario.carried_from]
            for key in (scenario.id, None):
                costs.setdefault((scenario.fingerprint.agent.get("model"), key), []).extend(paid)
    total = 0.0
    for plan, trials in plans:
        model = plan.record.fingerprint.agent.get("model")
        if not (known := costs.get((model, plan.record.id)) or costs.get((model, None))):
            return "No earlier run tells what they will cost."
        total += fmean(known) * trials
    return f"Going by earlier runs, all of them would cost about ${total:.2f}."
