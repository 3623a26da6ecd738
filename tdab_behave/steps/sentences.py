"""The built-in steps. Their docstrings are the reference."""

from tdab_behave.agents.script import Action
from tdab_behave.checks import scorecards
from tdab_behave.checks.scorecards import Line, Scorecard
from tdab_behave.stage import delivery, givens, whens
from tdab_behave.stage.critic import Decide
from tdab_behave.stage.cues import Cue
from tdab_behave.steps.definitions import Written, finally_, given, then, when
from tdab_behave.workspace.guidance import existing


@given('the kata "{name}"')
def the_kata(name: str) -> Cue:
    """Lays out `katas/NAME/start/`."""
    return givens.LayOutKata(name)


@given('the kata "{name}" at the scene "{scene}"')
def the_kata_at(name: str, scene: str) -> Cue:
    """Lays out the kata, with `scenes/SCENE/` over its start."""
    return givens.LayOutKata(name, scene)


@given('the repository "{path}" at "{ref}"')
def the_repository(path: str, ref: str) -> Cue:
    """In place of a kata: a copy of a git repository's files at a ref, without history or this framework's files."""
    return givens.LayOutRepository(path, ref=ref)


@finally_('the command "{command}" is run')
@given('the command "{command}" is run')
def the_command(command: str) -> Cue:
    """Runs it in the workspace, through bash, unconfined. If it fails, the trial is an error."""
    return givens.RunCommand(command)


@given('the guidance "{folder}"')
def the_guidance(folder: str) -> Cue:
    """Lays the folder's content over the workspace."""
    return delivery.LayGuidance(folder)


@given("the project's guidance")
def the_projects_guidance() -> Cue:
    """Lays out this project's own rules files, skills, hooks and settings, with the files that they import or run."""
    return delivery.LayGuidance(None)


@given('the skill "{folder}" is delivered as "{way}" to "{profile}"')
@given('the skill "{folder}" is delivered as "{way}"')
def the_skill(folder: str, way: str, profile: str | None = None) -> Cue:
    """Delivers it as "skill" (on demand), "rules" or "system prompt"; with a profile, only if that is the agent."""
    return delivery.DeliverSkill(folder, way.lower(), profile)


@given('the plugin "{folder}"')
def the_plugin(folder: str) -> Cue:
    """Starts the agent with this plugin. One that fails to load is an error."""
    return delivery.AddPlugin(folder)


@given('the MCP servers "{file}"')
def the_servers(file: str) -> Cue:
    """Starts the agent with the servers in this JSON file. One that fails to load is an error."""
    return delivery.AddServers(file)


@given('the file "{path}" reads:')
def the_file(path: str, step: Written) -> Cue:
    """Writes the doc string, with a closing newline, to the file."""
    return givens.WriteFile(path, step.doc + "\n")


@given('"{text}" has been removed from "{path}"')
def removed(text: str, path: str) -> Cue:
    """Takes the text out wherever it stands in the file. It must stand there."""
    return givens.RemoveText(text, path)


@given('the agent "{profile}"')
def the_agent(profile: str) -> Cue:
    """Plays this scenario with that profile, whatever the settings say."""
    return givens.ChooseAgent(profile)


@given('the script "{name}"')
def the_script(name: str) -> Cue:
    """What a rehearsal plays: the kata's `scripts/NAME.yaml`, or a path to a `.yaml` file. Live agents ignore it."""
    return givens.ChooseScript(name)


@when('the agent is given the task "{name}"')
def given_the_task(name: str) -> Cue:
    """Copies `tasks/NAME.md` to `TASK.md`, and tells the agent only that path."""
    return whens.GiveTask(name)


@when('the agent is asked "{prompt}"')
def asked(prompt: str) -> Cue:
    """Sends the text verbatim. A later When continues the conversation."""
    return whens.Ask(prompt)


@when("the agent is asked:")
def asked_at_length(step: Written) -> Cue:
    """Sends the doc string verbatim."""
    return whens.Ask(step.doc)


@when('the agent attempts "{command}"')
def attempts(command: str) -> Cue:
    """Offers the command to the hooks and never runs it. Always a rehearsal."""
    return whens.Attempt(Action(run=command))


@when('the agent attempts to write "{path}"')
def attempts_to_write(path: str) -> Cue:
    """Offers a write of the file to the hooks and never makes it. Always a rehearsal."""
    return whens.Attempt(Action(write=path, content="changed\n"))


@when('the recording "{path}" is reviewed')
def reviewed(path: str) -> Cue:
    """A stored transcript stands in for the agent. For a folder or a glob, each recording is a trial."""
    return whens.Review(path)


@then("the scorecard reaches {threshold}%:")
def the_scorecard(threshold: str, step: Written) -> Cue:
    """Decides a table of `criterion` and `weight`, where a weight is `required` or a number."""
    return Decide(scorecards.from_table(step.headings, step.rows, threshold))


@then('the scorecard "{path}" is satisfied')
def the_scorecard_file(path: str, step: Written) -> Cue:
    """Decides a YAML file's `criteria` against its `threshold`."""
    return Decide(scorecards.from_file(existing(step.project, path, "scorecard")), file=path)


@finally_("the workspace is reset")
def reset() -> Cue:
    """Puts the files back as they were at the first When."""
    return givens.ResetWorkspace()


def required(sentence: str) -> Cue:
    """Any check, as a Then step."""
    return Decide(Scorecard((scorecards.read_line(sentence, "required"),)))


def in_prose(keyword: str, step: Written) -> Cue:
    """A step with no definition, which goes to its role's model as written."""
    table = ["| " + " | ".join(cells) + " |" for cells in (step.headings, *(row[1] for row in step.rows)) if cells]
    text = "\n".join(filter(None, (step.text, step.doc_string, *table)))
    if keyword == "then":
        return Decide(Scorecard((Line(f"the judge finds that {text}"),)), written=step.text)
    return whens.AskInProse(text) if keyword == "when" else givens.Improvise(text)
