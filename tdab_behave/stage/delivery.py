"""The cues of the Given steps that deliver guidance."""

from dataclasses import replace
from pathlib import Path

from tdab_behave.agents.agent import Agent
from tdab_behave.errors import Refusal, no_such
from tdab_behave.stage.cues import Brief, Cue, Survey
from tdab_behave.stage.production import Production
from tdab_behave.stage.stagehand import Stagehand
from tdab_behave.workspace.guidance import existing, skill_body, without_guidance
from tdab_behave.workspace.store import Entry, Files, Tree

WAYS = ("skill", "rules", "system prompt")


class LayGuidance(Cue, frozen=True):
    folder: str | None
    """None for the project's own guidance."""

    def settle(self, brief: Brief, production: Production) -> None:
        brief.guidance |= set(production.guidance(self.folder))

    def survey(self, brief: Brief, survey: Survey) -> None:
        files = survey.production.guidance(self.folder)
        _require_rules_kept(survey, files, (brief.agent.type if brief.agent else Agent).rules_file)
        survey.files.tree |= files.tree
        survey.depend("guidance", survey.production.source.named(self.folder), files)

    def perform(self, brief: Brief, performer: Stagehand) -> None:
        performer.lay(brief, performer.production.guidance(self.folder).tree)


def _require_rules_kept(survey: Survey, layer: Files, rules: str) -> None:
    """Refuse to replace a rules file to which a skill has been delivered."""
    if rules not in layer or rules not in survey.files:
        return
    for name, digest in survey.depends["guidance"].items():
        if name.endswith("/SKILL.md"):
            body = skill_body(Files({"SKILL.md": Entry(digest)}, layer.store), Path(name))
            if body in survey.files[rules] and body not in layer[rules]:
                raise Refusal(
                    f"its {rules} would replace the one that holds {name}. Deliver the skill after this step."
                )


class DeliverSkill(Cue, frozen=True):
    folder: str
    way: str
    to: str | None = None
    """The only profile that gets it."""

    def settle(self, brief: Brief, production: Production) -> None:
        if self.way not in WAYS:
            raise no_such("way to deliver a skill", self.way, WAYS)
        if self.to:
            production.settings.profile(self.to)
        body = skill_body(production.guidance(self.folder), production.source.named(self.folder))
        if self.way == "system prompt" and self._reaches(brief):
            prompts = filter(None, (brief.extras.system_prompt, body))
            brief.extras = replace(brief.extras, system_prompt="\n\n".join(prompts))
        brief.guidance |= set(self._layer(brief, production, Files({}, production.scratch.store)))

    def survey(self, brief: Brief, survey: Survey) -> None:
        production = survey.production
        survey.files.tree |= self._layer(brief, production, survey.files)
        survey.depend("guidance", production.source.named(self.folder), production.guidance(self.folder))

    def perform(self, brief: Brief, performer: Stagehand) -> None:
        performer.lay(brief, self._layer(brief, performer.production, performer.files(brief)))

    def _reaches(self, brief: Brief) -> bool:
        return self.to is None or (brief.agent is not None and brief.agent.name == self.to)

    def _layer(self, brief: Brief, production: Production, present: Files) -> Tree:
        if self.way == "system prompt" or not self._reaches(brief):
            return {}
        agent = brief.agent.type if brief.agent else Agent
        skill, folder = production.guidance(self.folder), Path(self.folder)
        if self.way == "skill":
            return {f"{agent.skills_folder}/{folder.name}/{path}": entry for path, entry in skill.tree.items()}
        # Claude Code reads AGENTS.md only while there is no CLAUDE.md.
        displaced = agent.rules_file == "CLAUDE.md" and "AGENTS.md" in present and ".claude/CLAUDE.md" not in present
        earlier = present.get(agent.rules_file, "@AGENTS.md" if displaced else "")
        rules = "\n\n".join(filter(None, (earlier, skill_body(skill, folder))))
        return Files({}, skill.store).with_texts({agent.rules_file: rules}).tree


class AddPlugin(Cue, frozen=True):
    folder: str

    def settle(self, brief: Brief, production: Production) -> None:
        plugin = production.source.plugin(self.folder)
        brief.extras = replace(brief.extras, plugins=(*brief.extras.plugins, plugin))

    def survey(self, brief: Brief, survey: Survey) -> None:
        files = survey.production.source.of_folder(brief.extras.plugins[-1])
        survey.depend("guidance", survey.production.source.named(self.folder), files)


class AddServers(Cue, frozen=True):
    file: str

    def settle(self, brief: Brief, production: Production) -> None:
        servers = existing(production.project, self.file, "file")
        brief.extras = replace(brief.extras, mcp_servers=(*brief.extras.mcp_servers, servers))

    def survey(self, brief: Brief, survey: Survey) -> None:
        from tdab_behave.agents.headless.servers import needs_of

        file, scratch = brief.extras.mcp_servers[-1], survey.production.scratch
        for place in (file, *needs_of(file, scratch)):
            survey.depend("guidance", place, without_guidance(scratch.capture(place)) if place.is_dir() else None)
