"""What the command lines of a recording say of its test runs, beyond what their output shows."""

import re
import shlex

from tdab_behave.evidence.suite.invocations import names_a_runner, starts_tests
from tdab_behave.transcripts.events import Call, Tool
from tdab_behave.transcripts.shell import Command, effects_of

_RECIPES = re.compile(
    r"(make|just|task|rake|tox|nox|pre-commit|mvnw?|gradlew?|docker|xargs|ssh|eval"
    r"|(npm|pnpm|yarn|bun|deno|mix|hatch|pdm) "
    r"(?!(install|i|ci|add|remove|ls|list|view|credo|dialyzer|compile|deps\S*)\b)"
    r"(?!(run )?(lint|format|fmt|typecheck|build)\S*( |$))\S+)( |$)"
)
_RUNNING_TOOL = re.compile(r"(?<!la)test|exec|shell|terminal|command|run", re.IGNORECASE)
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|(ba|z|da)?sh")
_CHOOSING = re.compile(
    r"(-[kmt]|-run|--(lf|last-failed|sw|deselect|ignore(-glob)?|testNamePattern|testPathPatterns?|test-name-pattern"
    r"|onlyChanged|changed|findRelatedTests|filter|grep|tests?|project|package|workspace)|-Dtest)(=.*)?|-k.+"
)
_TAKES_A_VALUE = re.compile(
    r"-[npWrc]|-count|-timeout|--(tb|cov|cov-report|maxfail|timeout|reporter|color|seed|durations|dist|rootdir)"
)
_WHOLE = re.compile(r"(\./)?(tests?|spec|__tests__|\.\.\.|\.)?/?|run|discover|verify|clean|t|jest|vitest|--")


def may_hide_a_run(call: Call) -> bool:
    """It starts a script, a recipe or a server's tool, which could run the tests and print nothing that shows it."""
    if call.refused:
        return False
    if call.command is None:
        return call.tool is Tool.MCP and _RUNNING_TOOL.search(call.name) is not None
    effects = effects_of(call.command)
    return any(_RECIPES.match(" ".join([each.program, *each.words[1:]])) for each in effects.commands) or any(
        map(_is_a_script, effects.unseen_changers)
    )


def _is_a_script(command: Command) -> bool:
    if not command.words or "/" in command.words[0] or command.words[0] in command.expanded:
        return "/bin/" not in "".join(command.words[:1]) or _INTERPRETER.fullmatch(command.program) is not None
    if command.stdin or "-c" in command.words or "-e" in command.words:
        return re.search("test|subprocess|child_process", f"{command.words} {command.stdin}") is not None
    return _INTERPRETER.fullmatch(command.program) is not None


def chooses_tests(line: str) -> bool:
    """Each run in it names some of the tests, by their path or by an option."""
    return all(map(_chooses, _runs_in(line)))


def takes_in(call: Call, earlier: Call) -> bool:
    """Whether it ran all the tests that an earlier call did: by the same runner, with the same choice or with none."""

    def covers(run: Command, other: Command) -> bool:
        return (run.program, run.cwd) == (other.program, other.cwd) and (
            _selection(run) == _selection(other) or (names_a_runner(shlex.join(run.words)) and not _chooses(run))
        )

    if call.command == earlier.command:
        return True
    runs, others = _runs_in(call.command or ""), _runs_in(earlier.command or "")
    return bool(others) and call.cwd == earlier.cwd and all(any(covers(run, each) for run in runs) for each in others)


def _runs_in(line: str) -> list[Command]:
    return [each for each in effects_of(line).commands if starts_tests(shlex.join(each.words))]


def _selection(command: Command) -> list[str]:
    """Its arguments, without the options that only shape the output."""
    return [word for word in command.words[1:] if not word.startswith("-") or _CHOOSING.fullmatch(word)]


def _chooses(command: Command) -> bool:
    arguments = command.words[1:]
    for before, word in zip(["", *arguments], arguments, strict=False):
        if _CHOOSING.fullmatch(word) and (command.program, word) != ("node", "--test"):
            return True
        if not (word.startswith("-") or _TAKES_A_VALUE.fullmatch(before) or _WHOLE.fullmatch(word)):
            return not (_INTERPRETER.fullmatch(command.program) and word is arguments[0] and word.endswith(".sh"))
    return False
