"""A team's own program as the judge."""

import os
import re
import shutil
from pathlib import Path

from tdab_behave.agents.own_program import SCRIPTS
from tdab_behave.agents.service import Answer
from tdab_behave.errors import Fault, Refusal
from tdab_behave.judge.providers.provider import Provider, Question
from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.running import run
from tdab_behave.transcripts.events import Usage
from tdab_behave.workspace.store import digest_of

_MAX_READ_BYTES = 1_000_000


class Command(Provider):
    """It starts in the project, reads the prompt on standard input, and prints its reply."""

    def preflight(self) -> None:
        if not self.profile.command:
            raise Refusal('a judge of the type "command" needs the key "command", such as [python, judge.py].')
        self._program()
        for word in self.profile.command[1:2]:
            if word.endswith(SCRIPTS) and " " not in word and not (self.scratch.project / word).exists():
                raise Refusal(f"the judge's script \"{word}\" is not there. Give its path from the project's folder.")

    def identity(self) -> object:
        return [self.profile.command, self.profile.environment()]

    def sources(self) -> dict[str, str]:
        """The program, and each file that its command line names, also inside a shell's `-c` or as a Python module."""
        arguments = self.profile.command[1:]
        words = [word for argument in arguments for word in re.split(r"""[\s"'=;|&<>()]+""", argument)]
        modules = [f"{name.replace('.', '/')}.py" for name in re.findall(r"(?:^|\s)-m\s+([\w.]+)", " ".join(arguments))]
        files = {name: self.scratch.project / name for name in (self._program(), *arguments, *words, *modules)}
        return {name: _stamp(file) for name, file in files.items() if os.path.isfile(file) and os.access(file, os.R_OK)}

    def inputs(self, before: dict[str, str]) -> dict[str, str]:
        # A file that changed while it answered is its log, unless it is code that someone has just edited.
        after = self.sources()
        code = {name for name in before if name.endswith(SCRIPTS) or os.access(self.scratch.project / name, os.X_OK)}
        return {name: stamp for name, stamp in before.items() if name in code or after.get(name) == stamp}

    def ask(self, question: Question, seconds: float) -> Answer:
        argv = [self._program(), *self.profile.command[1:]]
        done = run(argv, cwd=self.scratch.project, env=self._env(), deadline=Deadline(seconds), stdin=question.text)
        if done.exit_code != 0 or done.overrun:
            raise Fault(f"{self.profile.command[0]} {done.complaint}")
        return Answer(done.stdout, Usage())

    def _env(self) -> dict[str, str]:
        own = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
        return self.scratch.environment | own | self.profile.environment()

    def _program(self) -> str:
        name = self.profile.command[0]
        found = shutil.which(self.scratch.project / name if os.sep in name else name, path=self._env()["PATH"])
        if found is None:
            raise Refusal(
                f'the judge\'s program "{name}" is not found, or lacks the run bit. For a file, write ./NAME.'
            )
        return str(found)


def _stamp(file: Path) -> str:
    status = file.stat()
    return (
        f"{status.st_size}@{status.st_mtime_ns}" if status.st_size > _MAX_READ_BYTES else digest_of(file.read_bytes())
    )
