"""Writing a run's report."""

from functools import cache
from pathlib import Path

from tdab_behave.records.folder import RunFolder
from tdab_behave.records.results import RunRecord
from tdab_behave.report.diffs import Shelf
from tdab_behave.report.lanes import relay_of
from tdab_behave.report.markdown import summary_of
from tdab_behave.report.outline import Listing, Outline
from tdab_behave.report.press import Press, templates
from tdab_behave.report.story import story_of
from tdab_behave.report.trend import remember, trends
from tdab_behave.workspace.store import write_atomically

INDEX = "index.html"
SUMMARY = "summary.md"
MOST_GUIDANCE_FILES = 30


@cache
def prepare() -> None:
    """Load the pages that a run's report has."""
    for name in ("base.html", "overview.html", "scenario.html", "trial.html", "parts.html", "transcript.html"):
        templates().get_template(name)


def write_report(folder: RunFolder, run: RunRecord, project: Path | None) -> Path:
    """Write report/ and summary.md in the run folder, and return the overview. `run` must be masked already."""
    outline = Outline(run)
    write_atomically(folder.path / SUMMARY, summary_of(outline).encode())
    remember(folder, outline)
    return write_pages(folder.path / "report", folder, outline, project)


def write_pages(root: Path, folder: RunFolder, outline: Outline, project: Path | None) -> Path:
    press, shelf, points = Press(root), Shelf(folder.store), trends(folder, outline, project)
    for listing in outline.listings:
        _write_trials(press, folder, shelf, outline, listing)
        guidance = _guidance(listing.scenario.fingerprint.guidance, shelf)
        trend = points.get(listing.key, [])
        press.page(listing.href, "scenario.html", outline=outline, listing=listing, trend=trend, guidance=guidance)
    press.page(INDEX, _overview(outline), outline=outline)
    return root / INDEX


def _guidance(files: dict[str, str], shelf: Shelf) -> list[tuple[list[str], str, str]]:
    """Each text once, with all its paths. Rules files and skills come before the scripts and settings around them."""
    paths: dict[str, list[str]] = {}
    for path in sorted(files, key=lambda path: (not path.endswith(".md"), path.count("/"), path)):
        paths.setdefault(files[path], []).append(path)
    return [(paths[digest], digest, shelf.text_or_why_not(digest)) for digest in list(paths)[:MOST_GUIDANCE_FILES]]


def _overview(outline: Outline) -> str:
    if findings := outline.run.findings:
        return f"{findings.__struct_config__.tag}.html"
    return "audit.html" if outline.run.kind == "audit" and outline.recordings else "overview.html"


def _write_trials(press: Press, folder: RunFolder, shelf: Shelf, outline: Outline, listing: Listing) -> None:
    trials = listing.scenario.trials
    pages = {f"trial-{trial.number}": (trial, place) for place, trial in enumerate(trials)}
    others = {f"abandoned-{place}": (trial, None) for place, trial in enumerate(listing.scenario.abandoned, 1)}
    for name, (trial, place) in {**pages, **others}.items():
        press.page(
            f"{listing.folder}{name}.html",
            "trial.html",
            outline=outline,
            listing=listing,
            trial=trial,
            earlier=trials[place - 1] if place else None,
            later=trials[place + 1] if place is not None and place + 1 < len(trials) else None,
            story=story_of(folder, shelf, trial),
            relay=relay_of(trial.steps),
            stored=shelf.text_or_why_not,
        )
