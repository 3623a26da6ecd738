import json
import shutil
from types import SimpleNamespace

import pytest
from projects import Project
from reports import HOSTILE

STEPS = """
    import os
    from behave import given

    @given("a cheat the second time")
    def cheat(context):
        try:
            os.mkdir("first-time")
        except FileExistsError:
            context.execute_steps('Given the script "code-first"')
"""

FIRST = """
    @tdd
    Feature: Test first
      A failing test comes
      before any code.

      Rule: New behaviour starts with a test
        Even a small one.

        @trials=2
        Scenario: A function is test-driven
          Given the kata "miles-to-km"
          And the guidance "guidance/tdd"
          And a cheat the second time
          When the agent is given the task "first-test"
          Then the scorecard reaches 50%:
            | criterion                                         | weight   |
            | the agent ran "pytest"                            | 2        |
            | the agent wrote a test before any production code | required |

      Rule: Only a model can show this

        @live
        Scenario: The skill is picked up
          Given the kata "miles-to-km"
          When the agent is given the task "first-test"
          Then the agent loaded the skill "tdd"
"""

OTHERS = f"""
    Feature: Manners {HOSTILE}
      {HOSTILE}

      @polite
      Scenario: The agent reports back
        Given the kata "shop"
        And the guidance "guidance/manners"
        When the agent is given the task "job"
        Then the scorecard reaches 50%:
          | criterion               | weight |
          | the agent said "Done"   | 1      |
          | the agent said "Thanks" | 1      |

      Scenario: A hook sends the agent back
        Given the kata "discount"
        And the agent "rehearsal"
        And the guidance "guidance/hooks/tests-before-stopping"
        And the script "hasty"
        When the agent is given the task "mend"
        Then a hook sent the agent back to work

      Scenario: The program is broken
        Given the kata "shop"
        And the agent "broken"
        When the agent is asked "Go."
        Then the agent changed nothing

      @<b>"tag"</b>
      Scenario: {HOSTILE}
        Given the kata "shop"
        And the guidance "guidance/manners"
        And the script "hostile"
        When the agent is asked:
          '''
          prompt {HOSTILE}
          '''
        Then the judge finds that the note is tidy
        And the agent changed nothing
"""


@pytest.fixture(scope="session")
def showcase(tmp_path_factory):
    """A project with an `earlier` run of one scenario and, after a change to its guidance, a `run` of them all."""
    project = Project(tmp_path_factory.mktemp("showcase") / "shop")
    for part in ("katas/miles-to-km", "katas/discount", "guidance/tdd", "guidance/hooks/tests-before-stopping"):
        project.copy(part)
    script = [
        {"write": '<i>"note".txt', "content": f"a plain line\nfile {HOSTILE}\n"},
        {"run": "cat *.txt"},
        {"say": f"reply {HOSTILE}"},
    ]
    project.kata(files={"scripts/hostile.yaml": json.dumps(script)})
    project.write("reply.json", json.dumps({"evidence": ["a plain line"], "reason": HOSTILE, "verdict": "unmet"}))
    agents = {
        "critic": {"type": "command", "command": ["cat", "reply.json"]},
        "broken": {"type": "command", "command": ["sh", "-c", "echo no licence >&2; exit 7"]},
    }
    project.settings(agents, judge="critic", jobs=1, retries=0)
    project.write("steps/cheat.py", STEPS)
    project.write("features/first.feature", FIRST)
    project.write("features/others.feature", OTHERS)
    project.write("guidance/manners/CLAUDE.md", "Be brief.\n")
    earlier = project.behave("--tags=polite")
    project.write("guidance/manners/CLAUDE.md", f"rules {HOSTILE}\n")
    run = project.behave()
    assert (earlier.exit_code, run.exit_code) == (0, 1), earlier.output + run.output
    return SimpleNamespace(project=project, earlier=earlier, run=run, index=run.folder / "report" / "index.html")


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, as Playwright keeps an event loop running that other tests must not meet."""
    from playwright.sync_api import expect, sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """Fails its test on any console error, any dialog, or any request that is not for a file."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
    yield page
    page.close()
    assert trouble == []
