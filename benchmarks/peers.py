"""tdab-behave beside promptfoo and skillgrade, on the same work in the same run: python benchmarks/peers.py

Each trial gets its own copy of a 20-file workspace, runs one shell script there as its agent, and has three checks.
The peers are installed from npm into .tdab/peers/, and need Node 22.22 or later. No model is called.
"""

import argparse
import json
import os
import platform
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

PINNED = {"promptfoo": "0.126.0", "skillgrade": "0.3.0"}
LEAST_NODE = (22, 22)
FILES = 20
PROMPT = "Do the job."
CHECKS = [("done.txt", "finished"), ("count.txt", f"{FILES} fresh files"), ("src/module_00.py", "patched")]
"""A file, and a text that it must contain."""

# Its first argument is the seconds to sleep. Its second is the check to fail, from 1, or 0 for none.
AGENT = """#!/bin/sh
read -r prompt
pause=$1 spoil=$2 state=fresh
[ "$pause" = 0 ] || sleep "$pause"
[ -e count.txt ] && state=used
[ "$spoil" = 2 ] && state=spoilt
set -- src/*
echo "$# $state files" > count.txt
[ "$spoil" = 1 ] || echo finished > done.txt
[ "$spoil" = 3 ] || echo '# patched' >> src/module_00.py
echo Done.
"""
# With its telemetry turned off, promptfoo still reports that fact. Here no request leaves, and none is waited for.
OFFLINE = """
globalThis.fetch = async () => new Response(null, { status: 204 });
require("node:net").Socket.prototype.connect = function () {
  process.nextTick(() => this.destroy(new Error("this benchmark is offline")));
  return this;
};
"""
PROVIDER = """
const fs = require("node:fs/promises"), os = require("node:os"), path = require("node:path");
const execFile = require("node:util").promisify(require("node:child_process").execFile);
module.exports = class {
  constructor(options) { this.argv = options.config.argv; }
  id() { return "agent"; }
  async callApi(prompt) {
    const workspace = await fs.mkdtemp(path.join(os.tmpdir(), "trial-"));
    await fs.cp(path.join(__dirname, "start"), workspace, { recursive: true });
    const running = execFile(this.argv[0], this.argv.slice(1), { cwd: workspace });
    running.child.stdin.on("error", () => {}).end(prompt);
    return { output: (await running).stdout, metadata: { workspace } };
  }
};
"""
ASSERTIONS = """
const fs = require("node:fs/promises"), path = require("node:path");
exports.contains = async (output, { config, providerResponse }) => {
  const file = path.join(providerResponse.metadata.workspace, config.file);
  return (await fs.readFile(file, "utf8").catch(() => "")).includes(config.text);
};
exports.afterEach = async ({ result }) => {
  await fs.rm(result.response.metadata.workspace, { recursive: true });
};
"""


@dataclass(frozen=True)
class Work:
    trials: int
    jobs: int
    sleep: int = 0
    spoil: int = 0

    def agent(self, folder):
        return [str(folder / "agent" / "agent.sh"), str(self.sleep), str(self.spoil)]


WORKLOADS = {
    "100 trials, 8 at once, instant agent": Work(100, 8),
    "100 trials, 50 at once, agent sleeps 2 s": Work(100, 50, sleep=2),
}


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content if isinstance(content, str) else json.dumps(content))


def workspace(under):
    return {f"{under}/src/module_{n:02}.py": f"def number():\n    return {n}\n" * 20 for n in range(FILES)}


class Ours:
    """A tool writes its project and gives its command. Afterwards it tells, for each trial, which checks passed."""

    name = "tdab-behave"

    def command(self, folder, work, peers):
        steps = ['Given the kata "shop"', f'When the agent is asked "{PROMPT}"']
        steps += [f'Then the file "{file}" contains "{text}"' for file, text in CHECKS]
        profile = {"type": "command", "command": work.agent(folder)}
        files = {
            "behave.ini": "[behave]\nrunner = tdab_behave:Runner\n",
            "steps/built_in.py": "import tdab_behave.steps\n",
            "tdab.yaml": {"agent": "mine", "trials": work.trials, "jobs": work.jobs, "agents": {"mine": profile}},
            "features/job.feature": "\n".join(["Feature: Job", "Scenario: Job", *steps, ""]),
        }
        write(folder, files | workspace("katas/shop/start"))
        return [Path(sys.executable).with_name("behave"), "features"]

    def results(self, folder):
        [file] = folder.glob(".tdab/runs/*/results.json")
        [scenario] = json.loads(file.read_text())["scenarios"]
        return [[each["verdict"] == "met" for each in trial["criteria"]] for trial in scenario["trials"]]


class Promptfoo:
    """It has no workspaces for a command, so a provider makes each one, and a hook removes it."""

    name = "promptfoo"

    def command(self, folder, work, peers):
        check = {"type": "javascript", "value": "file://assertions.cjs:contains"}
        config = {
            "prompts": [PROMPT],
            "providers": [{"id": "file://provider.cjs", "config": {"argv": work.agent(folder)}}],
            "tests": [{"assert": [check | {"config": {"file": file, "text": text}} for file, text in CHECKS]}],
            "extensions": ["file://assertions.cjs:afterEach"],
        }
        write(folder, {"config.json": config, "provider.cjs": PROVIDER, "assertions.cjs": ASSERTIONS})
        write(folder, workspace("start"))
        options = f"-c config.json --repeat {work.trials} -j {work.jobs} -o results.json"
        return [peers / "promptfoo", "eval", *options.split(), "--no-cache", "--no-table", "--no-progress-bar"]

    def results(self, folder):
        trials = json.loads((folder / "results.json").read_text())["results"]["results"]
        return [[each["pass"] for each in trial["gradingResult"]["componentResults"]] for trial in trials]


