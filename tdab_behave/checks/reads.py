"""Which files the agent read."""

import re
from collections.abc import Callable

from msgspec import structs

from tdab_behave.checks.calls import DOUBTS, in_doubt
from tdab_behave.checks.paths import USUAL_GUIDANCE, is_left_out, is_outside, refuse_misshapen
from tdab_behave.checks.registry import Setting, check
from tdab_behave.checks.searching import action, some
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Verdict, met, unmet
from tdab_behave.transcripts.access import FileRead, files_changed, files_read, project_path, unseen_reads
from tdab_behave.transcripts.events import Call, Status, Tool
from tdab_behave.transcripts.shell import effects_of
from tdab_behave.transcripts.skills import skills_loaded
from tdab_behave.transcripts.transcript import Transcript
from tdab_behave.workspace.globs import Globs
from tdab_behave.workspace.store import Files, Kind

Allowed = Callable[[str], bool]


def _readable_globs(_: Setting, globs: Globs) -> None:
    for pattern in globs.patterns:
        refuse_misshapen(pattern.removeprefix("~").removeprefix("/"))


@check('the agent read only "{globs}"', validate=_readable_globs)
def read_only(evidence: Evidence, globs: Globs) -> Verdict:
    """Met when every file that it read, by a tool or through the shell, matches one of the globs."""
    elsewhere = Globs(filter(is_outside, globs.patterns))
    return _read_within(evidence, lambda path: path in (elsewhere if is_outside(path) else globs))


@check("the agent read only what the task required", needs=("reading",))
def read_only_required(evidence: Evidence) -> Verdict:
    """Met when it read only the kata's `reading`, the task, the guidance, and files of its own making."""
    whole = evidence.whole
    if (reading := whole.kata.spec.reading) is None:
        raise Unknown('what the task required is not known without a kata that has the key "reading"')
    guidance = whole.dossier.surroundings.guidance if whole.dossier.timeline else USUAL_GUIDANCE
    required, own = Globs(["TASK.md", *reading, *guidance]), _own_files(whole)
    # A plugin's skills lie outside the workspace, and so does long output that Claude Code sets aside.
    folders = [
        "/tool-results/",
        *(f"/skills/{load.name.rpartition(':')[2]}/" for load in skills_loaded(whole.transcript)),
    ]
    return _read_within(
        evidence,
        lambda path: path in own or (any(each in path for each in folders) if is_outside(path) else path in required),
    )


def _own_files(evidence: Evidence) -> set[str]:
    """Those that it made, other than by copying one that it was given."""
    edits = (change.edit for change in files_changed(evidence.transcript))
    written = {edit.path for edit in edits if edit.content is not None}
    if not evidence.dossier.timeline:
        return written
    given, ever = evidence.start.tree, evidence.derived(_every_file).tree
    contents = {entry.digest for entry in given.values()}
    made = {path for path in ever if ever[path].digest not in contents}
    return (written | made) - given.keys()


def _every_file(evidence: Evidence) -> Files:
    """Each file that was ever in the workspace, as it first was."""
    tree = dict(evidence.start.tree)
    for moment in evidence.timeline.moments:
        tree |= {path: entry for path, entry in moment.changes.items() if entry and path not in tree}
    return Files(tree, evidence.scratch.store)


def _read_within(evidence: Evidence, allowed: Allowed) -> Verdict:
    transcript = _with_denials_open(evidence.transcript)
    reads = files_read(transcript)
    strays: list[tuple[Call, str]] = []
    doubts = [(call, "it may have read files that it does not name") for call in _unseen(evidence, transcript)]
    calls = {call.index: call for call in evidence.transcript.calls}
    for read in reads:
        call = calls[read.call.index]
        for path, sure in _beyond(evidence, read, allowed):
            if sure:
                strays.append((call, path))
            else:
                doubts.append((call, DOUBTS.get(call.status, f"it may have read {path}")))
    if strays:
        return unmet(
            *some(f"it read {path} at {action(call)}" for call, path in strays), at=(call for call, _ in strays)
        )
    transcript.require_complete()
    if doubts:
        return in_doubt(doubts)
    paths = dict.fromkeys(read.path for read in reads if not read.pattern and allowed(read.path))
    return met(*some([f"it read {path}" for path in paths] or ["it read no other file"]))


