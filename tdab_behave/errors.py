"""The four ways in which things go wrong. Each has one meaning for a verdict."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


class Refusal(Exception):
    """Bad input. The message names the place, the cause and the next step; the exit code is 2."""


class Fault(Exception):
    """The CLI, the model's service or the set-up broke: an error that, unless a crash, stays out of the pass rate.

    A transient fault is retried. A rate limit is a transient fault that also lowers how many trials run at once.
    """

    def __init__(self, message: str, *, transient: bool = False, rate_limited: bool = False) -> None:
        super().__init__(message)
        self.transient = transient or rate_limited
        self.rate_limited = rate_limited


class Overrun(Exception):
    """The agent ran past its time, turn, cost, output or file limit: the trial has failed."""


class Unknown(Exception):
    """The evidence cannot answer. Raised inside a check, it makes the criterion undecided, with this reason."""


def exit_code_of(main: Callable[[], int], say: Callable[[str], None]) -> int:
    """Whatever breaks, the code is not Python's own 1, which would say that a scenario has failed."""
    try:
        return main()
    except BrokenPipeError:
        return 3  # Whoever read the output has gone.
    except (Refusal, Fault, OSError) as problem:
        say(str(problem))
        return 2 if isinstance(problem, Refusal) else 3
    except Exception:
        say(own_failure())
        return 3


def own_failure() -> str:
    """Words for the exception in hand, which nothing expected."""
    import traceback

    return f"tdab-behave itself failed:\n{traceback.format_exc()}"


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file, line or key in front of any refusal raised inside."""
    try:
        yield
    except Refusal as refusal:
        file, _, line = str(place).rpartition(":")
        if line.isdigit() and str(refusal).startswith(f"{file}:"):
            raise  # It has a line of that file already, such as a table's row.
        raise type(refusal)(f"{place}: {refusal}") from None


def nearest(word: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    import difflib

    by_lower = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[matches[0]] if matches else None


def no_such(kind: str, name: str, known: Iterable[str], where: str = "") -> Refusal:
    """A refusal of an unknown name, which offers the nearest known one."""
    guess = nearest(name, known)
    advice = f'Did you mean "{guess}"?' if guess else "There is none to choose from."
    return Refusal(f'there is no {kind} "{name}"{where and " in " + where}. {advice}')
