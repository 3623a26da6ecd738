"""A subagent: a process that waits for the baton, performs its cue, and passes the baton back."""

import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from tdab_behave.errors import Fault, Overrun, Refusal, own_failure
from tdab_behave.processes import forks
from tdab_behave.processes.deadline import Deadline
from tdab_behave.stage.baton import DIRECTOR, Baton, answer, ring
from tdab_behave.stage.cues import Brief, Cue, Reply, Role
from tdab_behave.stage.performer import Performer, Stage

_WATCH_SECONDS = 0.1
_LAST_WORDS_SECONDS = 5.0


def _stop(number: int, frame: Any) -> None:
    for each in forks.STOP_SIGNALS:
        signal.signal(each, lambda *_: None)
    raise SystemExit


class Subagent:
    """The director's handle on one."""

    def __init__(self, role: Role, performer: Callable[[Stage], Performer], stage: Stage, launched: float) -> None:
        self.role, self.launched = role, launched
        self.gone = False
        self._baton = Baton(stage.wings, DIRECTOR)
        ours, theirs = (end.detach() for end in socket.socketpair())
        self._doorbell = forks.keep_from_forks(ours)
        self._process = forks.Fork(lambda: _serve(role, performer(stage), theirs), _stop)
        os.close(theirs)

    @property
    def pid(self) -> int:
        return self._process.pid

    def perform(self, cue: Cue, brief: Brief, limit: float) -> Reply:
        """Pass it the baton and wait. If it dies or sticks, or we are stopped, it is ended and the baton taken back."""
        try:
            self._baton.pass_to(self.role, (cue, brief), self._doorbell)
            self._wait(Deadline(limit))
        except BaseException as error:
            self._process.signal(signal.SIGTERM)
            self._process.signal(signal.SIGCONT)
            ending = self.end()
            self._baton.take_from(self.role)
            if isinstance(error, EOFError | ConnectionError):
                return Reply(
                    Fault(f"the {self.role} subagent {ending} before it passed the baton back", transient=True)
                )
            if isinstance(error, Fault):
                return Reply(error)
            raise
        reply: Reply = self._baton.read()
        return reply

    def _wait(self, deadline: Deadline) -> None:
        while True:
            if forks.is_readable(self._doorbell, _WATCH_SECONDS):
                if (more := answer(self._doorbell)) is None:
                    raise EOFError
                if not more:
                    return
                deadline.extend(more)
            elif self._process.is_stopped:
                raise Fault(f"the {self.role} subagent was suspended while it held the baton", transient=True)
            elif not deadline.remaining:
                raise Fault(f"the {self.role} subagent was stuck: it held the baton for over {deadline.seconds:g} s")

    def dismiss(self) -> None:
        """Tell it that no more cues will come."""
        if not self.gone:
            doorbell = socket.socket(fileno=self._doorbell)
            with suppress(OSError):
                doorbell.shutdown(socket.SHUT_WR)
            doorbell.detach()

    def end(self) -> str:
        """Wait a little for it to go, then kill it. Says how it ended."""
        if not self.gone:
            self.gone = True
            patience = Deadline(_LAST_WORDS_SECONDS)
            while forks.is_readable(self._doorbell, patience.remaining) and answer(self._doorbell) is not None:
                pass
            if not patience.remaining:
                self._process.signal(signal.SIGKILL)
            forks.close(self._doorbell)
        return self._process.wait()


def _serve(role: Role, performer: Performer, doorbell: int) -> None:
    baton = Baton(performer.stage.wings, role)
    try:
        while answer(doorbell) is not None:
            cue, brief = baton.read()
            performer.deadline = Deadline(brief.timeout, on_extend=partial(_ask_for_time, doorbell))
            baton.pass_to(DIRECTOR, _performed(cue, brief, performer), doorbell)
    except ConnectionError:
        pass  # The director has died, and there is no one to tell.
    finally:
        performer.close()


def _ask_for_time(doorbell: int, seconds: float) -> None:
    if seconds > 0:
        ring(doorbell, seconds)


def _performed(cue: Cue, brief: Brief, performer: Performer) -> Reply:
    try:
        return cue.perform(brief, performer) or Reply()
    except (Fault, Overrun) as problem:
        return Reply(problem)
    except (Refusal, OSError) as error:
        return Reply(Fault(str(error)))
    except Exception:
        return Reply(Fault(own_failure()))
