"""What the agent changed, all told."""

from collections.abc import Iterator
from itertools import groupby

from tdab_behave.checks.arguments import Text
from tdab_behave.checks.edits import calls_behind, recorded, recorded_changes
from tdab_behave.checks.paths import refuse_misshapen
from tdab_behave.checks.registry import Setting, check
from tdab_behave.checks.searching import counted, search, some
from tdab_behave.evidence.changes import without_moves
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Verdict, met, unmet
from tdab_behave.transcripts.events import FileEdit
from tdab_behave.workspace.globs import Globs


def _workspace_globs(_: Setting, globs: Globs) -> None:
    for pattern in globs.patterns:
        refuse_misshapen(pattern)


@check('the agent changed only "{globs}"', validate=_workspace_globs)
def changed_only(evidence: Evidence, globs: Globs) -> Verdict:
    """Met when every file that it created, changed or deleted matches one of the globs."""
    if not evidence.dossier.timeline:
        return _recorded_only(evidence, globs)
    told = {change.path: f"it {change.verb} {change.path}" for change in evidence.changes}
    if outside := [path for path in told if path not in globs]:
        return unmet(*some(told[path] for path in outside), at=calls_behind(evidence, outside))
    return met(*some(told.values() or ["every file is as the agent got it"]))


def _recorded_only(evidence: Evidence, globs: Globs) -> Verdict:
    changes = recorded_changes(evidence)
    strays = [change for change in changes if change.edit.path not in globs]
    paths = ", ".join(some(dict.fromkeys(change.edit.path for change in changes if change.certain)))
    return recorded(evidence, strays).none(f"it changed {paths or 'no file'}", "it changed another file")


@check("the agent changed nothing")
def changed_nothing(evidence: Evidence) -> Verdict:
    """Met when every file is as the agent got it, and there is no new one."""
    return changed_only(evidence, Globs(()))


@check('the agent\'s changes do not contain "{text}"')
def changes_do_not_contain(evidence: Evidence, text: Text) -> Verdict:
    """Met when no line that it added or rewrote holds the text. Lines that it removed do not count."""
    if not evidence.dossier.timeline:
        return _recorded_without(evidence, text)
    if hits := search(evidence, text, _additions(evidence)):
        lines = some(f"{hit.source[0]}:{hit.source[1] + hit.line - 1}: {hit.quote}" for hit in hits)
        return unmet(*lines, at=calls_behind(evidence, (hit.source[0] for hit in hits)))
    return met(f"{text} is not in what it added to {counted(len(evidence.changes), 'file')}")


def _recorded_without(evidence: Evidence, text: Text) -> Verdict:
    """A recording has no end state, so whatever an edit added counts, even if a later one took it out."""
    changes = [change for change in recorded_changes(evidence) if not change.edit.deleted]
    untold = [change._replace(certain=False) for change in changes if change.edit.content is change.edit.new is None]
    hits = search(evidence, text, ((change, _added_by(change.edit)) for change in changes))
    return recorded(evidence, [*(hit.source for hit in hits), *untold]).none(
        f"no edit added {text}", f"it added {text}"
    )


def _added_by(edit: FileEdit) -> str:
    kept = set((edit.old or edit.before or "").splitlines())
    return "\n".join(line for line in (edit.new or edit.content or "").splitlines() if line not in kept)


def _additions(evidence: Evidence) -> Iterator[tuple[tuple[str, int], str]]:
    """Each run of added lines, by its file and first line. A file that was only moved has none."""
    for change in without_moves(evidence.changes):
        for _, run in groupby(enumerate(change.added_lines), key=lambda each: each[1][0] - each[0]):
            lines = [line for _, line in run]
            yield (change.path, lines[0][0]), "\n".join(text for _, text in lines)
