"""Tables of what an agent does and the verdicts that must follow, and evidence that no script can produce."""

from dataclasses import dataclass

import yaml
from projects import Project

from tdab_behave.checks.registry import find
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.transcripts.events import Call, Prompt, Status, Tool
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.kata import Kata

TASK = 'When the agent is given the task "job"'


@dataclass
class Case:
    name: str
    script: list
    met: tuple = ()
    unmet: tuple = ()
    undecided: tuple = ()
    steps: tuple = (TASK,)

    @property
    def expected(self):
        return {sentence: verdict for verdict in ("met", "unmet", "undecided") for sentence in getattr(self, verdict)}

    def verdicts(self, run):
        [trial] = run.scenarios[self.name]["trials"]
        return {criterion["text"]: criterion["verdict"] for criterion in trial["criteria"]}


def shop(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("cases") / "shop")


def play(project, cases):
    """All cases in one run of behave, each on the project's kata "shop"."""
    lines = ["Feature: Cases"]
    for number, case in enumerate(cases):
        project.write(f"katas/shop/scripts/{number}.yaml", yaml.safe_dump([*case.script, {"say": "Done."}]))
        lines += [f"Scenario: {case.name}", 'Given the kata "shop"', f'Given the script "{number}"', *case.steps]
        lines += [f"Then {sentence}" for sentence in case.expected]
    project.write("features/cases.feature", "\n".join(lines) + "\n")
    return project.behave()


def run(command):
    return {"run": command}


def write(path, content):
    return {"write": path, "content": content}


def call(tool, status=Status.OK, **fields):
    return Call(**{"id": "", "name": tool.value.title(), "tool": tool, "status": status, **fields})


def shell(command, status=Status.OK, **fields):
    return call(Tool.SHELL, status, command=command, exit_code=0 if status is Status.OK else None, **fields)


def recording(scratch, *events, dossier=None, **fields):
    """The evidence of a recorded session with these events, in the folder /shop."""
    fields = {"signals": frozenset(Signal), "cwd": "/shop", **fields}
    transcript = Transcript(events=[Prompt(text="Do the job."), *events], **fields).numbered()
    return Evidence(Dossier(transcript, recording="session.jsonl", **(dossier or {})), Kata(), scratch)


def verdict(evidence, sentence):
    decided = find(sentence).decide(evidence)
    assert decided.evidence and "crashed" not in decided.evidence[0], decided
    return decided.outcome
