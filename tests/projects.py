"""A user's project, driven through `behave` and `tdab` in a scrubbed environment."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import dedent

import yaml

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
TOOLS = ROOT / "tests" / "tools" / "node_modules"
BIN = Path(sys.executable).parent

PROFILES = {
    "instant": {"type": "scripted"},
    "rehearsal": {"type": "claude-code", "model": "scripted"},
}


@dataclass
class Run:
    exit_code: int
    output: str
    folder: Path | None

    @cached_property
    def results(self):
        assert self.folder, self.output
        return json.loads((self.folder / "results.json").read_text())

    @property
    def scenarios(self):
        return {scenario["name"]: scenario for scenario in self.results["scenarios"]}

    @property
    def scenario(self):
        [only] = self.results["scenarios"]
        return only

    @property
    def trial(self):
        [only] = self.scenario["trials"]
        return only

    @property
    def verdicts(self):
        """The only trial's verdict on each criterion, by its sentence."""
        return {criterion["text"]: criterion["verdict"] for criterion in self.trial["criteria"]}


class Project:
    def __init__(self, path):
        self.path = path
        self.home = path.parent / "home"
        self.temporary = Path(tempfile.gettempdir()) / f"t{os.urandom(6).hex()}"
        self.home.mkdir(parents=True, exist_ok=True)
        folders = [str(BIN), str(TOOLS / ".bin"), *os.defpath.split(os.pathsep), "/usr/local/bin"]
        folders += [str(Path(node).parent)] if (node := shutil.which("node")) else []
        self.env = {"PATH": os.pathsep.join(folders), "HOME": str(self.home), "LANG": "C.UTF-8"}
        self.write("behave.ini", "[behave]\npaths = features\nrunner = tdab_behave:Runner\n")
        self.write("steps/tdab_steps.py", "import tdab_behave.steps\n")
        self.settings()

    def write(self, path, text, executable=False):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dedent(text).lstrip("\n"))
        file.chmod(0o755 if executable else 0o644)
        return file

    def settings(self, agents=None, **keys):
        self.write("tdab.yaml", yaml.safe_dump({"agent": "instant", **keys, "agents": PROFILES | (agents or {})}))

    def copy(self, path, source=ROOT):
        """Take a kata, guidance or feature of the product's own, such as `katas/miles-to-km`."""
        shutil.copytree(source / path, self.path / path, dirs_exist_ok=True)

    def kata(self, name="shop", files=None, script=None, **keys):
        """A Python kata with a task "job". `files` are by path within the kata, and `script` is a list of actions."""
        spec = {"test": "python -m pytest", "tests": ["tests/**"], "source": ["src/**"], **keys}
        defaults = {
            "kata.yaml": yaml.safe_dump({key: value for key, value in spec.items() if value is not None}),
            "start/pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
            "tasks/job.md": "Do the job.\n",
            "scripts/job.yaml": yaml.safe_dump(script or [{"say": "Done."}], sort_keys=False),
        }
        for path, text in (defaults | (files or {})).items():
            self.write(f"katas/{name}/{path}", text)

    def scenario(self, *steps, tags="", name="The work"):
        lines = "".join(f"    {line}\n" for step in steps for line in dedent(step).strip("\n").splitlines())
        self.write("features/work.feature", f"Feature: Work\n  {tags}\n  Scenario: {name}\n{lines}")

    def check(self, *sentences, given=(), arguments=()):
        """Give the agent the task "job" of the kata "shop", and decide these sentences."""
        steps = ['Given the kata "shop"', *given, 'When the agent is given the task "job"']
        self.scenario(*steps, *(f"Then {sentence}" for sentence in sentences))
        return self.behave(*arguments)

    def behave(self, *arguments, **options):
        return self.run("behave", *arguments, **options)

    def tdab(self, *arguments, **options):
        return self.run("tdab", *arguments, **options)

    def run(self, program, *arguments, env=None, cwd=None):
        """The run's `folder` is the run folder that the command made, if it made one."""
        before = set(self.runs())
        done = subprocess.run(
            [BIN / program, *map(str, arguments)],
            cwd=cwd or self.path,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=600,
        )
        return Run(done.returncode, done.stdout, max(set(self.runs()) - before, default=None))

    def start(self, *arguments, program="behave", **options):
        """Like `run`, but left running. Its temporary folders are under `self.temporary`."""
        self.temporary.mkdir(exist_ok=True)
        env = self.env | {"TMPDIR": str(self.temporary)}
        pipe = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([BIN / program, *map(str, arguments)], cwd=self.path, env=env, **pipe, **options)

    def own_agent(self, script, *arguments, env=None, **settings):
        """Make a shell script the `command` agent, and give the kata "shop"."""
        self.write("agent.sh", f"#!/bin/bash\n{dedent(script)}\n", executable=True)
        mine = {"type": "command", "command": ["./agent.sh", *map(str, arguments)], "env": env or {}}
        self.settings(agent="mine", agents={"mine": mine}, **settings)
        self.kata()

    def runs(self):
        return sorted(file.parent for file in self.path.glob(".tdab/runs/*/results.json"))
