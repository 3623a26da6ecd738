"""A project whose `command` agent works well at odds that depend on its guidance."""

import json
import random
import subprocess

from projects import BIN

# The lowest "odds N" in its arguments or in CLAUDE.md holds, as a percentage. Each call takes the next seeded draw.
AGENT = """
    #!/bin/bash
    dice=$1; shift
    calls=("$dice"/*); call=${#calls[@]}
    until mkdir "$dice/$call" 2>/dev/null; do call=$((call + 1)); done
    draws=($(< "$dice/draws")); odds=100; text="$* "
    [ -f CLAUDE.md ] && text+=$(< CLAUDE.md)
    [[ $text == *crash* ]] && { echo "no service" >&2; exit 1; }
    [[ $text == *"Write the test first"* || $text != *needs-rule* ]] || text+=" odds $WITHOUT"
    while [[ $text =~ odds\\ ([0-9]+)(.*) ]]; do
      (( BASH_REMATCH[1] < odds )) && odds=${BASH_REMATCH[1]}; text=${BASH_REMATCH[2]}
    done
    if (( draws[call] < odds )); then echo "All good."; else echo "All wrong."; fi
"""
GUIDED = ['Given the guidance "rules"']
RULE = "Write the test first."


def furnish(project, seed=0, without=0, **agents):
    """`agents` are profiles by their arguments; the first is the default. Trials run one at a time, so runs repeat."""
    rng, dice = random.Random(seed), project.path.parent / "dice"
    dice.mkdir(exist_ok=True)
    (dice / "draws").write_text(" ".join(str(rng.randrange(100)) for _ in range(1000)))
    project.write("agent.sh", AGENT, executable=True)
    profiles = {
        name: {
            "type": "command",
            "command": ["./agent.sh", str(dice), *words.split()],
            "env": {"WITHOUT": str(without)},
        }
        for name, words in (agents or {"mine": ""}).items()
    }
    project.settings(agent=next(iter(profiles)), agents=profiles, jobs=1)
    feature(project, {"The work": GUIDED})
    project.write("rules/CLAUDE.md", "Be brief.\n")


def calls(project):
    return len(list((project.path.parent / "dice").iterdir())) - 1


def feature(project, scenarios, then=('the agent said "All"', 'the agent said "good"')):
    """`scenarios` gives the Given steps of each by its name, which may follow a line of tags."""
    lines = ["Feature: Work"]
    for title, given in scenarios.items():
        tags, _, name = title.rpartition("\n")
        lines += [tags, f"Scenario: {name}", *given, 'When the agent is asked "Go"', *(f"Then {each}" for each in then)]
    project.write("features/work.feature", "\n".join(lines) + "\n")


def git(project, *arguments, cwd=None):
    who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "init.defaultBranch=main"]
    return subprocess.check_output(
        ["git", *who, *arguments], cwd=cwd or project.path, env=project.env, text=True
    ).strip()


def commit(project, subject, files=None):
    for path, text in (files or {}).items():
        project.write(path, text)
    git(project, "add", "-A")
    git(project, "commit", "-q", "--allow-empty", "-m", subject)
    return git(project, "rev-parse", "HEAD")


def findings(project, *arguments):
    """The exit code of `tdab ... --json`, and its whole standard output, parsed."""
    done = subprocess.run(
        [BIN / "tdab", *arguments, "--json"], cwd=project.path, env=project.env, capture_output=True, text=True
    )
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def six_sections(project, seed, good, bad):
    """One section of six keeps the odds at `good`. Gives its heading."""
    furnish(project, seed, without=bad, mine=f"needs-rule odds {good}")
    special = random.Random(seed).randrange(6)
    bodies = [RULE if place == special else f"Keep to convention {place}." for place in range(6)]
    sections = [f"## Part {place}\n\n{body}\n" for place, body in enumerate(bodies)]
    project.write("rules/CLAUDE.md", "\n".join(["# House rules\n", *sections]))
    return f"Part {special}"


def thirty_two_commits(project, seed, good, bad):
    """Each changes the guidance after the tag "good", and one lowers the odds for good. Gives that commit."""
    furnish(project, seed)
    git(project, "init", "-q")
    culprit, commits = random.Random(seed).randint(1, 32), []
    for place in range(33):
        rules = f"Edition {place}, at odds {good if place < culprit else bad}.\n"
        commits.append(commit(project, f"Edition {place}", {"rules/CLAUDE.md": rules}))
    git(project, "tag", "good", commits[0])
    return commits[culprit]