class Skillgrade:
    """One grader makes all three checks, as its manual shows, and starts no further process for them."""

    name = "skillgrade"

    def command(self, folder, work, peers):
        grader = ["checks= met=0"]
        for number, (file, text) in enumerate(CHECKS):
            grader += [
                f"content= passed=false; [ -f {file} ] && IFS= read -rd '' content < {file}",
                f'[[ $content == *"{text}"* ]] && passed=true met=$((met + 1))',
                rf'checks+="{"," * bool(number)}{{\"name\": \"{number}\", \"passed\": $passed}}"',
            ]
        grader.append(r'echo "{\"score\": $((met / 3)), \"details\": \"$met of 3\", \"checks\": [$checks]}"')
        task = {
            "name": "job",
            "instruction": PROMPT,
            "workspace": [{"src": "start/src", "dest": "src"}],
            "graders": [{"type": "deterministic", "run": "\n".join(grader), "weight": 1}],
        }
        defaults = {"agent": "command", "command": " ".join(work.agent(folder)), "provider": "local"}
        write(folder, {"eval.yaml": {"version": "1", "defaults": defaults, "tasks": [task]}} | workspace("start"))
        return [peers / "skillgrade", f"--trials={work.trials}", f"--parallel={work.jobs}", f"--output={folder}/out"]

    def results(self, folder):
        [file] = folder.glob("out/*/results/*.json")
        graded = (trial["grader_results"][0]["details"] for trial in json.loads(file.read_text())["trials"])
        return [["✓" in line for line in details.splitlines()[1:]] for details in graded]


TOOLS = (Ours(), Promptfoo(), Skillgrade())


def installed(folder):
    """The folder with the peers' commands."""
    node = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout.strip()
    if tuple(map(int, node[1:].split(".")[:2])) < LEAST_NODE:
        sys.exit(f"promptfoo needs Node {LEAST_NODE[0]}.{LEAST_NODE[1]} or later, and the one on the PATH is {node}.")
    manifests = {name: folder / "node_modules" / name / "package.json" for name in PINNED}
    if {name: json.loads(file.read_text())["version"] for name, file in manifests.items() if file.exists()} != PINNED:
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock"]
        subprocess.run(["npm", "install", "--prefix", folder, *quiet, *map("@".join, PINNED.items())], check=True)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}, Node {node}")
    return folder / "node_modules" / ".bin"


def measured(tool, work, peers, home):
    """Wall and CPU seconds. It is an error unless every trial ran, and every check said what it should."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve() / "shop"
        write(folder, {"agent/agent.sh": AGENT, "offline.cjs": OFFLINE})
        (folder / "agent/agent.sh").chmod(0o755)
        argv = tool.command(folder, work, peers)
        env = {
            "PATH": os.pathsep.join([str(Path(shutil.which("node")).parent), os.defpath]),
            "HOME": home,
            "LANG": "C.UTF-8",
            "NODE_OPTIONS": f"--require {folder}/offline.cjs",
            **{f"PROMPTFOO_DISABLE_{each}": "1" for each in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")},
        }
        before, started = cpu_seconds(), time.perf_counter()
        done = subprocess.run(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        seconds = time.perf_counter() - started, cpu_seconds() - before
        try:
            found = tool.results(folder)
        except (OSError, ValueError, LookupError, TypeError) as error:
            found = error
    if found != [[number != work.spoil for number in range(1, len(CHECKS) + 1)]] * work.trials:
        sys.exit(f"{tool.name} did not do {work}: {found}\n{(done.stdout + done.stderr).decode()[-3000:]}")
    return seconds


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each tool; 0 only proves the set-up")
    parser.add_argument("--peers", type=Path, default=Path(__file__).parent.parent / ".tdab/peers", metavar="DIR")
    args = parser.parse_args()
    peers = installed(args.peers.resolve())
    with tempfile.TemporaryDirectory() as home:
        # These runs also warm the caches, and let promptfoo make its database.
        for tool in TOOLS:
            for spoil in range(len(CHECKS) + 1):
                measured(tool, Work(2, 2, spoil=spoil), peers, home)
        print("Each tool passes the work, and fails each of the three checks when the agent spoils it.")
        for title, work in WORKLOADS.items() if args.repeats else ():
            rounds = [[measured(tool, work, peers, home) for tool in TOOLS] for _ in range(args.repeats)]
            print(f"\n{title}; median of {args.repeats}\n\n| Tool | Wall s | Range | CPU s |\n|---|---|---|---|")
            for tool, runs in zip(TOOLS, zip(*rounds, strict=True), strict=True):
                wall, cpu = zip(*runs, strict=True)
                print(
                    f"| {tool.name} {PINNED.get(tool.name) or version(tool.name)} | {statistics.median(wall):.2f} "
                    f"| {min(wall):.2f} to {max(wall):.2f} | {statistics.median(cpu):.2f} |"
                )


if __name__ == "__main__":
    main()
