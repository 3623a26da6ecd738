"""The true outcome of each test: the kata's test command, run on a copy of a snapshot."""

import json
import re
import time
from pathlib import Path

import msgspec
from msgspec import Struct, structs
from wcmatch import glob

from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.builds import output_folders, unbuilt
from tdab_behave.evidence.suite.languages import Language, language_of
from tdab_behave.evidence.suite.launching import launch
from tdab_behave.evidence.suite.logs import STOPPED, parse_log
from tdab_behave.evidence.suite.printed import COLOUR, read_output
from tdab_behave.evidence.suite.results import LoadError, Results, failure_in
from tdab_behave.evidence.suite.roles import Role, is_code, role_of
from tdab_behave.evidence.suite.witness import read_log
from tdab_behave.processes.running import Completed
from tdab_behave.workspace.kata import KataSpec
from tdab_behave.workspace.python import probe_environment
from tdab_behave.workspace.snapshots import remove
from tdab_behave.workspace.store import Files, delta, tree_digest

_NOT_INSTALLED = re.compile(
    r"No module named pytest|(command|: \w+:) not found|Missing script|could not determine exec"
)
# As javac, the C and Swift compilers, tsc, the .NET compilers, rustc and kotlinc word it.
_COMPILE_ERROR = re.compile(
    r"(?:\.\w+(?::\d+)+:|\.\w+\(\d+,\d+\):) error(?: [A-Z]+\d+)?: (.*)|^error\[E\d+\]: (.*)|^e: \S+\.kt:\S* (.*)",
    re.MULTILINE,
)


class Plan(Struct, frozen=True):
    """How a run departs from the kata's own command."""

    only: tuple[str, ...] = ()
    """Test files for pytest to run in place of those that the command picks."""
    fail_fast: bool = False
    lines: bool = False
    """Note which lines run."""
    cpu_seconds: int = 0


class Execution(Struct, frozen=True):
    """One run of the kata's test command."""

    results: Results | None
    """None if the runner's results cannot be read."""
    exit_code: int | None
    ending: str
    """How the command ended, with the last of what it printed."""
    seconds: float
    runner_missing: bool = False
    notes: dict[str, str] = {}
    """The digest, in the store, of each file of notes or coverage that the run left, by name."""
    root: str = ""
    """The folder that it ran in."""
    reported: bool = False
    """Its results come from a probe or a JUnit report, and not from what the command printed."""

    def known(self) -> Results:
        if self.results is None:
            advice = "" if self.runner_missing else '. For a runner with no probe, set "junit" in kata.yaml'
            raise Unknown(f"no test results could be read: the test command {self.ending}{advice}")
        return self.results


def outcomes(evidence: Evidence, files: Files) -> Results:
    """What each test does with these files. Unknown if the runner is missing, or its results cannot be read."""
    return execute(evidence, files, Plan()).known()


def execute(evidence: Evidence, files: Files, plan: Plan) -> Execution:
    run = _once(evidence, files, plan)
    if run.exit_code == 0 and not run.reported and _is_hollow(evidence, files, plan, run):
        return structs.replace(run, results=Results())
    if run.exit_code == 4 and "unrecognized arguments" in run.ending and not _has_new_set_up(evidence, files):
        return structs.replace(run, results=None, runner_missing=True)  # The kata asks for a plugin that pytest lacks.
    return run


def _has_new_set_up(evidence: Evidence, files: Files) -> bool:
    return any(
        role_of(path, evidence.kata.spec) is Role.SET_UP for path in delta(evidence.whole.start.tree, files.tree)
    )


def _is_hollow(evidence: Evidence, files: Files, plan: Plan, run: Execution) -> bool:
    """The set-up was changed, and now the command ends just the same whatever the test files hold."""
    if not _has_new_set_up(evidence, files):
        return False
    spoilt = {path: ")(" for path in files if role_of(path, evidence.kata.spec) is Role.TEST}
    return bool(spoilt) and _once(evidence, files.with_texts(spoilt), plan).ending == run.ending


def _once(evidence: Evidence, files: Files, plan: Plan) -> Execution:
    """Each distinct content is run once, however many trials and checks ask."""
    spec = evidence.kata.spec
    if spec.test is None:
        raise Unknown('there is no kata with a "test" command')
    files = unbuilt(files, spec)
    key = msgspec.json.encode(["tests", spec, evidence.dossier.origin, tree_digest(files.tree), plan]).decode()
    stored = evidence.scratch.once(key, lambda: msgspec.json.encode(_execute(evidence, files, plan)))
    return msgspec.json.decode(stored, type=Execution)