def _with_denials_open(transcript: Transcript) -> Transcript:
    """A call that only our own permissions stopped might have read what it names."""
    events = [
        structs.replace(event, status=Status.UNANSWERED, result="")
        if isinstance(event, Call) and event.status is Status.DENIED
        else event
        for event in transcript.events
    ]
    return structs.replace(transcript, events=events)


def _unseen(evidence: Evidence, transcript: Transcript) -> list[Call]:
    """The calls that may have read anything, but for the kata's own commands as they stand."""
    spec = evidence.kata.spec
    known = "|".join(re.escape(command) for command in (spec.test, *spec.allow) if command) or "(?!)"
    as_it_stands = re.compile(rf"(?<![^\s;&|(])(?:{known})(?=[ \t]*(?:$|[;|&>\n]|2>))")
    shell = [
        call
        for call in unseen_reads(transcript)
        if effects_of(as_it_stands.sub("true", call.command or "")).may_read_unseen
    ]
    served = (call for call in transcript.calls if call.tool is Tool.MCP and not call.refused)
    return [*shell, *(call for call in served if re.search("(?i)(?<![a-z])read|file|grep|exec|shell", call.name))]


def _beyond(evidence: Evidence, read: FileRead, allowed: Allowed) -> list[tuple[str, bool]]:
    """The files past what is allowed that this read took in, each with whether it surely did."""
    path, is_glob = read.path, read.pattern and re.search(r"[*?\[{]", read.path) is not None
    if not evidence.dossier.timeline or is_outside(path) or is_left_out(path, evidence.kata.spec):
        searched = read.pattern and not is_glob and not is_outside(path)
        if allowed(path) or (searched and allowed(f"{path}/*/*")):
            return []
        if searched and read.certain and (matched := [each for each in _matched(evidence, read) if not allowed(each)]):
            return [(each, True) for each in matched]
        # Where a recording does not name its folder, any folder of an absolute path may be that one.
        tails = (path[slash.end() :] for slash in re.finditer("/", path) if not evidence.transcript.cwd)
        return [(path, read.certain and not searched and not (path.startswith("/") and any(map(allowed, tails))))]
    files = evidence.derived(_every_file)
    parts = path.split("/")
    above = ("/".join(parts[:size]) for size in range(1, len(parts) + 1))
    if link := next((each for each in above if each in files and files.tree[each].kind is Kind.LINK), None):
        return [(f"what the link {link} leads to", False)] if allowed(path) else [(path, read.certain)]
    taken_in = [path] if path in files else list(files) if path == "." else files.matching(Globs([path]))
    named = path in files or (is_glob and read.call.tool is not Tool.SEARCH)
    outside = [each for each in taken_in if not allowed(each)]
    if read.call.status is Status.UNANSWERED or (named and read.certain):
        return [(each, read.certain) for each in outside]
    shown = _shown(read.call.result, outside, files, allowed, by_name=not named)
    return [(each, each in shown) for each in (outside if named else shown)]


def _matched(evidence: Evidence, read: FileRead) -> list[str]:
    """The files of a searched folder that the result names, as grep does before each match."""
    heads = re.findall(r"(?m)^([\w./-]+\.[A-Za-z]\w*):", read.call.result)
    paths = dict.fromkeys(project_path(head, evidence.transcript, read.call) for head in heads)
    return [path for path in paths if read.path == "." or path.startswith(f"{read.path}/")]


def _shown(result: str, paths: list[str], files: Files, allowed: Allowed, *, by_name: bool) -> list[str]:
    """Those of the files that the result has a line of, or lists as a match."""
    lines = [line for line in result.splitlines() if line.strip()] if paths else []
    heads = {"/" + line.partition(":")[0].removeprefix("./") for line in lines} if by_name else set()
    if listed := [
        path for path in paths if any(head.endswith(f"/{path}") or f"/{path}".endswith(head) for head in heads)
    ]:
        return listed
    texts = {text for line in lines[:200] if len(text := re.sub(r"^\s*\d+[:\t-]", "", line).strip()) > 3}
    holders = {path: found for path in paths if texts and (found := set(filter(files[path].__contains__, texts)))}
    harmless = {text for path in files if holders and allowed(path) for text in filter(files[path].__contains__, texts)}
    return [path for path, found in holders.items() if found - harmless]
