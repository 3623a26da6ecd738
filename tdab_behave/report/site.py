"""Writing a run's report."""

from html import escape
from pathlib import Path

from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import RunRecord
from tdab_behave.report.plain import plain
from tdab_behave.report.standing import standing
from tdab_behave.workspace.store import write_atomically


def write_report(folder: RunFolder, run: RunRecord, project: Path | None) -> Path:
    """Write report/ and summary.md in the run folder, and return the overview."""
    lines = [escape(plain(f"{each.verdict}: {each.name}: {standing(each).figures.summary}")) for each in run.scenarios]
    index = folder.path / "report" / "index.html"
    index.parent.mkdir(exist_ok=True)
    write_atomically(index, "<br>".join(lines).encode())
    write_atomically(folder.path / "summary.md", "\n\n".join(lines).encode())
    return index
