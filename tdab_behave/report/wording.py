"""How the report words amounts, agents and gates."""

import re
from datetime import datetime

from tdab_behave.records.findings import Outlay
from tdab_behave.records.results import AgentRecord, TrialRecord
from tdab_behave.scoring.ablation import Worth
from tdab_behave.scoring.bisection import Search
from tdab_behave.scoring.differences import Change
from tdab_behave.scoring.figures import Figures
from tdab_behave.scoring.gates import Gate
from tdab_behave.scoring.verdicts import Result
from tdab_behave.transcripts.events import Usage

REHEARSAL = (
    "A script stood in for a model. That proves the scenario, the hooks and the checks, "
    "and says nothing about how a model behaves."
)
HOOK_FAILED = "One of behave's hooks failed outside any trial. The output of the run has its traceback."
MARKS: dict[str, str] = {
    **dict.fromkeys(("passed", "met", Worth.EARNS, Search.NO_REGRESSION), "✓"),
    **dict.fromkeys(("failed", "unmet", Worth.HARMS, Search.FOUND), "✕"),
    **dict.fromkeys(("inconclusive", "undecided"), "?"),
    **dict.fromkeys((Change.SAME, Worth.NOTHING), "="),
    "error": "!",
    "skipped": "–",
    Worth.MIXED: "±",
    Change.BETTER: "▲",
    Change.WORSE: "▼",
}
"""A sign for each verdict, so that none is told by its colour alone."""
TONES: dict[str, str] = {
    **dict.fromkeys((Change.BETTER, Worth.EARNS, Search.NO_REGRESSION), "passed"),
    **dict.fromkeys((Change.WORSE, Worth.HARMS, Worth.MIXED, Search.FOUND), "failed"),
    **dict.fromkeys((Change.SAME, Worth.NOTHING), "none"),
    "inconclusive": "inconclusive",
}
"""The verdict whose colour each finding of an experiment takes."""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: list[str]) -> str:
    shown = names if len(names) <= 2 or len(", ".join(names)) <= 60 else names[:1]
    return ", ".join(shown) + (f" and {len(names) - 1:,} more" if shown != names else "")


def mishap(trial: TrialRecord) -> str:
    """What kind of thing a trial's own reason is."""
    if trial.crashed:
        return "The agent crashed"
    if trial.fault:
        return "A fault of the service or the set-up"
    return "The trial failed" if trial.verdict == "failed" else "The trial was not decided"


def bearing(trial: TrialRecord) -> str:
    """How an error bears on the pass rate."""
    if trial.abandoned or trial.verdict != "error":
        return ""
    return "left out of the pass rate" if trial.result is Result.FAULT else "counted as not passed"


def numbered(trials: list[TrialRecord]) -> str:
    return named(trials[0]).lower() + (f" and {len(trials) - 1:,} more" if trials[1:] else "")


def errors(figures: Figures) -> str:
    """To follow a count of passes."""
    counts = {"undecided": figures.doubts, "more lost to faults": figures.faults}
    return "".join(f", {count:,} {kind}" for kind, count in counts.items() if count)


def untried(count: int) -> str:
    """To follow the cause of a stop."""
    return f" {counted(count, 'scenario has', 'scenarios have')} no finished trial." if count else ""


def arm(name: str) -> str:
    return "the working tree" if name == "." else line(name)


def named(trial: TrialRecord) -> str:
    return f"{'Recording' if trial.recording else 'Trial'} {trial.number}"


def cost(usage: Usage | Outlay, known: float = 0.0) -> str:
    """`known` is the part that was reported, in case the whole was not."""
    if usage.cost is None:
        return f"at least {cost(Usage(cost=known))}" if known else "unknown"
    return f"${usage.cost:.4f}" if 0 < usage.cost < 0.01 else f"${usage.cost:,.2f}"


def tokens(usage: Usage) -> str:
    return f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if usage.input_tokens else ""


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def percent(share: float) -> str:
    """Rounded down, as `Figures` does, so that a near miss is not shown as 100%."""
    return f"{int(round(share * 100, 6))}%"


def moment(started: str, brief: bool = False) -> str:
    try:
        time = datetime.fromisoformat(started)
    except ValueError:
        return started
    return f"{time.day} {time:%b %H:%M}" if brief else f"{time.day} {time:%b %Y, %H:%M} UTC"


def program(agent: AgentRecord) -> str:
    name = agent.profile if agent.profile and agent.type in ("command", "terminal") else agent.type
    return "a person" if agent.type == "human" else f"{name} {agent.version or ''}".strip()


def model(agent: AgentRecord) -> str:
    return f"{agent.model or ''}{f', {agent.effort} effort' if agent.effort else ''}".lstrip(", ")


def performer(agent: AgentRecord) -> str:
    return " · ".join(dict.fromkeys(filter(None, (program(agent), model(agent)))))


def demand(gate: Gate) -> str:
    """What the scenario needs in order to pass."""
    if gate.reliable is not None:
        return f"a true pass rate above {gate.reliable * 100:g}%, shown within {counted(gate.trials, 'trial')}"
    if gate.passes_needed < gate.trials:
        return f"{gate.passes_needed:,} of {gate.trials:,} trials"
    return "its one trial" if gate.trials == 1 else f"all {gate.trials:,} trials"


def prose(description: str) -> str:
    """A description, whose lines were broken to fit an editor, in paragraphs. The items of a list keep their lines."""
    return re.sub(r"(?<=\S)[ \t]*\n(?![ \t]*(?:\n|[-*•|]|\d+[.)] ))[ \t]*", " ", description.strip())


def cut(text: str, most: int = 6000) -> str:
    """The two ends of a long text."""
    if len(text) <= most + 100:
        return text
    return f"{text[: most // 2]}\n[… {len(text) - most:,} characters are left out here …]\n{text[-(most // 2) :]}"


def line(text: str, most: int = 200) -> str:
    """The start of a text, on one line."""
    start = " ".join(text[: most * 4].split())
    return start if len(start) <= most and len(text) <= most * 4 else start[:most] + "…"
