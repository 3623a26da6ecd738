"""Whether a command line looks as if it ran tests. It is asked only where no probe saw a run."""

import ast
import re
from collections.abc import Mapping

from tdab_behave.evidence.suite.printed import read_output
from tdab_behave.transcripts.shell import Command, Reach, effects_of

_RUNNERS = {"pytest", "py.test", "unittest", "jest", "vitest", "mocha", "ava", "rspec", "phpunit", "gotestsum", "ctest"}
_WRAPPERS = {"tox", "nox"}
_WITH_A_TEST_VERB = {
    "npm", "pnpm", "yarn", "bun", "deno", "make", "just", "task", "rake", "hatch", "pdm", "go", "cargo", "mix",
    "mvn", "mvnw", "gradle", "gradlew", "dotnet", "swift", "sbt",
}  # fmt: skip
_VERB = re.compile(r"(.*:)?(t|tests?|verify|jest|vitest)([:_-].*)?")
_INTERPRETER = re.compile(r"python[\d.]*|node|(ba|z)?sh")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCRIPT = re.compile(r"(?<![a-z])tests?(?![a-z])")
_IDLE = {"--collect-only", "--co", "--listTests", "--version", "--help", "-h", "-DskipTests", "--no-run", "-list"}
_ONLY_SHOWING = {
    "echo", "printf", "cat", "head", "tail", "grep", "rg", "sed", "awk", "less", "ls", "cd", "git", "gh", "curl", "tee",
    "true", "test", "[", "find", "wc", "sort", "diff", "cp", "mv", "rm", "mkdir", "touch", "sleep", "pwd", "which",
    "exit", "set", "false", "",
}  # fmt: skip
_MAY_LOSE_THE_PROBE = re.compile(
    r"\b(env|unset|source|exec|sudo|nohup|run|uvx|npx)\s|PATH|NODE_OPTIONS|RUNLOG"
    r"|python\S* -(?![mc] )|(?<![&>|])&(?![&>])"
)


def starts_tests(line: str) -> bool:
    """It names a runner, a build tool's `test`, or a script with "test" in its name."""
    return any(map(_starts_tests, effects_of(line).commands))


def names_a_runner(line: str) -> bool:
    """It starts a runner itself, and not a script or a recipe that might print anything."""
    return any(_starts_tests(each) and _is_runner(each) for each in effects_of(line).commands)


def ends_with_a_runner(line: str) -> bool:
    """The line's exit code is a runner's own: nothing comes after it, and nothing before it can have stopped it."""
    commands = [each for each in effects_of(line).commands if each.program != "cd"]
    return bool(commands) and _is_runner(commands[-1]) and (len(commands) == 1 or not commands[-1].joined_by)


def could_run_tests(line: str, files: Mapping[str, str] | None = None) -> bool:
    """False where any output that looks like a test run was only quoted: by `echo`, `cat` or a script in `files`."""
    commands = (each for each in effects_of(line).commands if each.program not in _ONLY_SHOWING)
    return any(_IDLE.isdisjoint(each.words) and not _is_inert_script(each, files or {}) for each in commands)


def would_be_logged(line: str, files: Mapping[str, str]) -> bool:
    """Each run that it, or a wrapper in `files`, could start is by a runner with a probe, and in the foreground."""
    starters = [each for each in effects_of(line).commands if _starts_tests(each)]
    if not starters or _MAY_LOSE_THE_PROBE.search(line):
        return False
    wrapped = [text for each in starters if (text := _wrapped(each, files)) is not None]
    plain = [each for each in starters if _is_runner(each) and each.words[0] in ("pytest", "unittest", "node")]
    return len(plain) + len(wrapped) == len(starters) and all(would_be_logged(text, {}) for text in wrapped)


def _script(command: Command, files: Mapping[str, str]) -> tuple[str, str | None]:
    """The name of the script that it runs, and its text if that is known."""
    script, *rest = command.words[bool(_INTERPRETER.fullmatch(command.program)) :] or [""]
    in_workspace = files.get(script.removeprefix("./")) if command.cwd == "." else None
    return script, None if command.expanded else rest[0] if script == "-c" and rest else in_workspace


def _wrapped(command: Command, files: Mapping[str, str]) -> str | None:
    """The command lines behind a shell script, or behind `make`: all of the Makefile's recipes."""
    if command.program != "make":
        script, text = _script(command, files)
        return text if script.endswith(".sh") else None
    text = "\n".join(files.get(name, "") for name in ("GNUmakefile", "makefile", "Makefile"))
    plain = all(map(str.isalnum, command.words)) and not re.search(r"\$|;|include|export|PATH", text)
    if not (plain and files and command.cwd == "."):
        return None
    return "\n".join(re.findall(r"(?m)^\t[@-]*(.*)", text))


def _is_inert_script(command: Command, files: Mapping[str, str]) -> bool:
    """It only prints, or only defines tests, as when a file of pytest's is handed to `python`."""
    if (wrapped := _wrapped(command, files)) is not None:
        return not could_run_tests(wrapped)
    if not command.program.startswith("python") or (text := _script(command, files)[1]) is None:
        return False
    try:
        top = [each for each in ast.parse(text).body if not isinstance(each, _DEFINITIONS)]
    except (SyntaxError, ValueError, RecursionError):
        return False
    acts = (node for each in top for node in ast.walk(each) if isinstance(node, ast.Call | ast.Assert))
    return all(isinstance(node, ast.Call) and ast.unparse(node.func) == "print" for node in acts)


def may_quote_results(line: str) -> bool:
    """What looks like a runner's output may be the line's own words, or a file that it shows without running tests."""
    effects = effects_of(line)
    said = (" ".join(each.words[1:]) for each in effects.commands if each.program in ("echo", "printf"))
    written = {target for each in effects.commands for _, target in each.redirects}
    shows_old_file = any(each.path not in written for each in effects.reads)
    return (shows_old_file and not effects.unseen_changers and not starts_tests(line)) or any(map(read_output, said))


def surely_runs(line: str, test_command: str) -> bool:
    """It starts, whatever else happens, with the one simple command that is `test_command`."""
    wanted, given = effects_of(test_command).commands, effects_of(line).commands
    sure = [each.words for each in given if each.reach is Reach.SURELY and each.cwd == "."]
    return len(wanted) == 1 and wanted[0].words in sure


def _is_runner(command: Command) -> bool:
    return command.program in _RUNNERS or (command.program == "node" and "--test" in command.words)


def _starts_tests(command: Command) -> bool:
    program, arguments = command.program, command.words[1:]
    if program in _ONLY_SHOWING or not _IDLE.isdisjoint(arguments):
        return False
    if program in _WITH_A_TEST_VERB:
        return any(_VERB.fullmatch(word) for word in arguments) and "install" not in arguments[:1]
    script = arguments[0].rpartition("/")[2] if arguments and _INTERPRETER.fullmatch(program) else program
    return _is_runner(command) or program in _WRAPPERS or _SCRIPT.search(script) is not None
