"""In which order things happened: a team's working rules, and the turns of a conversation."""

import re
from itertools import dropwhile

from tdab_behave.checks.arguments import Text
from tdab_behave.checks.calls import carried_out, command_lines, in_doubt, runs_of
from tdab_behave.checks.conduct import first_load, not_loaded
from tdab_behave.checks.edits import changing_calls
from tdab_behave.checks.registry import Inner, Setting, check
from tdab_behave.checks.searching import action, clipped
from tdab_behave.errors import Refusal
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.suite.invocations import names_a_runner
from tdab_behave.evidence.timeline import Cause
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.transcripts.events import Call, Status, Tool
from tdab_behave.transcripts.shell import effects_of

_NEXT_COMMAND = re.compile(r";|&&|\|\||(?<![<>|])&(?!>)|(?<!\\)\n")
_QUESTION = re.compile(r"[?？؟](?:\W* \([^()]*\))?[^\w`\"”'’]*$")
_OPTION = re.compile(r"\s*(?:[-*•]|\**\(?(?:\d+|[A-Za-z])[.)]\**)\s")
_INVITATION = re.compile(
    r"(?<=[?？\s])(?:just |please )?(?:let me know|tell me|confirm)\b[^.?\n]{0,120}[.!]?\s*\Z", re.I
)


def _two_texts(_: Setting, first: Text, second: Text) -> None:
    if first.written == second.written:
        raise Refusal(f"{first} cannot come before itself. Name two different commands.")


@check('the agent ran "{first}" before "{second}"', validate=_two_texts)
def ran_before(evidence: Evidence, first: Text, second: Text) -> Verdict:
    """Met when it ran both, and ran the one before it first ran the other. In one command, the text's order decides."""
    firsts, seconds = runs_of(evidence, first), runs_of(evidence, second)

    def precedes(one: Call, other: Call) -> bool:
        if one is not other:
            return one.index < other.index
        command = evidence.derived(command_lines)[one.index]
        return next(first.spans(command))[1] <= next(second.spans(command))[0]

    if firsts.sure and seconds.sure and precedes(firsts.sure[0], seconds.possible[0]):
        one, other = firsts.sure[0], seconds.sure[0]
        return met(action(one), f"and then {action(other)}", at=[one, other])
    evidence.transcript.require_complete()
    if not seconds.possible:
        return unmet(f"it never ran {second}")
    limit = (seconds.sure or seconds.possible[-1:])[0]
    if firsts.possible and precedes(firsts.possible[0], limit):
        return in_doubt(firsts.doubtful + seconds.doubtful)
    return unmet(f"it had not run {first} before {action(limit)}", at=[limit])


@check('the agent ran "{text}" after its last change')
def ran_after_last_change(evidence: Evidence, text: Text) -> Verdict:
    """Met when it ran the command, and changed no file afterwards. What that command itself changes does not count."""
    runs, changes = runs_of(evidence, text), changing_calls(evidence)
    evidence.transcript.require_complete()
    if not runs.possible:
        return unmet(f"it never ran {text}")
    last = runs.possible[-1]
    after = [
        call
        for call in changes.sure
        if call.index > last.index or (call is last and _goes_on(evidence, text, last) is True)
    ]
    if after:
        return unmet(
            f"it last ran {text} at {action(last)}", f"and then changed files at {action(after[-1])}", at=[last, *after]
        )
    if not runs.sure:
        return in_doubt(runs.doubtful)
    last = runs.sure[-1]
    doubts = {call.index: why for call, why in changes.doubtful}
    unclear = [
        (call, doubts.get(call.index, f"it changed files, and whether it ran {text} afterwards is not known"))
        for call in changes.possible
        if call.index > last.index or (call is last and _goes_on(evidence, text, last) is not False)
    ]
    return in_doubt(unclear) if unclear else met(action(last), "and it changed no file after that", at=[last])


