"""A person at a terminal that runs behave, with an editor."""

import re
from pathlib import Path

import pexpect


class Person:
    def __init__(self, line, cwd, env):
        self.terminal = pexpect.spawn("bash", ["-c", line], cwd=cwd, env=env, encoding="utf-8", timeout=120)

    def take_baton(self):
        """Gives what the terminal told them."""
        self.terminal.expect_exact("On the record:")
        brief = self.terminal.before
        self.workspace = Path(re.search(r"any editor, in: +(\S+)", brief)[1])
        self.activate = re.search(r"first read: +(\. \S+)", brief)[1]
        return brief

    def write(self, path, text):
        """As editors do: to a file beside it, which is then renamed."""
        file = self.workspace / path
        file.parent.mkdir(exist_ok=True)
        draft = file.with_name(f"{file.name}~")
        draft.write_text(text)
        draft.rename(file)

    def save(self, path, text):
        self.write(path, text)
        self.sees(f"saved {path}")

    def sees(self, text):
        self.terminal.expect_exact(text)

    def finish(self):
        """Gives behave's exit code, and the rest of what it printed."""
        self.terminal.expect(pexpect.EOF)
        self.terminal.close()
        return self.terminal.exitstatus, self.terminal.before

    def close(self):
        self.terminal.close(force=True)
