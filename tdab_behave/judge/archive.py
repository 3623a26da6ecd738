"""Judgements that have been paid for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
from msgspec import Struct

from tdab_behave.workspace.scratch import Scratch, locked
from tdab_behave.workspace.store import write_atomically

FOLDER = ".tdab/judgements"


class Hearing(Struct, frozen=True):
    """What the judge answered to one prompt. The verdict is read from the last reply afresh each time."""

    model: str
    replies: tuple[str, ...]
    flaw: str | None = None
    """What the provider found wrong with the last reply."""
    sources: dict[str, str] = {}
    """The files that the judge is made of, as they then were."""
    too_long: bool = False


class Archive:
    """A hearing that decided is kept in the project. Any other is kept for the run, so the next run asks again."""

    def __init__(self, scratch: Scratch) -> None:
        self._lasting = scratch.project / FOLDER
        self._passing = scratch.private / "judgements"

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        """Makes the run's other threads and processes wait for this question's answer, not ask it too."""
        self._passing.mkdir(exist_ok=True)
        with locked(self._passing / f"{key}.lock"):
            yield

    def get(self, key: str) -> Hearing | None:
        for folder in (self._passing, self._lasting):
            with suppress(OSError, ValueError, msgspec.DecodeError):
                return msgspec.json.decode((folder / f"{key}.json").read_bytes(), type=Hearing)
        return None

    def put(self, key: str, hearing: Hearing, *, lasting: bool) -> None:
        for folder in (self._passing, self._lasting) if lasting else (self._passing,):
            with suppress(OSError):  # A read-only project must not cost a verdict.
                folder.mkdir(parents=True, exist_ok=True)
                write_atomically(folder / f"{key}.json", msgspec.json.encode(hearing))
