"""Running a program under limits of time and output."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tdab_behave.errors import Fault
from tdab_behave.processes.deadline import Deadline

MAX_OUTPUT_BYTES = 50_000_000
GRACE_SECONDS = 3.0
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Completed:
    exit_code: int | None
    """None if we ended the program: it ran past a limit, or lingered after its last line."""
    stdout: str
    stderr: str
    overrun: str | None = None
    """The limit that it ran past, worded to follow "it ran past"."""

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def complaint(self) -> str:
        """Why it did not succeed, with the end of what it printed."""
        cause = f"ran past {self.overrun}" if self.overrun else f"exited with {self.exit_code}"
        tail = self.output.strip()[-1500:]
        return f"{cause}: {tail}" if tail else cause


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    deadline: Deadline,
    stdin: str = "",
    on_line: Callable[[bytes], bool] | None = None,
    on_stderr: Callable[[bytes], None] | None = None,
) -> Completed:
    """Run a program to its end. What it leaves running in the background is not waited for.

    `on_line` gets each line of standard output as it comes, and answers whether the program has now said all that it
    should. If so, and no further line says otherwise, it is ended after a short grace. `on_stderr` gets that stream
    as it comes.
    """
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    except (OSError, ValueError) as error:
        raise Fault(f"could not start {argv[0]}: {error}") from None
    with process:
        pump = _Pump(process, stdin.encode(errors="replace"), on_line)
        pump.on_stderr = on_stderr
        try:
            overrun = pump.until_end(deadline)
        finally:
            exit_code = process.poll()
            if exit_code is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return Completed(exit_code, pump.stdout.decode(errors="replace"), pump.stderr.decode(errors="replace"), overrun)


class _Pump:
    def __init__(self, process: subprocess.Popen[bytes], stdin: bytes, on_line: Callable[[bytes], bool] | None) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.stdout, self.stderr = bytearray(), bytearray()
        self._process, self._input, self._unsent, self._on_line = process, process.stdin, memoryview(stdin), on_line
        self.on_stderr: Callable[[bytes], None] | None = None
        self._line_start = 0
        self._finished_at: float | None = None
        self._pipes = selectors.PollSelector()
        os.set_blocking(process.stdin.fileno(), False)
        self._pipes.register(process.stdin, selectors.EVENT_WRITE)
        self._pipes.register(process.stdout, selectors.EVENT_READ, self.stdout)
        self._pipes.register(process.stderr, selectors.EVENT_READ, self.stderr)

    def until_end(self, deadline: Deadline) -> str | None:
        pause = 0.0002
        while True:
            # A background child may hold the pipes open, so the program's own exit is what counts.
            exited = self._process.poll() is not None
            busy = self._transfer(0 if exited else _POLL_SECONDS if self._pipes.get_map() else pause)
            if len(self.stdout) + len(self.stderr) > MAX_OUTPUT_BYTES:
                return f"the output limit of {MAX_OUTPUT_BYTES // 10**6} MB"
            lingering = self._finished_at is not None and time.monotonic() - self._finished_at > GRACE_SECONDS
            if (exited and not busy) or lingering:
                self._deliver(len(self.stdout))
                return None
            if not deadline.remaining:
                return None if exited or self._finished_at else f"the time limit of {deadline.seconds:g} s"
            if not self._pipes.get_map():
                pause = min(pause * 1.5, _POLL_SECONDS)

    def _transfer(self, wait: float) -> bool:
        if not self._pipes.get_map():
            time.sleep(wait)
            return False
        ready = self._pipes.select(wait)
        for key, _ in ready:
            if key.data is None:
                self._feed(key.fd)
            elif chunk := os.read(key.fd, 1 << 16):
                key.data.extend(chunk)
                if key.data is self.stdout and b"\n" in chunk:
                    self._deliver(self.stdout.rindex(b"\n") + 1)
                elif key.data is self.stderr and self.on_stderr:
                    self.on_stderr(chunk)
            else:
                self._pipes.unregister(key.fileobj)
        return bool(ready)

    def _feed(self, descriptor: int) -> None:
        try:
            self._unsent = self._unsent[os.write(descriptor, self._unsent) :]
        except BrokenPipeError:
            self._unsent = self._unsent[:0]
        if not self._unsent:
            self._pipes.unregister(self._input)
            self._input.close()

    def _deliver(self, end: int) -> None:
        if self._on_line:
            for line in bytes(self.stdout[self._line_start : end]).splitlines():
                self._finished_at = (self._finished_at or time.monotonic()) if self._on_line(line) else None
            self._line_start = end
