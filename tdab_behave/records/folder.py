"""The run folder. Each file in it appears whole or not at all.

results.json                  the run's record
trials/SCENARIO/ATTEMPT/      trial.json, written last; evidence.json; beats.json; baton.log
objects/                      the content of snapshots, prompts and guidance, by digest
report/                       the HTML report
"""

import fcntl
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from tdab_behave.errors import Refusal
from tdab_behave.evidence.dossier import Dossier
from tdab_behave.processes.forks import keep_from_forks
from tdab_behave.reading.text import shown
from tdab_behave.records.redaction import Redactor
from tdab_behave.records.results import FORMAT, RunRecord, TrialRecord
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import Store, write_atomically

T = TypeVar("T")

RESULTS = "results.json"
RUNS = ".tdab/runs"


class _Format(msgspec.Struct):
    format: int


def decoded(file: Path, shape: type[T], content: bytes | None = None) -> T:
    try:
        return msgspec.json.decode(file.read_bytes() if content is None else content, type=shape)
    except (OSError, msgspec.DecodeError) as error:
        raise Refusal(f"{shown(file)} cannot be read: {error}.") from None


def require_format(file: Path, found: int, known: int) -> None:
    if found > known:
        raise Refusal(f"{shown(file)} has format {found}, and this tdab-behave reads up to {known}. Upgrade it.")


def own_folder(project: Path, relative: str) -> Path:
    """A folder under the project's `.tdab`, which git is told to ignore."""
    (project / relative).mkdir(parents=True, exist_ok=True)
    _hide_from_git(project / ".tdab")
    return project / relative


