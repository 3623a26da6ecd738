"""Turning templates into files. Whatever a template prints is escaped, and the whole page is made plain."""

import inspect
from contextlib import suppress
from functools import cache
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from tdab_behave.report import wording
from tdab_behave.report.contrast import commit_rows
from tdab_behave.report.plain import plain
from tdab_behave.workspace.store import write_atomically

TEMPLATES = Path(__file__).with_name("templates")
ASSETS = Path(__file__).with_name("assets")
STYLE = "report.css"


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than a whole small run. As with Python's own cache, a read-only place does without."""

    def get_source_checksum(self, source: str) -> str:
        """What a template compiles to also depends on jinja2's release, and on the options in this file."""
        return super().get_source_checksum(f"{jinja2.__version__} {Path(__file__).stat().st_mtime_ns} {source}")

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(exist_ok=True)
            write_atomically(Path(self.directory, self.pattern % bucket.key), bucket.bytecode_to_string())


def _css_share(share: float) -> str:
    return f"{share * 100:.2f}%"


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=_Compiled(str(TEMPLATES / "__pycache__")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    words = inspect.getmembers(wording, inspect.isfunction)
    environment.filters |= {**dict(words), "css": _css_share, "commit_rows": commit_rows}
    environment.globals |= {
        "MARKS": wording.MARKS,
        "TONES": wording.TONES,
        "REHEARSAL": wording.REHEARSAL,
        "HOOK_FAILED": wording.HOOK_FAILED,
    }
    return environment


class Press:
    """Writes the files of one report."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._folders = {""}
        root.mkdir(parents=True, exist_ok=True)
        write_atomically(root / STYLE, b"\n".join(file.read_bytes() for file in sorted(ASSETS.glob("*.css"))))
        write_atomically(root / "report.js", (ASSETS / "report.js").read_bytes())

    def page(self, path: str, template: str, **values: object) -> None:
        if (folder := path.rpartition("/")[0]) not in self._folders:
            (self.root / folder).mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        html = templates().get_template(template).render(root="../" * path.count("/"), **values)
        write_atomically(f"{self.root}/{path}", plain(html).encode())