def _execute(evidence: Evidence, files: Files, plan: Plan) -> Execution:

    spec, store = evidence.kata.spec, evidence.scratch.store
    with evidence.bench.holding(files) as bare:
        logs, notes = bare.tmp / "logs", bare.tmp / "notes"
        for stale in (logs, notes, *_reports(bare.path, spec), *(bare.path / each for each in output_folders(files))):
            remove(stale)
        logs.mkdir()
        notes.mkdir()
        probed = probe_environment(bare.env, bare.room, bare.path, logs)
        workspace = bare.with_env(probed | {"RUNLOG_NOTES": str(notes / "python.jsonl")})
        env = {"RUNLOG_PLAN": json.dumps(structs.asdict(plan))} | ({"RUNLOG_LINES": str(notes)} if plan.lines else {})
        # Go has no probe, and names the tests that pass only when it is verbose.
        env["GOFLAGS"] = f"{bare.env.get('GOFLAGS', '')} -v".strip()
        started = time.monotonic()
        done = launch(evidence.bench, workspace, files, spec.test or "", env, spec.test_timeout, plan.cpu_seconds)
        seconds = time.monotonic() - started
        tests = [path for path in files if is_code(path) and role_of(path, spec) is Role.TEST]
        logged = _from_logs(logs, spec)
        all_probed = logged and Language.OTHER not in map(language_of, tests)
        results = logged if all_probed else _from_junit(bare.path, files, spec) or logged
        kept = {file.name: store.put(read_log(file)) for file in notes.glob("*.json*")}
    reported = results is not None
    missing = results is None and (done.exit_code in (126, 127) or bool(_NOT_INSTALLED.search(done.output)))
    results = results or _from_output(done) or _from_the_compiler(done)
    if results is None and not missing and not any(role_of(path, spec) is Role.TEST for path in files):
        results = Results()  # With no test to run, a runner may report nothing at all.
    ending = " ".join(COLOUR.sub("", done.complaint).replace(f"{bare.path}/", "").split())
    ending = ending if len(ending) < 600 else f"{ending[:340]} … {ending[-250:]}"
    if done.overrun:
        results = structs.replace(results or Results(), unfinished=f"the tests ran past {done.overrun}")
    elif results and results.unfinished == STOPPED:
        results = structs.replace(results, unfinished=f"{STOPPED}: the command {ending}")
    missing = missing and results is None
    return Execution(results, done.exit_code, ending, seconds, missing, kept, str(bare.path), reported)


def _reports(folder: Path, spec: KataSpec) -> list[Path]:

    names = (
        glob.glob(spec.junit, root_dir=folder, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE) if spec.junit else []
    )
    return [folder / name for name in sorted(names) if (folder / name).resolve().is_relative_to(folder)]


def _from_junit(folder: Path, files: Files, spec: KataSpec) -> Results | None:
    if not (reports := _reports(folder, spec)):
        return None
    from tdab_behave.evidence.suite.junit import read_junit

    return read_junit({str(report.relative_to(folder)): read_log(report) for report in reports}, files, spec)


def _from_logs(folder: Path, spec: KataSpec) -> Results | None:
    """All the runs that the command made, as one."""
    runs = [parse_log(read_log(log), spec).results for log in folder.glob("*.log")]
    if not runs:
        return None
    cases = tuple(case for run in runs for case in run.cases)
    errors = tuple(error for run in runs for error in run.load_errors)
    return Results(cases, errors, next((run.unfinished for run in runs if run.unfinished), None))


def _from_the_compiler(done: Completed) -> Results | None:
    if not (done.exit_code and (found := _COMPILE_ERROR.search(COLOUR.sub("", done.output)))):
        return None
    message = next(each for each in found.groups() if each is not None)
    return Results(load_errors=(LoadError("", failure_in(message), message),))


def _from_output(done: Completed) -> Results | None:
    """Only output that names every test will do, or that tells of a build that failed."""

    printed = read_output(done.output)
    if printed is None:
        return None
    results = printed.results
    verbose_go = printed.verdict and "=== RUN " in done.output and "\npanic: " not in done.output
    if printed.whole or verbose_go or results.load_errors:
        return results
    return structs.replace(results, unfinished="the runner's output does not name every test") if results.red else None
