"""Any interactive program, driven through a terminal. Its evidence is what it prints and what it changes."""

import os
import re
import select
import termios
import time
from contextlib import suppress

import pexpect
from msgspec import structs

from tdab_behave.agents.agent import Engagement
from tdab_behave.agents.command import Command
from tdab_behave.agents.screen import COLUMNS, ROWS, Screen
from tdab_behave.errors import Fault, Overrun, Refusal
from tdab_behave.processes.deadline import Deadline
from tdab_behave.processes.running import MAX_OUTPUT_BYTES
from tdab_behave.settings import Profile
from tdab_behave.transcripts.events import Message, Prompt
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.scratch import Scratch

QUIET_SECONDS = 0.5
"""A program is waiting once `ready` is on its screen and it has printed nothing for this long."""
_ECHO_SECONDS = 3.0
_LONGEST_LINE = 1023 if os.uname().sysname == "Darwin" else 4095


class Terminal(Command):
    """A `command` agent that stays for the whole conversation, at a terminal."""

    keys = Command.keys | {"ready"}

    def __init__(self, engagement: Engagement) -> None:
        super().__init__(engagement)
        self._ready = _ready(engagement.profile)
        self._screen = Screen()
        self._child: pexpect.spawn[bytes] | None = None
        self._unsent = b""
        self._printed = 0

    @classmethod
    def preflight(cls, profile: Profile, scratch: Scratch) -> str:
        _ready(profile)
        return super().preflight(profile, scratch)

    def take_turn(self, prompt: str, deadline: Deadline) -> None:
        self._events.append(Prompt(prompt))
        if self._child is None:
            self._start()
            self._await_ready(deadline)
        self._screen.mark()
        self._type(prompt, deadline)
        self._screen.mark(previews=True)
        self._unsent += b"\r"
        try:
            self._await_ready(deadline)
        finally:
            self._events.append(Message(self._reply(prompt)))

    def transcript(self) -> Transcript:
        return structs.replace(super().transcript(), agent="terminal")

    def close(self) -> None:
        if self._child:
            with suppress(pexpect.ExceptionPexpect):
                self._child.close(force=True)

    def _start(self) -> None:
        profile, workspace = self.engagement.profile, self._program.within(self.engagement.workspace)
        first, *rest = workspace.command_line(self._program.argv)
        env = {**workspace.env, "TERM": profile.environment().get("TERM", "xterm-256color")}
        self._child = pexpect.spawn(first, rest, cwd=str(workspace.path), env=env, dimensions=(ROWS, COLUMNS))
        os.set_blocking(self._child.child_fd, False)

    def _type(self, prompt: str, deadline: Deadline) -> None:
        assert self._child
        if not self._child.isalive():
            raise Fault(f"{self._name} had exited before it could be given this prompt. It printed: {self._tail}")
        # A control character would be taken for a key.
        text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", prompt.rstrip("\n")).encode(errors="replace")
        reads_lines = termios.tcgetattr(self._child.child_fd)[3] & termios.ICANON
        if reads_lines and max(map(len, text.split(b"\n"))) > _LONGEST_LINE:
            raise Fault(f"a terminal cuts a line after {_LONGEST_LINE} bytes. Give this prompt to it as a task.")
        if self._screen.takes_pastes:
            text = b"\x1b[200~" + text + b"\x1b[201~"
        elif b"\n" in text:
            raise Fault(f"{self._name} would take each line of this prompt for a turn. Give it to it as a task.")
        self._unsent += text
        # An Enter that comes hard on the text is taken for a part of the paste, and a late echo for the reply.
        patience, printed = Deadline(_ECHO_SECONDS), self._printed
        while self._exchange(deadline) or (self._printed == printed and patience.remaining and self._child.isalive()):
            if not (self._unsent or patience.remaining):
                return

    def _await_ready(self, deadline: Deadline) -> None:
        assert self._child
        with suppress(EOFError):
            while self._exchange(deadline, until_end=True) or not self._screen.shows(self._ready):
                pass
            return
        while self._child.isalive() and deadline.remaining:
            time.sleep(0.01)
        if self._child.exitstatus != 0:
            raise Fault(f"{self._name} exited with {self._child.exitstatus}: {self._tail}")

    def _exchange(self, deadline: Deadline, until_end: bool = False) -> bool:
        """Send and read what can be, and say whether anything moved within the quiet time."""
        assert self._child
        if not deadline.remaining:
            raise Overrun(
                f"the agent ran past the time limit of {deadline.seconds:g} s. "
                f'It never fell quiet with "{self._ready.pattern}" on its screen, which ends: {self._tail}'
            )
        terminal, poll = self._child.child_fd, select.poll()
        poll.register(terminal, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        if not (ready := poll.poll(QUIET_SECONDS * 1000)):
            return False
        if ready[0][1] == select.POLLOUT:
            self._unsent = self._unsent[os.write(terminal, self._unsent) :]
            return True
        try:
            output = self._child.read_nonblocking(1 << 16, timeout=0)
        except pexpect.EOF:
            if until_end:
                raise EOFError from None
            return False
        self._printed += len(output)
        if self._printed > MAX_OUTPUT_BYTES:
            raise Overrun(f"the agent ran past the output limit of {MAX_OUTPUT_BYTES // 10**6} MB")
        self._unsent += self._screen.feed(output)
        return True

    def _reply(self, prompt: str) -> str:
        """What the turn printed, without the echo of the prompt and the line that says it is ready."""
        text = "\n".join(self._screen.news())
        if words := re.findall(r"\w+", prompt):
            text = re.sub(r"(?m)^[^\w\n]*" + r"\W+".join(words) + r"[^\w\n]*$", "", text, count=1)
        lines = text.splitlines()
        waiting = [at for at, line in enumerate(lines) if self._ready.search(line) or self._ready.search(line + " ")]
        kept = "\n".join(line.rstrip() for at, line in enumerate(lines) if at not in waiting[-1:])
        return re.sub(r"\n{4,}", "\n\n", kept).strip()

    @property
    def _name(self) -> str:
        return self.engagement.profile.command[0]

    @property
    def _tail(self) -> str:
        return self._screen.text.strip()[-1500:]


def _ready(profile: Profile) -> re.Pattern[str]:
    if not profile.ready:
        raise Refusal(
            "a terminal agent needs `ready`, a regular expression for what the program shows only "
            "when it waits for input, such as: ready: '^> $'"
        )
    try:
        return re.compile(profile.ready, re.MULTILINE)
    except re.error as error:
        raise Refusal(f"`ready` is not a regular expression: {error}.") from None


AGENT = Terminal
