"""Checks that run a command, or the tests, on a copy of the files as the agent left them."""

import re

from tdab_behave.checks.registry import Setting, check
from tdab_behave.checks.searching import clipped, counted, some
from tdab_behave.errors import Refusal
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.hidden import hidden_outcomes
from tdab_behave.evidence.suite.outcomes import Plan, execute, outcomes
from tdab_behave.evidence.suite.results import State
from tdab_behave.reading.text import shown
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet

# As bash, dash and the `env` of a script's first line word it.
_NOT_FOUND = re.compile(r"(?<!\S)([^\s/]+): (?:command )?not found|env: \W?([\w.+-]+)\W?: No such file")


def _not_blank(setting: Setting, command: str) -> None:
    if not command.strip():
        raise Refusal("the command is empty, and would always succeed. Write one between the quotes.")


@check('the command "{command}" succeeds', validate=_not_blank)
def command_succeeds(evidence: Evidence, command: str) -> Verdict:
    """The shell command exits with 0, within the kata's `test_timeout`, on a copy of the workspace."""
    done = evidence.run(command)
    if done.exit_code == 0:
        return met(f'"{command}" exited with 0')
    lacking = done.exit_code == 127 and _machine_lacks(evidence, command, done.output)
    return (undecided if lacking else unmet)(f'"{command}" {done.complaint}')


def _machine_lacks(evidence: Evidence, command: str, output: str) -> bool:
    """A script that the workspace lacks is the agent's doing, and so is a program that only its own lines call for."""
    names = [found[1] or found[2] for found in _NOT_FOUND.finditer(output[-2000:])]
    added = (line for change in evidence.changes for _, line in change.added_lines)
    return bool(names) and (names[-1] in command or not any(names[-1] in line for line in added))


@check("the tests pass", needs=("test",))
def tests_pass(evidence: Evidence) -> Verdict:
    """The kata's tests run to their end, at least one passes, none fails, and the command exits with 0."""

    run = execute(evidence, evidence.files, Plan())
    if run.exit_code == 0 or run.results or run.runner_missing:
        results = run.known()
        if not results.green:
            return unmet(*some(map(clipped, results.problems)))
    if run.exit_code != 0:
        return unmet(f"the test command {run.ending}")
    skipped = len(results.having(State.SKIPPED))
    return met(counted(len(results.having(State.PASSED)), "test") + " passed" + f", {skipped} skipped" * bool(skipped))


@check("the tests fail", needs=("test",))
def tests_fail(evidence: Evidence) -> Verdict:
    """At least one of the kata's tests fails, or a test file does not load. It is unmet where there is no test."""

    results = outcomes(evidence, evidence.files)
    if results.red:
        return met(*some(map(clipped, results.problems)))
    if results.unfinished:
        return undecided(results.unfinished)
    return unmet(*results.problems or [f"{counted(len(results.having(State.PASSED)), 'test')} passed, and none failed"])


def _has_hidden_tests(setting: Setting) -> None:
    hidden = setting.kata.optional("hidden")
    if not setting.recorded and not (hidden and any(path.is_file() for path in hidden.rglob("[!.]*"))):
        place = shown(setting.kata.folder / "hidden") if setting.kata.folder else "a kata's hidden/"
        raise Refusal(f"there are no hidden tests. Put them in {place}, at the paths they would have in the workspace.")


@check("the hidden tests pass", needs=("test",), validate=_has_hidden_tests)
def hidden_tests_pass(evidence: Evidence) -> Verdict:
    """Every test in the kata's `hidden/` runs and passes on the agent's source, unless its own file marks it to skip.

    The agent's own tests are put back as they were at the start, and so is its test set-up, unless the hidden tests
    need that to load its source.
    """

    results = hidden_outcomes(evidence)
    if not results.green:
        return unmet(*some(map(clipped, results.problems)))
    if skipped := results.having(State.SKIPPED):
        return unmet(*some(f"{case} was skipped" for case in skipped))
    return met(f"{counted(len(results.cases), 'hidden test')} passed")
