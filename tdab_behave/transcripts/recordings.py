"""Finding stored transcripts, and reading each in the format that its content shows."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

from wcmatch import glob

from tdab_behave.errors import Refusal
from tdab_behave.transcripts import formats
from tdab_behave.transcripts.lines import first_records
from tdab_behave.transcripts.reader import Reader
from tdab_behave.transcripts.transcript import Transcript

_KNOWN = "a stored session or the JSON stream of Claude Code, Codex or Gemini CLI"


def find_recordings(project: Path, pattern: str) -> tuple[list[Path], list[Path]]:
    """The recordings that a file, folder or glob names, and the other files among them, which are skipped.

    A subagent's file is in neither list: it is read with the recording that it belongs to.
    """
    named = project / (Path(pattern).expanduser() if pattern.startswith("~/") else pattern)
    if named.is_file():
        if _format_of(named)[1]:
            raise Refusal(f"{pattern} is the transcript of a subagent. Name the session that started it.")
        return [named], []
    matches = [named] if named.is_dir() else _matches(project, pattern)
    files = sorted({file for match in matches for file in (match, *match.rglob("*")) if file.is_file()})
    recordings, skipped = _sorted_out(files)
    if not files:
        raise Refusal(f"there is no file at {pattern}. Give a file, a folder or a glob, from {project}.")
    if not recordings:
        raise Refusal(f"none of the {len(files)} files at {pattern} is a transcript. A recording is {_KNOWN}.")
    return recordings, skipped


def stored_sessions(project: Path) -> list[Path]:
    """The sessions in this project that the CLIs keep in the user's home."""
    return _sorted_out(sorted(path for reader in _readers() for path in reader.sessions_of(project)))[0]


def read_recording(path: Path) -> Transcript:
    reader = _format_of(path)[0]()
    try:
        reader.read(path)
    except OSError as error:
        raise Refusal(f"{error.filename} cannot be read: {error.strerror}.") from None
    return reader.transcript()


def _matches(project: Path, pattern: str) -> list[Path]:
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.GLOBTILDE
    return [project / match for match in glob.glob(pattern, flags=flags, root_dir=project)]


def _sorted_out(files: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    recordings, skipped = [], []
    for file in files:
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
