"""The files that go to the workers: those that trials depend on, each once, and never a file of credentials."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from wcmatch import glob

from tdab_behave.errors import Overrun, Refusal
from tdab_behave.reading.text import read_text
from tdab_behave.runner.planning.dependencies import words_of
from tdab_behave.runner.planning.plan import Plan, cue_of
from tdab_behave.settings import FILE
from tdab_behave.stage.delivery import AddServers
from tdab_behave.stage.production import Production
from tdab_behave.transcripts.recordings import files_of_recording
from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.snapshots import Scanner, is_cache
from tdab_behave.workspace.store import Entry, Kind, Tree, digest_of

_CREDENTIALS = re.compile(
    r"(^|/)(\.env(rc|\.[^/]*)?|[^/]*\.(env|pem|key|p12|pfx)|\.(netrc|npmrc|pypirc|git-credentials)"
    r"|\.?credentials(\.json)?|settings\.local\.json|id_(rsa|dsa|ecdsa|ed25519)|\.(ssh|aws|gnupg)/.*)$",
    re.IGNORECASE,
)
_SAMPLES = (".example", ".sample", ".template", ".dist")


def holds_credentials(path: str) -> bool:
    return bool(_CREDENTIALS.search(path)) and not path.endswith(_SAMPLES)


class Cargo:
    def __init__(self, production: Production) -> None:
        self._production, self._project, self._store = production, production.project, production.scratch.store
        self._fixtures = Globs(production.settings.cluster_fixtures)
        self._files: Tree = {}
        self._digests: set[str] = set()
        self._places: set[str] = set()
        self._sent: set[str] = set()
        self._vetted: set[str] = set()

    def take(self) -> tuple[Tree, tuple[str, ...]]:
        """What has been added since the last call: files by their paths from the root, and the blobs to send."""
        files, self._files = self._files, {}
        digests = (self._digests | {entry.digest for entry in files.values()}) - self._sent - {""}
        self._sent |= digests
        self._digests = set()
        return files, tuple(digests)

    def add(self, file: Path, digest: str | None = None) -> None:
        """A file that a trial cannot do without. A link stays one if `digest` is that of the link itself."""
        place = os.path.abspath(file)
        if place in self._places or not (os.path.islink(place) or os.path.isfile(place)):
            return
        if os.path.islink(place) and digest == digest_of(target := os.fsencode(os.readlink(place))):
            entry = Entry(self._store.put(target), Kind.LINK)
        elif os.path.isfile(place):
            try:
                entry = self._production.scratch.capture_file(Path(place))
            except OSError as error:
                raise Refusal(f"{self._name(place)} cannot be read: {error.strerror}.") from None
            self._vet(self._name(place), entry, os.path.basename(os.path.realpath(place)))
        else:
            return
        self._places.add(place)
        self._files[place.lstrip("/")] = entry

    def sweep(self, place: Path) -> None:
        """A file or folder that a trial may have a use for. Credentials in it stay behind."""
        try:
            inner = Scanner(place.resolve(), self._store).scan(self._is_left_out) if place.is_dir() else {"": None}
        except Overrun as overrun:
            raise Refusal(f"{self._name(place)} cannot be sent to a cluster: {overrun}.") from None
        for file in (place / path for path in inner):
            if not self._is_left_out(self._name(file)) and not holds_credentials(os.path.realpath(file)):
                self.add(file)

    def add_listed(self) -> None:
        """What the setting `cluster_files` names."""
        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE
        for pattern in self._production.settings.cluster_files:
            if os.path.isabs(pattern) or not (matches := glob.glob(pattern, flags=flags, root_dir=self._project)):
                raise Refusal(f'{FILE}: cluster_files: "{pattern}" names no file. Give its path from the project.')
            for match in matches:
                self.sweep(self._project / match)

    def add_named(self, texts: Iterable[str], folder: Path) -> None:
        """The files that command lines name. An absolute path, or one in `.venv`, is each worker's own affair."""
        for word in words_of(texts):
            if not os.path.isabs(word) and not any(map(is_cache, word.split("/"))) and os.path.isfile(folder / word):
                self.add(folder / word)

    def add_plan(self, plan: Plan) -> None:
        while plan.depends:
            for name, digest in plan.depends.popitem()[1].items():
                self.add(self._project / name, digest)
        for recording in plan.recordings:
            for file in files_of_recording(recording):
                self.add(file)
        for cue in map(cue_of, plan.scenario.all_steps):
            if isinstance(cue, AddServers):
                file = self._project / cue.file
                for folder in (file.parent, self._project):
                    self.add_named([read_text(file)], folder)
                if not self._project.is_relative_to(file.parent.resolve()):
                    self.sweep(file.parent)
        for origin in set(plan.production.origins) - self._sent - self._digests:
            self._digests.add(origin)
            self.add_tree(self._store.get_tree(origin))

    def add_tree(self, tree: Tree) -> None:
        """Files that are laid out in a workspace straight from the store."""
        for path, entry in tree.items():
            if entry.digest not in self._vetted:
                self._vet(f"workspace/{path}", entry)
            self._digests.add(entry.digest)

    def _vet(self, name: str, entry: Entry, real_name: str = "") -> None:
        """To leave it behind could turn "the agent never read it" into a pass, so the run is refused."""
        if entry.digest and (holds_credentials(name) or holds_credentials(real_name)):
            if name not in self._fixtures:
                raise Refusal(
                    f"{name} may hold credentials, and those are never sent to a cluster. "
                    f'If it is only test data, say so in {FILE}: cluster_fixtures: ["{name}"]'
                )
            self._vetted.add(entry.digest)

    def _is_left_out(self, path: str) -> bool:
        return holds_credentials(path) or any(is_cache(part) or part in (".tdab", ".git") for part in path.split("/"))

    def _name(self, place: Path | str) -> str:
        return os.path.relpath(place, self._project)
