"""A user's own program, as a profile's `command` names it."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.processes.confinement import Confinement
from tdab_behave.settings import Profile
from tdab_behave.workspace.kata import TASK_FILE
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.store import digest_of
from tdab_behave.workspace.workspace import Workspace

_LARGEST_HASHED = 5_000_000
_LARGEST_SCRIPT = 100_000
_PATH = re.compile(r"""["'](/[^"'\n]+)["']|(?<![\w/.])(/[^\s"'`;|&<>(),]+)""")
_OWN_PLACE = re.compile(r"__file__|__dirname|BASH_SOURCE|\$\{?0|argv\[0\]")
_INTERPRETER = re.compile(r"python[\d.]*|(ba|z|da)?sh|node|ruby|perl")
SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".jar")


@dataclass(frozen=True)
class OwnProgram:
    argv: tuple[str, ...]
    """With the program found, and each argument that names a file of the project's made absolute."""
    readable: tuple[Path, ...]
    writable: tuple[Path, ...]

    @classmethod
    def of(cls, profile: Profile, scratch: Scratch, workspace: Workspace | None = None) -> "OwnProgram":
        """Under confinement it keeps what the profile hands it: its own files to read, and other paths to write."""
        if not profile.command:
            raise Refusal('this type needs a "command", such as [my-agent, --quiet].')
        name, *arguments = profile.command
        argv = (_found(name, scratch.project), *(_placed(each, scratch.project, workspace) for each in arguments))
        if scratch.confinement is None:
            return cls(argv, (), ())
        inline = filter(_is_code, _paths_in(argv[1:]))
        files = [*_files(_started(argv)), *scratch.openable(_files([*argv, *inline]))]
        scripts = {file for file in files if str(file) in _started(argv) or _is_code(str(file))}
        homes = {_home_of(each) for file in files for each in (file, file.resolve())}
        folders = {folder for folder in homes if not _holds_secrets(folder, scratch)}
        alone = (script for script in scripts if script.suffix in SCRIPTS and _home_of(script) not in folders)
        readable = [*files, *folders, *scratch.openable(with_modules(alone))]
        named = [word.rpartition("=")[2] for word in (*argv[1:], *profile.environment().values())]
        named += _temporary_places(argv[1:], scripts, scratch, scratch.confinement)
        return cls(argv, tuple(dict.fromkeys(readable)), _writable(named, scratch))

    @property
    def version(self) -> str:
        """A digest of the program's files, so that a change to them is seen as drift."""
        # Any other file that it is handed may be its own notes or log, which change with every start.
        files = _files([*_started(self.argv), *filter(_is_code, self.argv[1:])])
        parts = [f.read_bytes() if (size := f.stat().st_size) < _LARGEST_HASHED else str(size).encode() for f in files]
        return digest_of(b"\0".join(parts))[:12]

    def within(self, workspace: Workspace) -> Workspace:
        return workspace.opened(self.readable, self.writable)


def with_modules(scripts: Iterable[Path]) -> list[Path]:
    """These, each with the modules beside it that it names, and with those that they name in turn."""
    found = list(dict.fromkeys(scripts))
    for script in found:
        with suppress(OSError):
            named = set(re.findall(r"[\w-]+", script.read_text("utf-8", errors="replace")))
            beside = sorted(each for each in script.parent.iterdir() if each.suffix in SCRIPTS and each.stem in named)
            found += [each for each in beside if each not in found]
    return found


def _found(name: str, project: Path) -> str:
    if name in ("python", "python3", "pytest"):
        return name  # These are the workspace's own, as they are for any other command in it.
    found = str(project / name) if "/" in name else shutil.which(name) or shutil.which(project / name)
    if not (found and os.path.isfile(found) and os.access(found, os.X_OK)):
        hint = " Write the command as a list: [program, argument]." if " " in name else ""
        raise Refusal(f'the program "{name}" was not found, or may not be run.{hint}')
    return os.path.abspath(found)


def _placed(argument: str, project: Path, workspace: Workspace | None) -> str:
    """A file such as CLAUDE.md may be in both places. The workspace's is the one under test."""
    ours = str(project / argument)
    there = argument == TASK_FILE or (workspace is not None and os.path.lexists(workspace.path / argument))
    return ours if os.path.isfile(ours) and (_is_code(ours) or not there) else argument


def _writable(named: Iterable[str], scratch: Scratch) -> tuple[Path, ...]:
    places = [Path(word) for word in named if os.path.isabs(word) and os.path.isdir(os.path.dirname(word))]
    data = [place for place in scratch.openable(places) if not _is_code(str(place))]
    existing = [place if os.path.exists(place) else place.parent for place in data]
    return tuple(place for place in existing if len(place.parts) > 2)


def _files(words: Iterable[str]) -> list[Path]:
    return [Path(word) for word in dict.fromkeys(words) if os.path.isabs(word) and os.path.isfile(word)]


def _started(argv: Sequence[str]) -> list[str]:
    """The program and, if that is an interpreter, its script."""
    scripts = [word for word in argv[1:] if not word.startswith("-")][:1]
    return [argv[0], *scripts * bool(_INTERPRETER.fullmatch(os.path.basename(argv[0])))]


def _is_code(word: str) -> bool:
    return word.endswith(SCRIPTS) or (os.path.isfile(word) and os.access(word, os.X_OK))


def _paths_in(texts: Iterable[str]) -> list[str]:
    """The absolute paths that these spell out in full."""
    found = (quoted or bare for text in texts for quoted, bare in _PATH.findall(text))
    return [path for path in found if not re.search(r"[{*?]", path)]


def _temporary_places(
    texts: Iterable[str], scripts: Iterable[Path], scratch: Scratch, confinement: Confinement
) -> Iterator[str]:
    """Where in the temporary folders its own code keeps a log or a count. Hidden, they would swallow each write."""
    sources = {file: file.read_bytes() for file in scripts if file.stat().st_size < _LARGEST_SCRIPT}
    code = {file: source.decode(errors="replace") for file, source in sources.items() if b"\0" not in source}
    temporary = {scratch.private.parent, Path("/tmp")}
    closed = confinement.closed() - temporary

    def is_apart(place: Path) -> bool:
        holders = closed - {scratch.project}
        return not any(each.is_relative_to(place) for each in closed) and holders.isdisjoint(place.parents)

    places = [Path(os.path.normpath(path)) for path in _paths_in([*texts, *code.values()])]
    # An installed program, in a `bin`, looks itself up for other reasons.
    beside = [file.parent for file, text in code.items() if _OWN_PLACE.search(text) and _home_of(file) == file.parent]
    places = [*filter(is_apart, places), *beside]
    return (str(place) for place in places if not temporary.isdisjoint(place.parents))


def _home_of(file: Path) -> Path:
    """The folder that a program needs around it: for one in `bin`, the whole installation."""
    return file.parent.parent if file.parent.name in ("bin", ".bin") else file.parent


def _holds_secrets(folder: Path, scratch: Scratch) -> bool:
    return scratch.project.is_relative_to(folder) or scratch.private.is_relative_to(folder)
