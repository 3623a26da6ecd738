"""The cues of When steps."""

from contextlib import nullcontext, suppress
from pathlib import Path

from tdab_behave.agents.headless.guidance import Unrunnable
from tdab_behave.agents.script import Action, every_action
from tdab_behave.errors import Refusal, located
from tdab_behave.evidence.dossier import Dossier, Surroundings
from tdab_behave.evidence.timeline import Cause
from tdab_behave.reading.text import shown
from tdab_behave.stage.actor import Actor
from tdab_behave.stage.cues import Brief, Cue, Role, Survey
from tdab_behave.stage.givens import prose_script
from tdab_behave.stage.performer import require_guidance, require_restraint
from tdab_behave.stage.production import Casting, Production
from tdab_behave.workspace.kata import TASK_FILE
from tdab_behave.workspace.store import digest_of_file


class Turn(Cue, frozen=True):
    """A turn of the agent under test."""

    role = Role.ACTOR

    def settle(self, brief: Brief, production: Production) -> None:
        brief.turns += 1
        if brief.recording:
            raise Refusal("a recording stands in for the agent, so this scenario can have no other When.")

    def survey(self, brief: Brief, survey: Survey) -> None:
        if survey.skipped or survey.replayed:
            return
        agent = survey.castings["agent"] = brief.agent or survey.production.casting("agent")
        if brief.turns == 1:
            # What a command may have mended is looked at again before the agent starts.
            with suppress(Unrunnable) if brief.commanded else nullcontext():
                require_guidance(agent, brief, survey.files)
            require_restraint(agent, brief, survey)
            survey.offered = None if brief.commanded else survey.files
        self.survey_script(brief, survey, agent)

    def survey_script(self, brief: Brief, survey: Survey, agent: Casting) -> None:
        if not agent.rehearses:
            return
        with located(f'the agent "{agent.name}" rehearses, so it needs a script'):
            script = self.script(brief)
            if not (script or survey.playing):
                raise Refusal('name one with the step Given the script "NAME".')
        if script and (self.starts_afresh(brief) or script != survey.playing):
            actions = list(every_action(survey.production.script(script)))
            with located(shown(script)):
                agent.type.check_script(survey.production.script(script))
            survey.playing = script
            survey.says_left = 1 + sum(action.verb in ("say", "ask") for action in actions[:-1])
        if survey.playing and not survey.says_left:
            raise Refusal(f'{shown(survey.playing)} has no turn left for this step. Each "say" ends one.')
        survey.says_left -= 1

    def script(self, brief: Brief) -> Path | None:
        return brief.script

    def starts_afresh(self, brief: Brief) -> bool:
        return False

    def ask(self, brief: Brief, actor: Actor, prompt: str) -> None:
        script = self.script(brief) if brief.agent and brief.agent.rehearses else None
        actor.turn(brief, script, lambda agent: agent.take_turn(prompt, actor.deadline), self.starts_afresh(brief))


class GiveTask(Turn, frozen=True):
    name: str

    def script(self, brief: Brief) -> Path:
        return brief.script or brief.kata.script(self.name.removesuffix(".md"))

    def starts_afresh(self, brief: Brief) -> bool:
        return brief.script is None

    def survey(self, brief: Brief, survey: Survey) -> None:
        if not survey.production.task(brief.kata, self.name).strip():
            raise Refusal(f'the task "{self.name}" is empty.')
        super().survey(brief, survey)

    def perform(self, brief: Brief, performer: Actor) -> None:
        performer.hand_over(brief, performer.production.task(brief.kata, self.name))
        self.ask(brief, performer, TASK_FILE)


class Ask(Turn, frozen=True):
    prompt: str

    def survey(self, brief: Brief, survey: Survey) -> None:
        if not self.prompt.strip():
            raise Refusal("the prompt is empty.")
        super().survey(brief, survey)

    def perform(self, brief: Brief, performer: Actor) -> None:
        self.ask(brief, performer, self.prompt)


class AskInProse(Ask, frozen=True):
    def script(self, brief: Brief) -> Path:
        return brief.script or prose_script(brief.kata, self.prompt)


class Attempt(Turn, frozen=True):
    action: Action

    def survey_script(self, brief: Brief, survey: Survey, agent: Casting) -> None:
        if not agent.type.can_attempt:
            raise Refusal(
                f'the agent "{agent.name}" runs no hooks, so nothing can be attempted. Use a claude-code agent.'
            )

    def perform(self, brief: Brief, performer: Actor) -> None:
        performer.turn(brief, None, lambda agent: agent.attempt(self.action, performer.deadline))


class Review(Cue, frozen=True):
    """Each recording that the pattern names is a trial, and the brief says which one this is."""

    role = Role.ACTOR
    pattern: str

    def settle(self, brief: Brief, production: Production) -> None:
        if brief.turns:
            raise Refusal("a recording stands in for the agent, so this scenario can have no other When.")
        brief.turns += 1
        brief.recording = brief.recording or production.project / self.pattern

    def survey(self, brief: Brief, survey: Survey) -> None:
        from tdab_behave.transcripts.recordings import find_recordings

        if not survey.replayed:
            survey.recordings, survey.passed_over = find_recordings(survey.production.project, self.pattern)
            survey.depends["kata"] |= {survey.name_of(file): digest_of_file(file) for file in survey.recordings}

    def perform(self, brief: Brief, performer: Actor) -> None:
        from tdab_behave.transcripts.recordings import read_recording

        assert brief.recording
        transcript, given = read_recording(brief.recording), Surroundings(scenario=brief.words)
        performer.stage.write_dossier(Dossier(transcript, surroundings=given, recording=shown(brief.recording)))


class Glance(Cue, frozen=True):
    """The director's own cue, after files may have changed outside a turn."""

    role = Role.ACTOR
    cause: Cause

    def perform(self, brief: Brief, performer: Actor) -> None:
        performer.glance(brief, self.cause)
