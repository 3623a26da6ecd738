"""The summary that closes a run: what failed, how often, and on what evidence."""

from collections import Counter
from collections.abc import Iterator

from tdab_behave.records.results import RunRecord, ScenarioRecord
from tdab_behave.report import wording
from tdab_behave.report.plain import plain
from tdab_behave.report.standing import CriterionStanding, Spent, standing, untried
from tdab_behave.scoring.verdicts import Outcome, ScenarioVerdict

_MARKS = {
    ScenarioVerdict.PASSED: ("✓", 32),
    ScenarioVerdict.FAILED: ("✗", 31),
    ScenarioVerdict.ERROR: ("!", 33),
    ScenarioVerdict.INCONCLUSIVE: ("?", 33),
    ScenarioVerdict.SKIPPED: ("-", 2),
}
_EXAMPLES = 3
_LONGEST_EVIDENCE = 600


def summary(run: RunRecord, report: str | None, colour: bool) -> str:
    lines = [""]
    told: dict[str, str] = {}
    tried = (scenario for scenario in run.scenarios if not untried(scenario, run))
    for scenario in sorted(tried, key=lambda each: each.verdict is not ScenarioVerdict.PASSED):
        details = list(_details(scenario, told))
        if details or scenario.verdict is not ScenarioVerdict.PASSED:
            mark, code = _MARKS[scenario.verdict]
            label = f"{scenario.verdict}{', rehearsal' * scenario.rehearsal}; {scenario.file}:{scenario.line}"
            title = plain(f"{mark} {scenario.name}{f' [{scenario.arm}]' if scenario.arm else ''}")
            lines.append(f"\x1b[1;{code}m{title}\x1b[0m  ({plain(label)})" if colour else f"{title}  ({plain(label)})")
            lines += [plain(f"    {line}") for detail in details for line in detail.splitlines()]
    lines += [""] if len(lines) > 1 else []
    lines += map(plain, _totals(run, report))
    return "\n".join(lines)


def misses(scenario: ScenarioRecord, told: dict[str, str] | None = None) -> Iterator[str]:
    """Each criterion that was not always met, and each other cause of failure.

    `told` has the scenario under which each cause was given, so that a long one is given once.
    """
    found, told = standing(scenario), {} if told is None else told
    for criterion in found.criteria:
        if criterion.misses:
            yield from _missed(criterion)
    for trials in found.mishaps[:_EXAMPLES]:
        reason = trials[0].reason
        cause = f'the same cause as in "{told[reason]}", above' if reason in told else reason.replace("\n", "\n    ")
        told.setdefault(reason, wording.line(scenario.name, 60))
        bearing = wording.bearing(trials[0]) if len(scenario.trials) > 1 else ""
        yield f"! {wording.numbered(trials)}{bearing and f' ({bearing})'}: {cause}"
    if others := sum(map(len, found.mishaps[_EXAMPLES:])):
        yield f"! {wording.counted(others, 'more trial')}, for other causes"


def _details(scenario: ScenarioRecord, told: dict[str, str]) -> Iterator[str]:
    if scenario.carried_from:
        yield f"Carried over from the run {scenario.carried_from}: nothing that it depends on has changed."
    if len(scenario.trials) > 1:
        yield scenario.reason
        yield standing(scenario).figures.meaning
    elif scenario.gate.trials > 1 or not scenario.trials:
        yield scenario.reason
    yield from _coaching(scenario)
    yield from misses(scenario, told)
    if scenario.drift is not None:
        yield "It passed before. " + (
            "What differs since:" if scenario.drift else "Nothing that it depends on differs."
        )
        yield from (f"    {line}" for line in scenario.drift)


def _coaching(scenario: ScenarioRecord) -> Iterator[str]:
    """A person is told their score and what they did well, and not only what they missed."""
    for trial in scenario.trials if scenario.agent and scenario.agent.type == "human" else ():
        if any(criterion.weight != "required" for criterion in trial.criteria):
            yield f"Your score: {trial.score:.0%}"
        yield from (f"✓ {criterion.text}" for criterion in trial.criteria if criterion.verdict is Outcome.MET)


def _missed(criterion: CriterionStanding) -> Iterator[str]:
    weight = "required" if criterion.weight == "required" else f"weight {criterion.weight:g}"
    mark = "✗" if criterion.figures.failures else "?"
    yield f"{mark} {criterion.text}      ({weight}; {criterion.how_often})"
    examples = {found.evidence: trial for trial, found in reversed(criterion.misses)}
    for evidence, trial in sorted(examples.items(), key=lambda each: each[1].number)[:_EXAMPLES]:
        text = "\n".join(evidence)
        text = text[:_LONGEST_EVIDENCE] + "…" * (len(text) > _LONGEST_EVIDENCE)
        yield f"    {trial.recording or f'trial {trial.number}'}: " + text.replace("\n", "\n        ")


def spending(run: RunRecord) -> str:
    """Such as "12 trials in 3.1 s, 2 abandoned, $0.40"."""
    spent = Spent.by(run)
    facts = [f"{wording.counted(spent.trials, 'trial')} in {wording.duration(run.seconds)}"]
    facts += [f"{spent.abandoned:,} abandoned"] if spent.abandoned else []
    facts += [f"{tokens:,} tokens"] if (tokens := spent.usage.input_tokens + spent.usage.output_tokens) else []
    if spent.usage.cost != 0:
        facts.append(spent.cost if spent.known_cost else "cost unknown")
    return ", ".join(facts)


def _totals(run: RunRecord, report: str | None) -> Iterator[str]:
    verdicts = Counter(scenario.verdict for scenario in run.scenarios)
    tally = ", ".join(f"{verdicts[each]} {each}" for each in ScenarioVerdict if verdicts[each]) or "none"
    yield f"Scenarios: {tally}. {spending(run)}."
    if run.shard:
        share = f"{len(run.scenarios)} of {len(run.suite)} scenarios"
        yield f"This is shard {run.shard}, with {share}. For the suite's verdict, join them all: tdab merge RUN…"
    elif verdicts.keys() == {ScenarioVerdict.SKIPPED}:
        yield "No scenario ran, so nothing was tested."
    if rehearsed := sum(scenario.rehearsal for scenario in run.scenarios):
        which = (
            "This was a rehearsal"
            if rehearsed == len(run.scenarios) - verdicts[ScenarioVerdict.SKIPPED]
            else wording.counted(rehearsed, "scenario was a rehearsal", "scenarios were rehearsals")
        )
        yield f"{which}: a script made the choices. That tests scenarios, hooks and checks, not how a model behaves."
        if not any(scenario.agent and not scenario.agent.rehearsal for scenario in run.scenarios):
            yield "To go live, name a profile of tdab.yaml that has a real model: behave features/ -D agent=PROFILE"
    if run.stopped:
        folder = report.removesuffix("/report/index.html") if report else run.id
        left = wording.untried(sum(untried(scenario, run) for scenario in run.scenarios))
        yield f"Stopped early: {run.stopped}.{left}" + (
            f" To finish it: tdab resume {folder}" if run.kind == "run" else ""
        )
    if report:
        yield f"Report: {report}"