def _hide_from_git(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = Store(path / "objects")

    @classmethod
    def create(cls, project: Path, out: str | None = None) -> "RunFolder":
        """A new run folder, locked for this process."""
        # Names sort by time, and two runs that start together get different ones.
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{os.urandom(1).hex()}"
        path = Path(out).expanduser().absolute() if out else project / RUNS / name
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise Refusal(f"out: {shown(path)} is not an empty folder, and nothing is overwritten. Name a new one.")
        try:
            own_folder(project, RUNS)
            (path / "objects").mkdir(parents=True)
            _hide_from_git(path)
            if out:
                (project / RUNS / name).symlink_to(path)
        except OSError as error:
            raise Refusal(f"the run folder {shown(path)} cannot be made: {error.strerror}.") from None
        return cls(path).locked()

    @classmethod
    def open(cls, path: Path) -> "RunFolder":
        path = path.parent if path.name == RESULTS else path
        if not (path / RESULTS).is_file():
            raise Refusal(f"{shown(path)} is not a run folder: it has no {RESULTS}.")
        return cls(path.absolute())

    @classmethod
    def named(cls, name: str, project: Path | None) -> "RunFolder":
        """By its path, or by its id among the project's runs."""
        path = Path(name).expanduser()
        places = (path, project / RUNS / name, project / name) if project else ()
        return cls.open(next(filter(os.path.exists, places), path))

    @classmethod
    def all_in(cls, project: Path) -> list["RunFolder"]:
        """The project's runs, newest first."""
        return [cls(file.parent) for file in sorted(project.glob(f"{RUNS}/*/{RESULTS}"), reverse=True)]

    def locked(self) -> "RunFolder":
        """Claim the folder until this process ends."""
        keep_from_forks(self._claim())
        return self

    @contextmanager
    def held(self) -> Iterator[None]:
        descriptor = self._claim()
        try:
            yield
        finally:
            os.close(descriptor)

    def _claim(self) -> int:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise Refusal(f"{shown(self.path)} is in use by a run that is still going.") from None
        return descriptor

    def read(self) -> RunRecord:
        file = self.path / RESULTS
        require_format(file, decoded(file, _Format).format, FORMAT)
        return decoded(file, RunRecord)

    def write(self, run: RunRecord, redactor: Redactor) -> None:
        write_atomically(self.path / RESULTS, _in_pieces(run, redactor))

    def part(self, trial: TrialRecord, name: str) -> Path:
        """One of a trial's files. A record from elsewhere cannot point out of the folder."""
        if not trial.folder or ".." in Path(trial.folder).parts or os.path.isabs(trial.folder):
            raise Refusal(f"trial {trial.number} of {shown(self.path)} has no stored evidence.")
        return self.path / trial.folder / name

    def dossier(self, trial: TrialRecord) -> Dossier:
        return decoded(self.part(trial, "evidence.json"), Dossier)

    def stored_dossier(self, trial: TrialRecord, scratch: Scratch) -> Dossier:
        """The dossier, with all the content that it names put where checks look for it."""
        dossier = self.dossier(trial)
        try:
            _copy_content(dossier, self.store, scratch.store, scratch, lambda content: content)
        except OSError as error:
            raise Refusal(f"trial {trial.number} of {shown(self.path)} has lost a snapshot: {error}.") from None
        return dossier

    def finished_trials(self, scenario: str, label: str = "*") -> Iterator[TrialRecord]:
        """Every attempt that was written down, also one that results.json had not caught up with."""
        for file in sorted(self.path.glob(f"trials/{scenario}/*-{label}/trial.json")):
            yield decoded(file, TrialRecord)

    def write_trial(
        self, scenario: str, trial: TrialRecord, parts: Mapping[str, bytes], redactor: Redactor, label: str = ""
    ) -> None:
        """Sets the trial's `folder`. The parts must be masked already. By a `label`, the attempt can be found again."""
        trial.folder = f"trials/{scenario}/{trial.number}-{label or os.urandom(3).hex()}"
        (self.path / trial.folder).mkdir(parents=True)
        for name, content in parts.items():
            self.part(trial, name).write_bytes(content)
        write_atomically(self.part(trial, "trial.json"), redactor.json(trial))

    def holds(self, trial: TrialRecord) -> bool:
        return bool(trial.folder) and self.part(trial, "trial.json").is_file()

    def adopt(self, scenario: str, trial: TrialRecord, source: "RunFolder", scratch: Scratch) -> None:
        """Copy a trial of another run here, with all that it names. Sets the trial's `folder`."""
        files = source.part(trial, "").iterdir() if source.holds(trial) else ()
        parts = {file.name: file.read_bytes() for file in files if file.name != "trial.json"}
        if "evidence.json" in parts:
            _copy_content(source.dossier(trial), source.store, self.store, scratch, bytes)
        _copy_blobs(
            (each.judgement.prompt for each in trial.criteria if each.judgement), source.store, self.store, bytes
        )
        self.write_trial(scenario, trial, parts, Redactor())

    def keep(self, digests: Iterable[str], source: Store, redactor: Redactor) -> None:
        """Copy blobs here, masked."""
        _copy_blobs(digests, source, self.store, partial(_masked_blob, redactor=redactor))

    def keep_evidence(self, dossier: Dossier, scratch: Scratch, redactor: Redactor) -> None:
        """Copy here, masked, all the content that the dossier names."""
        _copy_content(dossier, scratch.store, self.store, scratch, partial(_masked_blob, redactor=redactor))


def _in_pieces(run: RunRecord, redactor: Redactor) -> Iterator[bytes]:
    """As JSON, a trial at a time. Whole copies of a large record would swell the runner, and so slow each fork."""

    def text(value: object) -> bytes:
        return msgspec.json.format(redactor.json(value), indent=1)

    gap, filled = os.urandom(16).hex(), [each for each in run.scenarios if each.trials]
    hollow = [replace(each, trials=[gap]) if each.trials else each for each in run.scenarios]
    *openings, end = text(replace(run, scenarios=hollow)).split(f'"{gap}"'.encode())
    for opening, scenario in zip(openings, filled, strict=True):
        yield opening
        for place, trial in enumerate(scenario.trials):
            yield (b",\n" * bool(place) + text(trial)).replace(b"\n", b"\n    ")
    yield end


def _copy_blobs(digests: Iterable[str], source: Store, target: Store, change: Callable[[bytes], bytes]) -> None:
    """Each keeps the digest of what it was, by which trees name it."""
    for digest in digests:
        if digest and not target.has(digest):
            content = source.get(digest)
            if (changed := change(content)) != content or not _linked(source.path(digest), target.path(digest)):
                write_atomically(target.path(digest), changed)


def _linked(source: str, target: str) -> bool:
    """A blob never changes, so two stores on one file system can share it."""
    with suppress(OSError):
        os.link(source, target)
        return True
    return False


def _copy_content(
    dossier: Dossier, source: Store, target: Store, scratch: Scratch, change: Callable[[bytes], bytes]
) -> None:
    def copy_tree(digest: str) -> bytes:
        _copy_blobs([*(entry.digest for entry in source.get_tree(digest).values()), digest], source, target, change)
        return b""

    if timeline := dossier.timeline:
        for tree in filter(None, (timeline.start, timeline.git, *timeline.earlier_git, dossier.origin)):
            if not target.has(tree):
                scratch.once(f"copy {target.path(tree)}", partial(copy_tree, tree))
        for moment in timeline.moments:
            changed = [entry.digest for entry in moment.changes.values() if entry]
            _copy_blobs([*changed, moment.witnessed or ""], source, target, change)


def _masked_blob(content: bytes, redactor: Redactor) -> bytes:
    if content[:1] == b"x":
        # A git object is compressed, so what the agent committed would slip past the masking.
        try:
            inner = zlib.decompressobj().decompress(content, 100_000_000)
        except zlib.error:
            inner = b""
        if (masked := redactor.content(inner)) != inner:
            kind, _, body = masked.partition(b"\0")
            return zlib.compress(b"%s %d\0%s" % (kind.partition(b" ")[0], len(body), body))
    return redactor.content(content)
