"""The cues of Given and Finally steps."""

import re
from pathlib import Path
from posixpath import normpath

from tdab_behave.agents.script import Script
from tdab_behave.errors import Overrun, Refusal, located
from tdab_behave.records.drift import START
from tdab_behave.stage.cues import Brief, Cue, Reply, Survey
from tdab_behave.stage.performer import require_restraint
from tdab_behave.stage.production import Production
from tdab_behave.stage.stagehand import Stagehand
from tdab_behave.workspace.guidance import existing
from tdab_behave.workspace.kata import Kata, KataSpec, Repository
from tdab_behave.workspace.setup import set_up
from tdab_behave.workspace.snapshots import remove
from tdab_behave.workspace.store import applied


def workspace_path(path: str) -> str:
    plain = normpath(path)
    if plain.startswith(("/", "../")) or plain in (".", "..") or ".git" in plain.split("/"):
        raise Refusal(f'"{path}" is not the path of a file inside the workspace.')
    return plain


class LayOutKata(Cue, frozen=True):
    name: str
    scene: str | None = None

    def kata(self, production: Production) -> Kata:
        return production.kata(self.name)

    def settle(self, brief: Brief, production: Production) -> None:
        if brief.origin:
            raise Refusal("a scenario has one kata or repository, and this one has been given one already.")
        brief.kata = self.kata(production)
        brief.origin = production.origin(brief.kata, self.scene)

    def survey(self, brief: Brief, survey: Survey) -> None:
        survey.files.tree = survey.production.scratch.store.get_tree(str(brief.origin)) | survey.files.tree
        survey.certain &= brief.kata.spec.setup is None
        survey.depends["kata"][START] = str(brief.origin)
        if brief.kata.folder:
            survey.depend("kata", brief.kata.folder)

    def perform(self, brief: Brief, performer: Stagehand) -> None:
        start = performer.scratch.store.get_tree(str(brief.origin))
        if brief.kata.spec.setup:
            performer.scratch.provide_python()
        made = set_up(brief.kata.spec, start, performer.scratch)
        tree = applied(start, made.changes)
        if any(performer.stage.workspace.path.iterdir()):
            # Guidance goes over the kata, also when its step comes first, as one in a Background does.
            earlier = performer.files(brief).tree
            tree = {path: entry for path, entry in tree.items() if path not in earlier}
        performer.lay(brief, tree)
        made.copy_caches(performer.stage.workspace.path)


class LayOutRepository(LayOutKata, frozen=True):
    ref: str = "HEAD"

    def kata(self, production: Production) -> Kata:
        return Kata(spec=KataSpec(repository=Repository(self.name, self.ref)))


class WriteFile(Cue, frozen=True):
    path: str
    text: str

    def survey(self, brief: Brief, survey: Survey) -> None:
        survey.files = survey.files.with_texts({workspace_path(self.path): self.text})

    def perform(self, brief: Brief, performer: Stagehand) -> None:
        performer.write(brief, workspace_path(self.path), self.text.encode())


class RemoveText(Cue, frozen=True):
    text: str
    path: str

    def _without(self, content: bytes | None) -> bytes:
        if content is None:
            raise Refusal(f'the workspace has no file "{self.path}".')
        if self.text.encode() not in content:
            raise Refusal(f'"{self.text}" is not in {self.path}, so it cannot be removed.')
        return content.replace(self.text.encode(), b"")

    def survey(self, brief: Brief, survey: Survey) -> None:
        path, files = workspace_path(self.path), survey.files
        if survey.certain and not brief.turns:
            rest = self._without(files.content(path) if path in files else None)
            survey.files = files.with_texts({path: rest.decode(errors="replace")})

    def perform(self, brief: Brief, performer: Stagehand) -> None:
        path, files = workspace_path(self.path), performer.files(brief)
        performer.write(brief, path, self._without(files.content(path) if path in files else None))


class RunCommand(Cue, frozen=True):
    command: str

    def settle(self, brief: Brief, production: Production) -> None:
        brief.commanded = True

    def survey(self, brief: Brief, survey: Survey) -> None:
        survey.certain = False

    def perform(self, brief: Brief, performer: Stagehand) -> None:
        performer.run(brief, self.command)


class ChooseAgent(Cue, frozen=True):
    """The plan reads this cue first, since it holds for the whole scenario."""

    name: str

    def settle(self, brief: Brief, production: Production) -> None:
        casting = production.casting("agent", self.name)
        if brief.agent is None or brief.agent.name != self.name:
            if brief.turns or casting.hosted:
                raise Refusal("a scenario has one agent, and a hosted one must be named by a step of the feature.")
            production.ready(casting)
            brief.agent = casting


class ChooseScript(Cue, frozen=True):
    name: str

    def settle(self, brief: Brief, production: Production) -> None:
        if self.name.endswith((".yaml", ".yml")) and ("/" in self.name or (production.project / self.name).exists()):
            brief.script = existing(production.project, self.name, "script")
        else:
            brief.script = brief.kata.script(self.name.removesuffix(".yaml"))

    def survey(self, brief: Brief, survey: Survey) -> None:
        assert brief.script
        survey.production.script(brief.script)
        survey.depend("kata", brief.script)


class ResetWorkspace(Cue, frozen=True):
    def perform(self, brief: Brief, performer: Stagehand) -> None:
        dossier, folder = performer.stage.read_dossier(), performer.stage.workspace.path
        if dossier and dossier.timeline:
            start = performer.scratch.store.get_tree(dossier.timeline.start)
            try:
                performer.stage.scanner(brief).restore(start)
            except Overrun:
                remove(folder)
                performer.stage.scanner(brief).restore(start)


def prose_script(kata: Kata, step: str) -> Path:
    """Where a rehearsal finds its script for a step in prose."""
    return kata.script("-".join(re.findall(r"\w+", step.lower())))


class Improvise(Cue, frozen=True):
    """A Given or Finally in prose."""

    step: str

    def settle(self, brief: Brief, production: Production) -> None:
        brief.commanded = True

    def _script(self, brief: Brief, production: Production) -> Script:
        if not production.casting("stagehand").rehearses:
            return ()
        with located("the stagehand is scripted"):
            return production.script(prose_script(brief.kata, self.step))

    def survey(self, brief: Brief, survey: Survey) -> None:
        survey.certain = False
        if not survey.skipped and not survey.replayed:
            require_restraint(survey.cast("stagehand"), brief, survey)
            self._script(brief, survey.production)

    def perform(self, brief: Brief, performer: Stagehand) -> Reply:
        return performer.improvise(brief, self.step, self._script(brief, performer.production))
