"""A scenario's run as behave saw it in a trial's process, and its replay to the formatters."""

from collections.abc import Sequence
from typing import Any

from behave.capture import Captured
from behave.model import Scenario
from behave.model_type import Status
from msgspec import Struct

from tdab_behave.records.results import ScenarioRecord, TrialRecord
from tdab_behave.report.plain import plain
from tdab_behave.report.terminal import misses
from tdab_behave.runner.gherkin.defusing import defuse_data
from tdab_behave.scoring.verdicts import ScenarioVerdict


class Played(Struct):
    """A step, or the scenario itself."""

    status: str
    seconds: float = 0.0
    message: str | None = None
    error: tuple[str, str] | None = None
    """The name and text of its exception."""
    captured: list[tuple[str, str, str, str | None, bool]] = []

    @classmethod
    def of(cls, statement: Any) -> "Played":
        error = statement.exception and (type(statement.exception).__name__, str(statement.exception))
        captured = [
            (each.stdout, each.stderr, each.log, each.name, each.failed) for each in statement.captured.captures
        ]
        return cls(statement.status.name, statement.duration, statement.error_message, error, captured)

    def lay_on(self, statement: Any) -> None:
        statement.error_message = self.message and plain(self.message)
        if self.error:
            kind = AssertionError if self.error[0] == "AssertionError" else type(self.error[0], (Exception,), {})
            statement.exception = kind(plain(self.error[1]))
        for *texts, name, failed in self.captured:
            statement.captured.add_captured(Captured(*(plain(str(text)) for text in texts), name=name, failed=failed))


class Attachment(Struct):
    """What a team's code gave to `context.attach`."""

    step: int
    mime_type: str
    hex: str
    """Not base64, which would spell the shape of a key now and then, and be masked."""


class Playback(Struct):
    scenario: Played
    steps: list[Played]
    attachments: list[Attachment] = []

    @classmethod
    def of(cls, scenario: Scenario, attachments: list[Attachment]) -> "Playback":
        return cls(Played.of(scenario), [Played.of(step) for step in scenario.all_steps], attachments)

    @classmethod
    def without_run(cls, steps: int, trials: Sequence[TrialRecord]) -> "Playback":
        """For trials that ran earlier, or for none."""
        return cls(Played("passed"), [Played("passed" if trials else "skipped") for _ in range(steps)])


def replay(runner: Any, scenario: Scenario, record: ScenarioRecord, playback: Playback) -> bool:
    """Show the formatters one trial that stands for the verdict. Answers as `Scenario.run` does: whether it failed."""
    steps = list(scenario.all_steps)
    failed = record.verdict not in (ScenarioVerdict.PASSED, ScenarioVerdict.SKIPPED)
    status = _aligned(playback, record) if failed else Status[record.verdict.value]
    playback.scenario.lay_on(scenario)
    scenario.hook_failed = status is Status.hook_error
    for step, played in zip(steps, playback.steps, strict=True):
        defuse_data(step)
        played.lay_on(step)
        step.status, step.duration = Status[played.status], played.seconds
    scenario.set_status(status)
    shown = max(
        (count for count, step in enumerate(steps, 1) if step.status not in (Status.skipped, Status.untested)),
        default=0,
    )
    for formatter in runner.formatters if status is not Status.skipped or runner.config.show_skipped else ():
        formatter.scenario(scenario)
        for step in steps:
            formatter.step(step)
        for position, step in enumerate(steps[:shown]):
            formatter.match(step.planned)
            for each in playback.attachments if hasattr(formatter, "embedding") else ():
                if min(each.step, shown - 1) == position:
                    formatter.embedding(each.mime_type, bytes.fromhex(each.hex))
            formatter.result(step)
    if failed:
        runner.context._set_root_attribute("failed", True)
    return failed


def _aligned(playback: Playback, record: ScenarioRecord) -> Status:
    """Have a step say why the scenario did not pass, over all of its trials."""
    status = Status[playback.scenario.status]
    if status.is_hook_error():
        return status
    if record.verdict is ScenarioVerdict.FAILED:
        status = Status.failed
    elif not status.has_failed():
        status = Status.error
    broken = [step for step in playback.steps if Status[step.status].has_failed()]
    step = next((step for step in broken if step.status == status.name), broken[0] if broken else None)
    if step is None:
        missed = [each.step for trial in record.trials for each in trial.criteria if each.verdict != "met"]
        step = playback.steps[min(missed, default=-1)]
        step.status, step.error = (
            status.name,
            ("AssertionError" if status is Status.failed else "Undecided", record.reason),
        )
    if record.gate.trials > 1 or not broken:
        step.message = "\n".join((record.reason, *misses(record)))
    return status
