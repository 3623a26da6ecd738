"""Tables of what an agent does and the verdicts that must follow, played as one batch."""

from dataclasses import dataclass
from textwrap import dedent

from batches import Batch
from projects import Project

TASK = 'When the agent is given the task "job"'


@dataclass
class Case:
    script: list
    met: tuple = ()
    unmet: tuple = ()
    undecided: tuple = ()
    steps: tuple = (TASK,)
    kata: dict | None = None
    """For a kata of its own, in place of "shop": the arguments of `Project.kata`."""
    tells: str = ""
    """Words that the evidence must hold."""

    @property
    def expected(self):
        return {sentence: verdict for verdict in ("met", "unmet", "undecided") for sentence in getattr(self, verdict)}

    def assert_agrees_with(self, scenario):
        criteria = scenario["trials"][0]["criteria"] if scenario["trials"] else []
        told = "\n".join(f"{each['verdict']}: {each['text']}: {each.get('evidence')}" for each in criteria)
        assert {each["text"]: each["verdict"] for each in criteria} == self.expected, told or scenario
        assert self.tells in told


def shop(tmp_path_factory):
    return Batch(Project(tmp_path_factory.mktemp("cases") / "shop"))


def play(batch, cases, agent="instant"):
    """Each case's scenario in results.json, by name."""
    for number, (name, case) in enumerate(cases.items()):
        kata = "shop" if case.kata is None else f"k{number}"
        if case.kata is not None:
            batch.project.kata(kata, **case.kata)
        turns = sum(step.startswith("When") for step in case.steps)
        ending = [say("Done.")] * (turns - sum("say" in action for action in case.script))
        batch.add(name, *case.expected, script=[*case.script, *ending], given=case.steps, when=(), kata=kata)
    done = batch.run(agent=agent).done
    assert done.exit_code != 2 and "Traceback (most recent call last):\n" not in done.output, done.output
    return done.scenarios


def run(command):
    return {"run": command}


def write(path, content):
    return {"write": path, "content": dedent(content).lstrip("\n")}


def edit(path, old, new):
    return {"edit": path, "old": old, "new": new}


def say(text):
    return {"say": text}
