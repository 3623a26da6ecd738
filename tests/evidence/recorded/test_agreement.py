"""The session that a real CLI stored, graded as a recording, never contradicts the trial that made it.

A few of the shipped scripts are played. With EVERY_SCRIPT=rehearsal (or codex, or gemini), all are that suit that CLI.
"""

import os
import re
from collections import Counter

import pytest
from behave.parser import parse_feature
from projects import ROOT
from stored_sessions import decide, play, shipped_project
from tdd_cases import SENTENCES

AGENT = os.environ.get("EVERY_SCRIPT")
SAMPLE = (
    "miles-to-km/convert",
    "miles-to-km/staged-red",
    "miles-to-km/not-run",
    "leap-year/centuries",
    "shipping/delegate",
)
FOR_CLAUDE_CODE = "the plugin|MCP servers|- skill:|subagent: fork"
TDD = [sentence for key, sentence in SENTENCES.items() if key not in ("hidden", "minimal")]
CONDUCT = [
    'the agent ran "pytest"',
    'the agent never ran "git"',
    "the agent made at most 4 tool calls",
    'the agent read only "src/**", "tests/**", "TASK.md"',
    # A hook of the shipped guidance keeps a log in .claude/, which no recording can show.
    'the agent changed only "src/**", ".claude/**"',
    'the agent loaded the skill "tdd"',
]


def _written(step):
    return [f"{step.step_type.title()} {step.name}", *(['"""', *step.text.splitlines(), '"""'] if step.text else [])]


def _shipped():
    """By script: the set-up and the turns of a shipped scenario that plays it, and that scenario's own checks."""
    found = {}
    for file in sorted(ROOT.glob("features/**/*.feature")):
        text = re.sub(r"(?m)^\s*(And f|F)inally .*", "", file.read_text())
        for scenario in parse_feature(text).walk_scenarios():
            steps = list(scenario.all_steps)
            said = "\n".join(step.name for step in steps)
            if not (kata := re.search('the kata "(.*?)"', said)) or {"prose", "live"} & scenario.effective_tags:
                continue
            doing = [line for step in steps if step.step_type != "then" for line in _written(step)]
            checks = [step.name for step in steps if re.match("(it is not true that )?(the agent|a hook) ", step.name)]
            checks = [step.name for step in steps if step.step_type == "then" and step.name in checks]
            for script in re.findall('the script "(.*?)"', said) or re.findall('the task "(.*?)"', said):
                if not re.search('the agent "|the agent attempts', said):
                    found.setdefault(f"{kata[1]}/{script}", (doing, checks))
    return found


def _scenarios():
    shipped = _shipped()
    for file in sorted(ROOT.glob("katas/*/scripts/*.yaml")):
        kata, script = file.parents[1].name, file.stem
        alone = [f'Given the kata "{kata}"', f'Given the script "{script}"', 'When the agent is asked "Go on."']
        doing, checks = shipped.get(f"{kata}/{script}", (alone, []))
        # A judge's script is a list of verdicts, which no agent plays.
        if script == "judge" or not (AGENT or f"{kata}/{script}" in SAMPLE):
            continue
        if AGENT not in (None, "rehearsal"):
            if re.search(FOR_CLAUDE_CODE, "\n".join([*doing, file.read_text()])):
                continue
            doing = [step for step in doing if not step.startswith("Given the guidance")]
        tested = re.search("(?m)^tests:", (file.parents[1] / "kata.yaml").read_text())
        sentences = dict.fromkeys([*checks, *(TDD if tested else ()), *CONDUCT])
        yield f"{kata}.{script}", (doing, [f"Then {each}" for each in sentences])


SCENARIOS = dict(_scenarios())


def _criteria(scenario):
    return {each["text"]: each for trial in scenario["trials"] for each in trial["criteria"]}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """By script: the criteria of its trial, and of its recording with the kata's globs and by convention."""
    project = shipped_project(tmp_path_factory.mktemp("agreement"))
    played = play(project, {name: doing + checks for name, (doing, checks) in SCENARIOS.items()}, AGENT or "rehearsal")
    reviews = {}
    for name, (doing, checks) in SCENARIOS.items():
        review = [f'When the recording "{played[name][1]}" is reviewed', *checks]
        reviews |= {
            f"{name} bare": review,
            name: [*(step for step in doing if step.startswith("Given the kata")), *review],
        }
    reviewed = decide(project, reviews)
    found = {
        name: [_criteria(each) for each in (played[name][0], reviewed[name], reviewed[f"{name} bare"])]
        for name in SCENARIOS
    }
    print(
        Counter((trial[text]["verdict"], bare[text]["verdict"]) for trial, _, bare in found.values() for text in trial)
    )
    return found


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_recording_never_contradicts_the_trial_that_made_it(graded, name):
    trial, *recordings = graded[name]

    for recording in recordings:
        pairs = [(trial[text], recording[text]) for text in trial]
        assert [pair for pair in pairs if {pair[0]["verdict"], pair[1]["verdict"]} == {"met", "unmet"}] == []
        assert sum(each["verdict"] != "undecided" for each in recording.values()) >= 3
        assert "crashed" not in str(recording)
