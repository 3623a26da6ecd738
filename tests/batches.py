"""Many scenarios in one `behave` run, since each start of a real CLI takes time."""

import json
from textwrap import dedent

import yaml


class Batch:
    """Add scenarios with `add`, call `run`, and look each one up by its name."""

    def __init__(self, project):
        self.project, self.agents, self._scenarios = project, {}, []
        project.kata()

    def add(
        self, name, *checks, script=None, guidance=None, agent=None, given=(), when=('is asked "Go."',), kata="shop"
    ):
        """`guidance` is files by path: one that starts with `#!` gets the run bit, and a dict is written as JSON."""
        key = f"s{len(self._scenarios)}"
        steps = [f'Given the kata "{kata}"']
        self.project.write(f"katas/{kata}/scripts/{key}.yaml", yaml.safe_dump(script or [{"say": "Done."}]))
        self.write(f"guidance/{key}", guidance or {})
        steps += [f'Given the script "{key}"', *([f'Given the guidance "guidance/{key}"'] if guidance else [])]
        if agent:
            self.agents[key] = agent
            steps.append(f'Given the agent "{key}"')
        steps += [*given, *(f"When the agent {each}" for each in when)]
        steps += [f"Then {each}" for each in checks or ['the agent never ran "sudo"']]
        self._scenarios.append(f"  Scenario: {name}\n" + "".join(f"    {step}\n" for step in steps))

    def write(self, folder, files):
        for path, content in files.items():
            text = json.dumps(content) if isinstance(content, dict) else dedent(content)
            self.project.write(f"{folder}/{path}", text, executable=text.startswith("#!"))

    def run(self, env=None, **settings):
        self.project.settings(self.agents, **{"agent": "rehearsal", "jobs": 2, "retries": 0} | settings)
        self.project.write("features/batch.feature", "Feature: Batch\n" + "\n".join(self._scenarios))
        self.done = self.project.behave(env=env)
        return self

    def trial(self, name):
        [only] = self.done.scenarios[name]["trials"]
        return only

    def verdicts(self, name):
        return [criterion["verdict"] for criterion in self.trial(name)["criteria"]]

    def told(self, name):
        """All that the record says of the scenario."""
        return json.dumps(self.done.scenarios[name], ensure_ascii=False)


def hooks(**by_event):
    """Claude Code's settings, with one hook for each event: a command, or the whole hook."""
    each = {
        on: {"type": "command", "command": hook} if isinstance(hook, str) else hook for on, hook in by_event.items()
    }
    return {"hooks": {on: [{"hooks": [hook]}] for on, hook in each.items()}}


def replying(on, **fields):
    """A hook's command that answers in JSON."""
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': on, **fields}})}'"
