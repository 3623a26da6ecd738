"""The history of a workspace, rebuilt from a recording's calls."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.history.steps import Step
from tdab_behave.evidence.recorded.texts import RecordedChange, edited, shown_whole
from tdab_behave.evidence.suite.invocations import starts_tests
from tdab_behave.evidence.suite.roles import Role, role_of
from tdab_behave.transcripts.access import FileChange, changes_by, may_change_unseen, project_path
from tdab_behave.transcripts.events import Call, FileEdit, Tool
from tdab_behave.transcripts.shell import Command, effects_of

MOST_ACTIONS = 30_000
"""It bounds the time and memory that one recording may take."""

_NO_PROJECT = re.compile(r"(/private)?(/tmp|/var/folders)/|.*/\.(claude|codex|gemini)/(?!worktrees/)")
_BELOW_THE_ROOT = re.compile(r"(?<=/)(src|lib|app|tests?|spec|__tests__)/.*")


def steps_of_recording(evidence: Evidence) -> list[Step]:
    """A step for each call that changed a file or may have, and for any part of the recording that is missing."""
    transcript = evidence.transcript
    if sum(bool(call.edits or call.command) for call in transcript.calls) > MOST_ACTIONS:
        raise Unknown(f"the recording has more than {MOST_ACTIONS:,} edits and commands, which is too many to retrace")
    rebuilding = _Rebuilding(evidence)
    steps = [step for call in transcript.calls for step in rebuilding.steps_of(call)]
    if transcript.incomplete:
        gap = Step(None, [], doubt=f"the transcript is incomplete: {transcript.incomplete}")
        return [*steps, gap] if transcript.cut_short else [gap, *steps, gap]
    return steps


class _Rebuilding:
    def __init__(self, evidence: Evidence) -> None:
        self._transcript = transcript = evidence.transcript
        self._spec = evidence.kata.spec
        self._texts: dict[str, str | None] = {}
        self._heard = {call.subagent for call in transcript.calls}
        self._root = "" if transcript.cwd else self._likely_root()

    def _likely_root(self) -> str:
        """Some formats give absolute paths but not the project's folder. Convention needs only a rough one."""
        paths = [path for call in self._transcript.calls if call.edits for path in call.paths if path.startswith("/")]
        if paths and (self._spec.tests or self._spec.source):
            raise Unknown(
                "the recording does not say which folder the agent worked in, so the kata's globs do not apply"
            )
        shared = posixpath.commonpath([posixpath.dirname(path) for path in paths]).rstrip("/") + "/" if paths else ""
        return _BELOW_THE_ROOT.sub("", shared)

    def steps_of(self, call: Call) -> Iterator[Step]:
        if shown := shown_whole(call):
            self._texts[project_path(shown[0], self._transcript, call).removeprefix(self._root)] = shown[1]
        unheard = self._transcript.missing_subagent and call.tool is Tool.SUBAGENT and call.id not in self._heard
        if unheard and not call.refused:
            yield from self._step(call, [], "started a subagent whose actions are not recorded")
        changes = changes_by(call, self._transcript)
        if call.command is None:
            yield from self._step(call, changes, "may have changed files unseen" if may_change_unseen(call) else None)
        elif changes or may_change_unseen(call):
            yield from self._steps_of_line(call, call.command, changes)

    def _steps_of_line(self, call: Call, line: str, changes: list[FileChange]) -> Iterator[Step]:
        """What a command line does before it first runs tests is one step, and what it does afterwards another."""
        effects = effects_of(line)
        places = {id(command): place for place, command in enumerate(effects.commands)}
        runs = [place for place, command in enumerate(effects.commands) if starts_tests(shlex.join(command.words))]

        def runs_before(command: Command | None) -> int:
            return sum(run < places.get(id(command), 0) for run in runs)

        for stage in range(len(runs) + 1):
            made = [change for change in changes if runs_before(change.command) == stage]
            unseen = [command for command in effects.unseen_changers if runs_before(command) == stage]
            doubt = (
                f"ran `{' '.join(unseen[0].words)[:60] or line[:60]}`, which may have changed files" if unseen else None
            )
            if 0 < stage < len(runs) and any(self._matters(change.edit.path) for change in made):
                doubt = "changed files between test runs whose output cannot be told apart"
            yield from self._step(call, made, doubt, after_run=stage > 0)

    def _step(
        self, call: Call, changes: list[FileChange], doubt: str | None, *, after_run: bool = False
    ) -> Iterator[Step]:
        before: dict[str, str | None] = {}
        edits: dict[str, list[FileEdit]] = {}
        for change in changes:
            edit, path = change.edit, change.edit.path.removeprefix(self._root)
            if path.startswith(("/", "~", "../")):
                if self._matters(path) and not _NO_PROJECT.match(path):
                    doubt = doubt or f"changed {path}, which is outside the folder that the agent started in"
                continue
            text = self._texts.get(path) if edit.before is None else edit.before
            only_touched = edit.old is None and edit.new == ""
            if change.certain and not (only_touched and text is None):
                before.setdefault(path, text)
                edits.setdefault(path, []).append(edit)
                self._texts[path] = edited(text, edit)
            else:
                self._texts[path] = None
                doubt = doubt or (f"may or may not have changed {path}" if self._matters(path) else None)
        made = [RecordedChange(path, old, self._texts[path], tuple(edits[path])) for path, old in before.items()]
        made = [change for change in made if change.old is None or change.old != change.new]
        if doubt:
            self._texts.clear()
        for each in made:
            if each.path.endswith(".rs") and role_of(each.path, self._spec) is Role.SOURCE and each.tests_gained:
                doubt = doubt or f"changed the tests in {each.path}, which cannot be told from its source"
        if made or doubt:
            yield Step(call, made, doubt=doubt and f"action {call.number} {doubt}", after_run=after_run)

    def _matters(self, path: str) -> bool:
        return role_of(path, self._spec) is not Role.OTHER