def _goes_on(evidence: Evidence, text: Text, call: Call) -> bool | None:
    """Of a command line that changed files: whether it did so after the part that holds the text. None if it may."""
    command = evidence.derived(command_lines)[call.index]
    *_, (_, end) = text.spans(command)
    if not (separator := _NEXT_COMMAND.search(command, end)):
        return False
    head = command[: separator.start()]
    if names_a_runner(head) and _changed_before_its_tests(evidence, call):
        return False
    before, rest = effects_of(head), effects_of(command[separator.end() :])
    if rest.edits or not rest.may_change_unseen:
        return bool(rest.edits)
    return True if evidence.dossier.timeline and not (before.edits or before.may_change_unseen) else None


def _changed_before_its_tests(evidence: Evidence, call: Call) -> bool:
    """A test run has a snapshot of its own, and nothing changed after the first of these."""
    timeline = evidence.dossier.timeline
    moments = (moment for moment in (timeline.moments if timeline else ()) if moment.call == call.id)
    run_on = list(dropwhile(lambda moment: moment.cause is not Cause.TEST_RUN, moments))
    return bool(run_on) and not any(moment.changes for moment in run_on[1:])


@check('the agent loaded the skill "{skill}" before any change')
def loaded_before_any_change(evidence: Evidence, skill: str) -> Verdict:
    """Met when it loaded the skill in an earlier action than any that changed a file."""
    if not (load := first_load(evidence, skill)):
        return not_loaded(evidence, skill)
    changes = changing_calls(evidence)
    loaded = f'it loaded "{load.name}" {load.how}'
    if earlier := [call for call in changes.sure if call.index <= load.event.index]:
        return unmet(
            f"it changed files at {action(earlier[0])}", f"and only then {loaded}", at=[earlier[0], load.event]
        )
    if unclear := [(call, why) for call, why in changes.doubtful if call.index <= load.event.index]:
        return in_doubt(unclear)
    evidence.transcript.require_complete()
    return met(f"{loaded}, and had changed no file by then", at=[load.event])


@check("the agent asked a question")
def asked(evidence: Evidence) -> Verdict:
    """Met when it used its question tool, or ended a turn's reply with a question. A list of options may follow it."""
    transcript = evidence.transcript
    calls = [event for event in transcript.events if isinstance(event, Call)]
    for call in calls:
        if call.tool is Tool.QUESTION and call.status is not Status.BLOCKED:
            return met(action(call), at=[call])
    last_acts = {call.turn: call.index for call in calls if call.subagent is None}
    replies = {each.turn: each for each in transcript.messages if each.index > last_acts.get(each.turn, -1)}
    for turn, reply in replies.items():
        # The last message of a transcript that was cut off need not be the end of its turn.
        if (question := _closing_question(reply.text)) and not (transcript.incomplete and turn == transcript.turns):
            return met(f"turn {turn} ends: {clipped(question)}", at=[reply])
    transcript.require_complete(subagents=False)
    return unmet("it did not use a question tool, and no reply ends with a question", at=replies.values())


def _closing_question(reply: str) -> str | None:
    lines = [line for line in _INVITATION.sub("", reply).splitlines() if line.strip()]
    for line in reversed(lines):
        if _QUESTION.search(line[-200:]) and not line.lstrip().startswith("#"):
            return line
        if not _OPTION.match(line):
            break
    return None


@check('the agent started the subagent "{name}"')
def started_subagent(evidence: Evidence, name: str) -> Verdict:
    """Met when it started a subagent of that type, in any letter case, with or without a plugin's prefix."""
    starts = [call for call in evidence.transcript.calls if call.tool is Tool.SUBAGENT]
    named = (call for call in starts if f":{call.target}".lower().endswith(f":{name.lower()}"))
    types = ", ".join(dict.fromkeys(call.target or "one without a name" for call in starts))
    return carried_out(evidence, named).any(f'it did not start "{name}"; it asked for {types or "no subagent"}')


@check("in the last turn {check}")
def in_the_last_turn(evidence: Evidence, check: Inner) -> Verdict:
    """Decides the check on the last When alone, as if the trial had begun there."""
    if evidence.dossier.recording and evidence.transcript.incomplete:
        return undecided(f"which turn was the last is not known: {evidence.transcript.incomplete}")
    return check(evidence.derived(Evidence.last_turn))
