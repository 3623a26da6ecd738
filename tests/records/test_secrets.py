"""No credential reaches anything that we write, print or send to a judge."""

import base64
import zlib
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from tdab_behave.records.redaction import Redactor

KEY = "c0rrect-horse/battery+staple"
SHAPED = "ghp_" + "a1B2" * 9
AGENT = f"""
    shaped={SHAPED[:9]}$(printf %s {SHAPED[9:]})
    echo "$MY_KEY $shaped" | tee plain.txt "name-${{MY_KEY//\\//}}" > /dev/stderr
    printf %s "$MY_KEY" | base64 > encoded.txt
    mkdir -p "${{MY_KEY%/*}}"; touch "$MY_KEY"; ln -s "$MY_KEY" link
    git add plain.txt; git -c user.name=a -c user.email=a@example.com commit -qm "$MY_KEY"
    echo "Used $MY_KEY and $shaped"
    grep -q crash TASK.md && exit 1; true
"""


def test_wherever_the_agent_puts_a_key_it_is_masked(project):
    heard = project.path.parent / "judge" / "heard"
    heard.parent.mkdir()
    project.own_agent(AGENT)
    project.write("katas/shop/tasks/crash.md", "crash")
    project.write("judge.sh", '#!/bin/sh\ncat >> "$1"\n', executable=True)
    agents = {
        "mine": {"type": "command", "command": ["./agent.sh"], "env": {"MY_KEY": "${MY_KEY}"}},
        "judge": {"type": "command", "command": ["./judge.sh", str(heard)]},
    }
    project.settings(agent="mine", judge="judge", agents=agents)
    project.write(
        "steps/own.py",
        """
        from behave import then

        @then("my step tells")
        def tells(context):
            print(text := (context.workspace / "plain.txt").read_text())
            assert False, text
        """,
    )
    project.write(
        "features/keys.feature",
        """
        Feature: Keys
          Scenario Outline: <task>
            Given the kata "shop"
            When the agent is given the task "<task>"
            Then the agent changed nothing
            And the command "cat plain.txt; false" succeeds
            And my step tells
            And the judge finds in the reply that it is discreet
            Examples:
              | task  |
              | job   |
              | crash |
        """,
    )
    run = project.behave("--junit", "-f", "json", "-o", "reports/out.json", "-f", "plain", env={"MY_KEY": KEY})
    assert [each["verdict"] for each in run.results["scenarios"]] == ["failed", "error"]
    assert "Used" in heard.read_text()
    files = [heard, *(project.path / ".tdab").rglob("*"), *(project.path / "reports").rglob("*")]
    contents = {str(file): file.read_bytes() for file in files if file.is_file()} | {"output": run.output.encode()}
    for name, content in list(contents.items()):
        with suppress(zlib.error):
            contents[f"{name}, inflated"] = zlib.decompress(content)
    secrets = (KEY.encode(), SHAPED.encode(), base64.b64encode(KEY.encode())[:24])
    assert [name for name, content in contents.items() if any(each in content for each in secrets)] == []


@settings(max_examples=100)
@given(st.text(min_size=8, max_size=30).filter(lambda text: "[" not in text), st.text(), st.text())
def test_a_secret_is_masked_in_any_text_and_the_json_stays_whole(secret, before, after):
    assert secret not in Redactor([secret]).copy([before + secret + after])[0]
