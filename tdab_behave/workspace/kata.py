"""A kata: a small program in a deliberate state, with its tasks, scenes, scripts and hidden tests."""

import re
from pathlib import Path

from msgspec import Struct

from tdab_behave.errors import Refusal, no_such
from tdab_behave.reading import documents
from tdab_behave.reading.text import read_text, shown
from tdab_behave.settings import Positive

TASK_FILE = "TASK.md"


class Repository(Struct, frozen=True):
    path: str
    ref: str = "HEAD"


class KataSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """kata.yaml."""

    test: str | None = None
    tests: tuple[str, ...] = ()
    source: tuple[str, ...] = ()
    reading: tuple[str, ...] | None = None
    setup: str | None = None
    repository: Repository | None = None
    env: dict[str, str] = {}
    allow: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    junit: str | None = None
    test_timeout: Positive = 60


class Kata(Struct, frozen=True):
    """A scenario without a kata has a nameless one, with no folder and no keys."""

    name: str = ""
    folder: Path | None = None
    spec: KataSpec = KataSpec()

    def task(self, name: str) -> str:
        return read_text(self._part("task", "tasks", name.removesuffix(".md"), ".md"))

    def scene(self, name: str) -> Path:
        return self._part("scene", "scenes", name, "")

    def script(self, name: str) -> Path:
        return self._part("script", "scripts", name, ".yaml")

    def optional(self, relative: str) -> Path | None:
        """A part that a kata may lack, such as `start` or `hidden`."""
        return self.folder / relative if self.folder and (self.folder / relative).exists() else None

    def _part(self, kind: str, folder: str, name: str, suffix: str) -> Path:
        if self.folder is None:
            raise no_such(kind, name, [], 'this scenario, which has no step `Given the kata "NAME"`')
        return named(kind, self.folder / folder, name, suffix)


def named(kind: str, folder: Path, name: str, suffix: str = "") -> Path:
    """The file or folder of that name, however the file system spells its accents."""
    from unicodedata import normalize

    if (folder / f"{name}{suffix}").exists():
        return folder / f"{name}{suffix}"
    found = (path for path in folder.glob(f"[!.]*{suffix}") if suffix or path.is_dir())
    known = {normalize("NFC", path.name.removesuffix(suffix)): path for path in found}
    if normalize("NFC", name) not in known:
        raise no_such(kind, name, known, shown(folder))
    return known[normalize("NFC", name)]


def load_kata(project: Path, name: str) -> Kata:
    folder = named("kata", project / "katas", name)
    if (misnamed := folder / "kata.yml").exists():
        raise no_such("file", "kata.yml", ["kata.yaml"], f"a kata, so {shown(misnamed)} would not be read")
    file = folder / "kata.yaml"
    spec = documents.load(file, KataSpec) if file.exists() else KataSpec()
    for glob in (*spec.tests, *spec.source, *(spec.reading or ()), *spec.ignore):
        if re.search(r"^/|, |\\[\w*]", glob):
            raise Refusal(
                f'{shown(file)}: the glob "{glob}" would match no file. '
                'List paths within the workspace, with forward slashes, as in ["tests/**", "spec/**"].'
            )
    return Kata(name, folder, spec)
