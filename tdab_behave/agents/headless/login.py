"""Lending a CLI the user's login file, and nothing else of their home."""

import json
from dataclasses import dataclass
from pathlib import Path

from tdab_behave.workspace.scratch import Scratch, locked
from tdab_behave.workspace.store import digest_of


@dataclass(frozen=True)
class Login:
    """One copy serves all of a run's trials, because a refresh token works only once."""

    original: Path
    scratch: Scratch

    @property
    def folder(self) -> Path:
        """Holds the copy, under the original's name. The CLI must be able to write here."""
        return self.scratch.public / digest_of(bytes(self.original))[:10]

    def sync(self) -> None:
        """Call before and after each turn. Whichever side has refreshed its tokens, the other gets them."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        copy, agreed = self.folder / self.original.name, self.scratch.private / f"{self.folder.name}.login"
        with locked(agreed.with_suffix(".lock")):
            theirs, ours, last = _content(self.original), _content(copy), _content(agreed)
            if theirs and theirs != last:
                _write(copy, theirs)
                _write(agreed, theirs)
            elif theirs and ours != last and _is_whole(ours, theirs):
                _write(self.original.resolve(), ours)
                _write(agreed, ours)


def tokens_in(file: Path) -> list[str]:
    """The values of a login file that are secret, for masking."""
    return [value for key, value in _strings(_content(file)).items() if "token" in key or "key" in key]


def _strings(content: bytes) -> dict[str, str]:
    """The texts that a JSON document holds, at any depth, by lower-case key."""
    found: dict[str, str] = {}
    try:
        json.loads(
            content,
            object_pairs_hook=lambda pairs: found.update((k.lower(), v) for k, v in pairs if isinstance(v, str) and v),
        )
    except ValueError:
        return {}
    return found


def _is_whole(refreshed: bytes, before: bytes) -> bool:
    """A CLI that logs out, or an agent that spoils the copy, must not log the user out."""
    return {key for key in _strings(before) if "token" in key} <= _strings(refreshed).keys() and bool(
        _strings(refreshed)
    )


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _write(file: Path, content: bytes) -> None:
    partial = file.with_name(f"{file.name}.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600, exist_ok=False)
    partial.write_bytes(content)
    partial.replace(file)
