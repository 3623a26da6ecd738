"""Starting a kata's test command on the bench. Plain pytest is forked from a process that has it imported."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import weakref
from collections.abc import Mapping
from contextlib import suppress

from tdab_behave.evidence.bench import Bench
from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.running import Completed
from tdab_behave.workspace.store import Files
from tdab_behave.workspace.workspace import Workspace

_PLAIN_PYTEST = re.compile(r"(python3? -m )?pytest((?: [\w ./:=,'\"-]*)?)")
_START_SECONDS = 30
_LONGEST_OUTPUT = 200_000


def launch(
    bench: Bench, workspace: Workspace, files: Files, command: str, env: Mapping[str, str], seconds: float, cpu: int = 0
) -> Completed:
    """Run the command with `env` added, and end what it leaves running. `cpu` limits each process's CPU seconds."""
    plain = _PLAIN_PYTEST.fullmatch(command.strip())
    if plain and _server_is_alike(workspace, files, bench):
        if bench not in _servers:
            _servers[bench] = _Server(workspace)
        request = {"arguments": shlex.split(plain[2]), "as_module": bool(plain[1]), "env": env, "cpu_seconds": cpu}
        if done := _servers[bench].run(request, seconds):
            return done
        del _servers[bench]
    leader = workspace.tmp / "leader"
    prelude = f"echo $$ > {shlex.quote(str(leader))}\n" + (f"ulimit -t {cpu}\n" if cpu else "")
    done = workspace.with_env(env).shell(prelude + command, Deadline(seconds))
    if not workspace.confinement:  # Confined processes end with their namespace.
        with suppress(OSError, ValueError):
            os.killpg(int(leader.read_text()), signal.SIGKILL)
    return done


def _server_is_alike(workspace: Workspace, files: Files, bench: Bench) -> bool:
    """Not if the kata picks another Python, or has a module that would shadow one that the server has imported."""
    if not workspace.env["PATH"].startswith(f"{bench.scratch.python}/bin:"):
        return False
    depth = None if os.pathsep in workspace.env["PYTHONPATH"] else 1
    names = {name for path in files if path.endswith(".py") for name in path.removesuffix(".py").split("/")[:depth]}
    return names.isdisjoint(sys.stdlib_module_names) and "sitecustomize" not in names


class _Server:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        argv = workspace.command_line(["python", "-P", "-m", "runlog.server"])
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(
            argv, cwd=workspace.path, env=workspace.env, stdin=pipe, stdout=pipe, stderr=nowhere, bufsize=0
        )
        weakref.finalize(self, _stop, self._process)

    def run(self, request: Mapping[str, object], seconds: float) -> Completed | None:
        """None if the server has died, as when a test kills its parent."""
        assert self._process.stdin and self._process.stdout
        output = self._workspace.tmp / "output"
        places = {"output": str(output), "folder": str(self._workspace.path), "seconds": seconds}
        try:
            self._process.stdin.write(json.dumps({**request, **places}).encode() + b"\n")
            poll = select.poll()
            poll.register(self._process.stdout, select.POLLIN)
            exit_code = json.loads(
                self._process.stdout.readline() if poll.poll((seconds + _START_SECONDS) * 1e3) else ""
            )
            with open(os.open(output, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                file.seek(max(0, output.stat().st_size - _LONGEST_OUTPUT))
                text = file.read().decode(errors="replace")
        except (OSError, ValueError):
            return None
        return Completed(exit_code, text, "", f"the time limit of {seconds:g} s" if exit_code is None else None)


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


_servers: weakref.WeakKeyDictionary[Bench, _Server] = weakref.WeakKeyDictionary()
