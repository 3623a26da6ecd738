"""Finding stored transcripts, and reading each in the format that its content shows."""

import os
import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from wcmatch import glob

from tdab_behave.errors import Refusal
from tdab_behave.transcripts import formats
from tdab_behave.transcripts.lines import first_records
from tdab_behave.transcripts.reader import Reader
from tdab_behave.transcripts.transcript import Transcript

_KNOWN = "a stored session or the JSON stream of Claude Code, Codex or Gemini CLI, in UTF-8"
_NOT_ENTERED = {".git", ".tdab", ".venv", "node_modules", "__pycache__"}


def find_recordings(project: Path, *patterns: str) -> tuple[list[Path], list[Path]]:
    """The recordings that files, folders or globs name, and the other files among them, which are skipped.

    A subagent's file is in neither list: it is read with the recording that it belongs to.
    """
    if len(patterns) == 1 and (named := _place(project, patterns[0])).is_file():
        if _format_of(named)[1]:
            raise Refusal(f"{patterns[0]} is the transcript of a subagent. Name the session that started it.")
        return [named], []
    files = [file for pattern in patterns for file in _files_at(project, pattern)]
    recordings, skipped = _sorted_out(files)
    if not recordings:
        where = ", ".join(patterns[:3])
        raise Refusal(f"none of the {len(files)} files at {where} is a transcript. A recording is {_KNOWN}.")
    return recordings, skipped


def stored_sessions(project: Path) -> list[Path]:
    """The sessions in this project that the CLIs keep in the user's home, the oldest first."""
    readers = [reader for reader in _readers() if reader.store()]
    found = _sorted_out(path for reader in readers for path in _sessions_in(project, reader))[0]
    if not found:
        stores = ", ".join(sorted(str(reader.store()) for reader in readers))
        raise Refusal(
            f"no session in {project} is stored under {stores}. "
            "Run this in a project where an agent has worked, or name a transcript, a folder or a glob."
        )
    return sorted(found, key=lambda path: path.stat().st_mtime)


def _sessions_in(project: Path, reader: type[Reader]) -> Iterator[Path]:
    """A file that cannot be read may be any project's."""
    for path in reader.sessions_near(project):
        with suppress(OSError):
            if path.is_file() and reader.is_session_in(project, path):
                yield path


def read_recording(path: Path) -> Transcript:
    return _read(path).transcript()


def files_of_recording(path: Path) -> list[Path]:
    """Its own, its subagents', and the notes that Claude Code keeps beside those."""
    files = _read(path).files_read
    return [*files, *filter(Path.is_file, (file.with_suffix(".meta.json") for file in files))]


def _read(path: Path) -> Reader:
    reader = _format_of(path)[0]()
    try:
        reader.read(path)
    except OSError as error:
        raise Refusal(f"{error.filename} cannot be read: {error.strerror}.") from None
    return reader


def _place(project: Path, pattern: str) -> Path:
    return project / (Path(pattern).expanduser() if pattern.startswith("~/") else pattern)


def _files_at(project: Path, pattern: str) -> list[Path]:
    matches = [_place(project, pattern)]
    if not os.path.exists(matches[0]):
        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.GLOBTILDE
        matches = [project / match for match in glob.glob(pattern, flags=flags, root_dir=project)]
    if not (files := sorted({file for match in matches for file in (match, *_below(match)) if file.is_file()})):
        raise Refusal(f"there is no file at {pattern}. Give a file, a folder or a glob, from {project}.")
    return files


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = set(folders) - _NOT_ENTERED
        yield from (Path(parent, name) for name in files)


def _sorted_out(files: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """A file that is named twice, or also by a link, counts once."""
    recordings, skipped = [], []
    once: dict[str, Path] = {}
    for file in files:
        once.setdefault(os.path.realpath(file), file)
    for file in once.values():
        try:
            if not _format_of(file)[1]:
                recordings.append(file)
        except Refusal:
            if not file.match("agent-*.meta.json"):
                skipped.append(file)
    return recordings, skipped


def _format_of(path: Path) -> tuple[type[Reader], bool]:
    """The reader for a file, and whether the file is a subagent's."""
    try:
        for record in first_records(path):
            for reader in _readers():
                if reader.recognises(record):
                    return reader, reader.is_subagent(record)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    raise Refusal(f"{path} is not a transcript. A recording is {_KNOWN}.")


@cache
def _readers() -> list[type[Reader]]:
    for module in pkgutil.iter_modules(formats.__path__, f"{formats.__name__}."):
        import_module(module.name)
    return Reader.__subclasses__()
