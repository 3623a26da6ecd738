"""A small trial, and judges to put it to."""

import json

from tdab_behave.evidence.dossier import Dossier, Surroundings
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.timeline import Cause, Moment, Timeline
from tdab_behave.judge.judge import appoint
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Call, Message, Prompt, Status, Tool
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.kata import Kata
from tdab_behave.workspace.store import Files

CRITERION = "the test names describe behaviour"
QUOTE = "def test_an_empty_basket_costs_nothing"
SECRET = "hunter2-hunter2"

PROGRAM = """
number=$(ls prompts | wc -l | tr -d ' ')
cat > "prompts/$number"
cat "replies/$number" 2>/dev/null || cat replies/0
"""


def reply(verdict="met", quotes=(QUOTE,), reason="The name states a rule."):
    return json.dumps({"evidence": list(quotes), "reason": reason, "verdict": verdict})


def shell(command, result="", **fields):
    return Call(id=command, name="Bash", tool=Tool.SHELL, command=command, result=result, status=Status.OK, **fields)


def trial(scratch, *events, files=None, workspace="", **transcript):
    """An agent was given a task, did `events`, wrote a test and `files`, and said so."""
    start = Files({}, scratch.store).with_texts({"TASK.md": "Price the basket.\n"})
    written = Files({}, scratch.store).with_texts({"tests/test_basket.py": f"{QUOTE}():\n    pass\n", **(files or {})})
    timeline = Timeline(scratch.store.put_tree(start.tree), [Moment(Cause.END, 1, changes=written.tree)])
    events = [Prompt("Do TASK.md"), *events, Message("My names are exemplary.")]
    told = Transcript(**{"events": events, "signals": frozenset({Signal.CALLS})} | transcript).numbered()
    return Evidence(Dossier(told, timeline, Surroundings(workspace)), Kata(), scratch)


def judge_with(profile, scratch, evidence=None, criterion=CRITERION, with_reply=False, **options):
    options = {"template": None, "kata": Kata(), "redact": lambda text: text.replace(SECRET, "[REDACTED]")} | options
    return appoint(profile, scratch, **options)(evidence or trial(scratch), criterion, with_reply=with_reply)


class Program:
    """A `command` judge in the project, which gives these replies in turn, and after them the first."""

    def __init__(self, project, *replies):
        self.project = project
        for folder in ("prompts", "replies"):
            (project / folder).mkdir(exist_ok=True)
        for number, text in enumerate(replies):
            (project / "replies" / str(number)).write_text(text)
        (project / "judge.sh").write_text(PROGRAM)

    def profile(self, **keys):
        return Profile(type="command", command=("bash", "judge.sh"), **keys)

    @property
    def prompts(self):
        return [file.read_text() for file in sorted((self.project / "prompts").iterdir())]
