"""One trial as behave runs it: which steps go on after a failure, and what each means for the verdict."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from behave.model import Scenario, Step
from behave.model_type import Status
from msgspec import structs

from tdab_behave.errors import Fault, Overrun, Unknown
from tdab_behave.evidence.timeline import Cause
from tdab_behave.records.results import CriterionRecord, TrialRecord
from tdab_behave.runner.gherkin.step_finder import FINALLY
from tdab_behave.runner.planning.plan import cue_of, judged_in
from tdab_behave.runner.trials.orders import Ending
from tdab_behave.runner.trials.playback import Attachment, Playback
from tdab_behave.scoring.scorecard import REQUIRED, score
from tdab_behave.scoring.verdicts import Outcome, TrialVerdict, Verdict
from tdab_behave.stage.cues import Cue, Reply, Role
from tdab_behave.stage.director import Director

STOCK_RUN = Scenario.run
"""behave's own, which the runner replaces while a run lasts."""
_BLAMED = {Role.ACTOR: "agent", Role.CRITIC: "judge"}


class Undecided(Exception):
    """A built-in Then whose outcome hangs on a criterion that could not be decided."""


class Trial:
    """Without a director, it is the one run of a scenario that has nothing to do with agents."""

    def __init__(self, runner: Any, scenario: Scenario, director: Director | None) -> None:
        self.director = director
        self.interrupted = False
        self.interruptible = False
        """A step is running that an interruption may cut short."""
        self._runner, self._scenario = runner, scenario
        self._steps: list[Step] = list(scenario.all_steps)
        self._position = 0
        self._tidying = False
        self._criteria: list[CriterionRecord] = []
        self._outcomes: list[Outcome] = []
        self._attachments: list[Attachment] = []
        self._overrun: Overrun | None = None
        self._broke: Fault | None = None
        self._blamed: str | None = None
        self._apart = False
        """What broke stays out of the pass rate: the agent cannot have caused it."""

    def run(self) -> None:
        for position, step in enumerate(self._steps):
            step.run = partial(self._run_step, position, step.run)
        self._scenario.continue_after_failed_step = True
        self._runner.trial = self
        try:
            STOCK_RUN(self._scenario, self._runner)
        finally:
            self._runner.trial = None
            for step in self._steps:
                del step.run
        for problem in self.director.problems if self.director else ():
            self.note(problem)
        if self._scenario.status.is_hook_error():
            self.note(Fault(self._scenario.error_message or "a cleanup of the context failed"))

    def perform(self, cue: Cue, step: Step) -> None:
        """Hand a built-in step to the director, and tell behave how it went."""
        if self.director is None:
            raise Fault("a built-in step was reached that the plan could not see. Tag the scenario @trials=1.")
        following = map(cue_of, self._steps[self._position + 1 :])
        self.director.brief.upcoming = _judged_next(following)
        reply = self.director.perform(cue, step.keyword, step.name, tidying=self._tidying)
        self._criteria += [structs.replace(each, step=self._position) for each in reply.criteria]
        if reply.problem:
            self.note(reply.problem, _BLAMED.get(cue.role))
            raise AssertionError(reply.problem) if isinstance(reply.problem, Overrun) else reply.problem
        if cue.role is Role.CRITIC:
            self._outcomes.append(reply.outcome)
            if reply.outcome is not Outcome.MET:
                raise (AssertionError if reply.outcome is Outcome.UNMET else Undecided)(_explained(reply))

    def attach(self, mime_type: str, content: bytes) -> None:
        self._attachments.append(Attachment(self._position, mime_type, content.hex()))

    def note(self, problem: Fault | Overrun, blamed: str | None = None) -> None:
        if isinstance(problem, Overrun):
            self._overrun = self._overrun or problem
        elif self._broke is None:
            acted = bool(self.director and self.director.brief.turns)
            self._broke, self._blamed, self._apart = problem, blamed, bool(blamed or problem.transient or not acted)

    def ending(self, number: int) -> Ending:
        broke, (verdict, reason) = self._broke, self._verdict()
        trial = TrialRecord(number=number, verdict=verdict, reason=reason, criteria=self._criteria)
        trial.score = score((each.weight, each.verdict) for each in self._criteria)
        trial.fault = self.interrupted or (verdict is TrialVerdict.ERROR and self._apart)
        trial.abandoned = "interrupted" if self.interrupted else None
        transient, rate_limited = (broke.transient, broke.rate_limited) if broke else (False, False)
        skipped = self._scenario.status is Status.skipped and not self.interrupted
        playback = Playback.of(self._scenario, self._attachments)
        return Ending(trial, playback, transient, rate_limited, self._blamed, skipped)

    def _verdict(self) -> tuple[TrialVerdict, str]:
        """With the reason, where no criterion gives it."""
        if self.interrupted:
            return TrialVerdict.ERROR, "interrupted"
        if self._broke:
            as_in_behave = self.director is None and self._scenario.status is Status.failed
            return TrialVerdict.FAILED if as_in_behave else TrialVerdict.ERROR, str(self._broke)
        if self._overrun or Outcome.UNMET in self._outcomes:
            return TrialVerdict.FAILED, str(self._overrun or "")
        if Outcome.UNDECIDED in self._outcomes:
            return TrialVerdict.ERROR, ""
        if self._scenario.status is Status.skipped:
            return TrialVerdict.ERROR, "it was skipped"
        if self.director and self.director.brief.turns and not self._outcomes:
            return TrialVerdict.ERROR, "no criterion was decided"
        return TrialVerdict.PASSED, ""

    def _run_step(self, position: int, stock_run: Callable[[Any], bool], runner: Any) -> bool:
        step = self._steps[position]
        self._position, tidies = position, step.step_type == FINALLY
        self._tidying |= tidies
        stopped = self.interrupted or self._broke or (self._overrun and step.step_type != "then")
        if stopped and not tidies:
            return self._skip(step)
        heard = (len(self._outcomes), self._broke, self._overrun)
        own = cue_of(step) is None
        started = self._before_own(step) if own else 0.0
        if own and step.step_type == "then":
            step.planned.func = partial(_heeded, step.planned.func)
        self.interruptible = not tidies
        try:
            carry_on = stock_run(runner)
        except KeyboardInterrupt:
            carry_on, step.status, self.interrupted = False, Status.error, True
        except SystemExit as leaving:
            # behave lets it through. It would end the director, and the agent's work would be paid for again.
            carry_on, step.status, step.exception = False, Status.error, leaving
        finally:
            self.interruptible = False
        self.interrupted |= isinstance(step.exception, KeyboardInterrupt)
        if not own and step.exception:
            # Our own traceback says nothing about the agent.
            step.captured.reset()
            step.error_message = str(step.exception)
        if own and self.director:
            changes = {"given": Cause.SETUP, "when": Cause.END}.get(step.step_type)
            self.director.note_own_step(step.keyword, step.name, started, changes)
        told = heard[1:] != (self._broke, self._overrun) or any(
            each is not Outcome.MET for each in self._outcomes[heard[0] :]
        )
        if step.status is Status.hook_error or (not told and not self.interrupted):
            self._conclude(step, own)
        return carry_on

    def _skip(self, step: Step) -> bool:
        step.status = Status.skipped
        # Formatters pair results with steps by counting, so they must hear of one that a Finally comes after.
        if any(later.step_type == FINALLY for later in self._steps[self._position :]):
            for formatter in self._runner.formatters:
                formatter.match(step.planned)
                formatter.result(step)
        return True

    def _before_own(self, step: Step) -> float:
        if self.director is None:
            return 0.0
        try:
            self.director.workspace()  # The step may have kept the path from an earlier one.
            if step.step_type in ("when", FINALLY):
                self.director.catch_up(tidying=self._tidying)
        except Fault as fault:
            self.note(fault)
        return self.director.log.now

    def _conclude(self, step: Step, own: bool) -> None:
        """What a step means that has not said so itself: a team's own, or one whose hook failed."""
        error = step.exception
        said = str(error) if isinstance(error, AssertionError | Unknown | Fault) else f"{type(error).__name__}: {error}"
        if step.status is Status.hook_error:
            self.note(Fault(f'a hook failed around "{step.name}": {said}'))
        elif isinstance(error, Fault):
            self.note(error)
        elif own and step.step_type == "then" and step.status is not Status.skipped:
            outcome = {Status.passed: Outcome.MET, Status.failed: Outcome.UNMET}.get(step.status, Outcome.UNDECIDED)
            quiet = "the step's code passed" if outcome is Outcome.MET else "the step's code is pending"
            evidence = (said or "an assertion failed") if error else quiet
            self._outcomes.append(outcome)
            self._criteria.append(
                CriterionRecord(
                    text=step.name,
                    weight=REQUIRED,
                    decided_by="code",
                    verdict=outcome,
                    evidence=(evidence,),
                    step=self._position,
                )
            )
        elif step.status.has_failed():
            self.note(Fault(f'the step "{step.name}" failed: {said}'))


def _heeded(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> None:
    """behave drops what a step returns, so one that is written as a check would pass with `return unmet(...)`."""
    if isinstance(answer := function(*arguments, **named), Verdict) and answer.outcome is not Outcome.MET:
        raise (AssertionError if answer.outcome is Outcome.UNMET else Unknown)("\n".join(answer.evidence))


def _judged_next(following: Iterable[Cue | None]) -> tuple[str, ...]:
    """The judged criteria of the Then steps that come next, which see the same evidence."""
    found: list[str] = []
    for cue in following:
        if cue is None or cue.role is not Role.CRITIC:
            break
        found += judged_in(cue)
    return tuple(found)


def _explained(reply: Reply) -> str:
    missed = [each for each in reply.criteria if each.verdict is not Outcome.MET]
    if len(reply.criteria) == 1:
        return f"{missed[0].verdict}: " + "\n".join(missed[0].evidence or [missed[0].text])
    reached = score((each.weight, each.verdict) for each in reply.criteria)
    lines = [f"the score is {reached:.0%}, against a threshold of {reply.threshold or 0:.0%}"]
    for each in missed:
        lines += [f"{each.verdict} ({each.weight}): {each.text}", *(f"    {line}" for line in each.evidence)]
    return "\n".join(lines)
