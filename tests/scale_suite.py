"""A suite with one scenario for each kind of thing that must reach a worker, or be split over shards."""

import subprocess

from projects import ROOT

AGENT = """#!/bin/sh
prompt=$(cat)
echo "$prompt" > answer.txt
echo "$SHOP_TOKEN" > token.txt
echo "Done with $SHOP_TOKEN."
"""
ENVIRONMENT = """
import os
import time
from pathlib import Path


def before_all(context):
    context.trail = ["all"]


def before_feature(context, feature):
    context.trail = [*context.trail, feature.name]
    for outline in feature.scenarios:
        if "grown" in outline.tags:
            outline.examples[0].table.add_row(["late"])


def before_rule(context, rule):
    context.trail = [*context.trail, rule.name]


def before_scenario(context, scenario):
    if "STALL" in os.environ and "stalls" in scenario.tags:
        Path(os.environ["STALL"]).touch()
        time.sleep(600)
"""
STEPS = """
from pathlib import Path

from behave import then

import shop_rules


@then("the hooks that ran are {trail}")
def hooks_ran(context, trail):
    assert context.trail == trail.split(" > "), context.trail


@then("the team's module, data and options are there")
def has_own_files(context):
    assert shop_rules.LIMIT == 3
    assert Path("data/prices.csv").read_text() == "tea,2\\n"
    assert context.config.userdata["flavour"] == "mint"
"""
WORK = """
Feature: Work
  Scenario: A kata with guidance
    Given the kata "shop"
    And the guidance "guidance/rules"
    When the agent is given the task "job"
    Then the file "CLAUDE.md" contains "Be brief"
    And the file "out.json" has the same data as "expected/out.json"
    And the hooks that ran are all > Work
    And the team's module, data and options are there

  Scenario: It fails
    Given the kata "shop"
    When the agent is given the task "job"
    Then the agent changed nothing

  @stalls @trials=6
  Scenario: Many trials
    Given the kata "shop"
    When the agent is given the task "job"
    Then the file "out.json" exists

  @reliable=0.5
  Scenario: Sequential
    Given the kata "shop"
    When the agent is given the task "job"
    Then the file "out.json" exists

  Rule: Elsewhere
    Scenario: A repository at a ref
      Given the repository "../library" at "v1"
      And the agent "mine"
      When the agent is asked "Read it."
      Then the file "book.txt" contains "first edition"
      And the file "answer.txt" contains "Read it."
      And the hooks that ran are all > Work > Elsewhere
"""
MORE = """
Feature: More
  Scenario: Recordings
    When the recording "recordings" is reviewed
    Then the agent made at least 1 tool calls

  @live
  Scenario: Live only
    Given the kata "shop"
    When the agent is given the task "job"
    Then the agent changed nothing

  Scenario: Plain behave
    Then the hooks that ran are all > More

  @grown
  Scenario Outline: Rows
    Given the agent "mine"
    When the agent is asked "<word>"
    Then the file "answer.txt" contains "early"
    And the hooks that ran are all > More

    Examples:
      | word  |
      | early |
"""
ARGUMENTS = ("-D", "flavour=mint")
TOKEN = {"SHOP_TOKEN": "the-token-of-this-machine"}


def write_suite(project):
    mine = {"type": "command", "command": ["./bin/agent"], "env": {"SHOP_TOKEN": "${SHOP_TOKEN}"}}
    project.settings(agents={"mine": mine}, cluster_files=["data/*.csv"])
    project.kata(script=[{"write": "out.json", "content": '{"total": 3}'}, {"say": "Done."}])
    project.write("bin/agent", AGENT, executable=True)
    files = {
        "environment.py": ENVIRONMENT,
        "steps/own.py": STEPS,
        "shop_rules.py": "LIMIT = 3\n",
        "data/prices.csv": "tea,2\n",
        "expected/out.json": '{"total": 3}',
        "guidance/rules/CLAUDE.md": "Be brief.\n",
        "features/1-work.feature": WORK,
        "features/2-more.feature": MORE,
        "../library/book.txt": "first edition\n",
        "recordings/one.jsonl": (ROOT / "recordings/session-1.jsonl").read_text(),
    }
    for path, text in files.items():
        project.write(path, text)
    commit = "git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm 1 && git tag v1"
    subprocess.run(commit, shell=True, cwd=project.path.parent / "library", env=project.env, check=True)
    project.write("../library/book.txt", "second edition\n")


def verdicts(run):
    """Of each scenario, in order, with those of each trial that counts and of its criteria."""
    return [
        (
            scenario["name"],
            scenario["verdict"],
            [
                (trial["number"], trial["verdict"], [(each["text"], each["verdict"]) for each in trial["criteria"]])
                for trial in scenario["trials"]
            ],
        )
        for scenario in run.results["scenarios"]
    ]
