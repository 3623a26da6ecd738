"""Reading complaints: whether a service's means wait, try again or give up, and whether a hook's means it is broken."""

import re

from tdab_behave.errors import Fault
from tdab_behave.transcripts.events import HookRun

_SPENT = re.compile(
    r"credit balance|billing|insufficient.quota|exceeded your current quota|daily quota"
    r"|usage limit|spend(ing)? (limit|cap)|quota will reset|hit your \w* ?limit|out of (extra )?usage",
    re.IGNORECASE,
)
_BUSY = re.compile(r"rate.?limit|too many requests|overloaded|high demand|capacity|resource.exhausted", re.IGNORECASE)
_HOPELESS = re.compile(
    r"api.key|/login|not logged in|unauthori[sz]ed|authenticat|(model|entity).*not found|no such model", re.IGNORECASE
)
_STATUS = re.compile(r"(?:status|error|code|http)\W{1,4}([45]\d\d)\b", re.IGNORECASE)
_WORTH_REPEATING = (408, 409, 499)
_WAIT = re.compile(r"(?:try again in|retry in|retry after) (\d+(?:\.\d+)?) ?(ms|s|seconds?)\b", re.IGNORECASE)
_LONGEST_WAIT = 300
_NEVER_STARTED = re.compile(
    r"\S*python[\d.]*: can't open file |(\S*/)?(da)?sh: 0: (cannot|can't) open "
    r"|((\S*/)?(ba|da)?sh|\S*hooks/\S+): (-c: )?(line )?\d+: (syntax error|unexpected EOF)",
    re.IGNORECASE,
)


def note_if_broken(run: HookRun) -> None:
    """Python and the shells exit with 2 for a script that they cannot find or parse, which also blocks the call."""
    run.failed |= run.blocked and _NEVER_STARTED.match(run.output) is not None


def _wait_in(complaint: str) -> float | None:
    """The seconds that the service asks for."""
    asked = _WAIT.search(complaint)
    return float(asked[1]) / (1000 if asked[2] == "ms" else 1) if asked else None


def service_fault(complaint: str, status: int | None = None) -> Fault:
    """A bad key, a spent quota or a bad request is permanent. What is not recognised is worth another try."""
    if status is None and (quoted := _STATUS.search(complaint)):
        status = int(quoted[1])
    message = f"the model's service failed: {complaint.strip()[:1500]}"
    # Google words a limit on a minute like a spent quota, and OpenAI advertises its billing page with one.
    if (wait := _wait_in(complaint)) is not None and wait <= _LONGEST_WAIT:
        return Fault(message, rate_limited=True)
    if _SPENT.search(complaint):
        return Fault(message)
    if status in (429, 529) or _BUSY.search(complaint):
        return Fault(message, rate_limited=True)
    if status is None:
        return Fault(message, transient=not _HOPELESS.search(complaint))
    return Fault(message, transient=status >= 500 or status in _WORTH_REPEATING)
