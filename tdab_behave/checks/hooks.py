"""What the guidance's hooks did, and what reached the model."""

from collections import Counter
from collections.abc import Iterator

from tdab_behave.checks.arguments import Text
from tdab_behave.checks.paths import USUAL_GUIDANCE
from tdab_behave.checks.registry import Setting, check
from tdab_behave.checks.searching import action, clipped, counted, search, some
from tdab_behave.errors import nearest, no_such
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.settings import SCRIPTED
from tdab_behave.transcripts.events import Call, Event, HookRun, Message, Prompt, Shown, Status
from tdab_behave.transcripts.hook_events import EVENTS
from tdab_behave.transcripts.transcript import Signal, Transcript
from tdab_behave.workspace.globs import Globs

_STOPS = ("Stop", "SubagentStop")


def _is_an_event(_: Setting, event: str) -> None:
    # A name that is like none of these may be another CLI's, or a later version's.
    if event not in EVENTS and nearest(event, EVENTS, cutoff=0.7):
        raise no_such("hook event", event, EVENTS)


@check('a hook ran on "{event}"', validate=_is_an_event)
def hook_ran(evidence: Evidence, event: str) -> Verdict:
    """Met when one of the guidance's hooks ran on that event, however it ended. Events have Claude Code's names."""
    hooks = evidence.transcript.hooks
    if runs := [run for run in hooks if run.on == event]:
        return met(*some(map(_told, runs)), at=runs)
    evidence.transcript.require_complete()
    if evidence.dossier.recording:
        return undecided("a recording may leave out a hook that printed nothing")
    if event in evidence.transcript.unreported_hooks:
        return _unreported(event)
    return unmet(f"no hook ran on {event}", _tally(hooks))


@check("no hook failed")
def no_hook_failed(evidence: Evidence) -> Verdict:
    """Met when no hook crashed, was not found or timed out. Blocking a call is no failure."""
    hooks = evidence.transcript.hooks
    if failures := [run for run in hooks if run.failed]:
        return unmet(*some(map(_told, failures)), at=failures)
    evidence.transcript.require_complete()
    if events := evidence.transcript.unreported_hooks:
        return _unreported(*events)
    return met(_tally(hooks))


@check('a hook blocked "{text}"')
def hook_blocked(evidence: Evidence, text: Text) -> Verdict:
    """Met when a hook refused a prompt that holds the text, or a call whose command, path or other input does.

    A deny rule is no hook.
    """
    transcript = evidence.transcript
    if prompts := search(evidence, text, ((prompt, prompt.text) for prompt in _withheld(transcript))):
        lines = (f"the prompt of turn {hit.source.turn}: {hit.quote}" for hit in prompts)
        return met(*some(lines), at=(hit.source for hit in prompts))
    hits = search(evidence, text, ((call, "\n".join(_words_of(call))) for call in transcript.calls))
    calls = [hit.source for hit in hits]
    blocked = [call for call in calls if call.status is Status.BLOCKED]
    blocks = {run.call: run for run in transcript.events if isinstance(run, HookRun) and run.blocked}
    # A stored session may have nothing of the hook but the words of its refusal.
    recorded = evidence.dossier.recording is not None
    if by_hook := [call for call in blocked if call.id in blocks or (recorded and _names_a_hook(call))]:
        reasons = ((call, blocks[call.id].feedback if call.id in blocks else call.result) for call in by_hook)
        return met(*some(f"{action(call)} ({clipped(why) or 'no reason given'})" for call, why in reasons), at=by_hook)
    transcript.require(Signal.HOOKS)
    transcript.require_complete()
    if not calls:
        return unmet(f"no call holds {text}")
    if "PreToolUse" in transcript.unreported_hooks and blocked:
        return _unreported("PreToolUse")
    outcomes = (
        f"{'a deny rule, not a hook, refused' if call in blocked else 'no hook refused'} {action(call)}"
        for call in calls
    )
    return unmet(*some(outcomes), at=calls)


@check("a hook sent the agent back to work")
def sent_back(evidence: Evidence) -> Verdict:
    """Met when a hook refused to let the agent, or a subagent, stop, and its turn went on."""
    transcript = evidence.transcript
    stops = [run for run in transcript.hooks if run.on in _STOPS]
    going_on = {event.turn: event.index for event in transcript.events if isinstance(event, Call | Message | Shown)}
    if refusals := [run for run in stops if (run.blocked or run.feedback) and going_on.get(run.turn, 0) > run.index]:
        return met(*some(map(_told, refusals)), at=refusals)
    transcript.require_complete()
    if events := [event for event in _STOPS if event in transcript.unreported_hooks]:
        return _unreported(*events)
    return unmet(*some(map(_told, stops)), at=stops) if stops else unmet("no hook ran when the agent stopped")


@check('the agent was shown "{text}"')
def was_shown(evidence: Evidence, text: Text) -> Verdict:
    """Met when the text reached the model: in a prompt, in loaded guidance, in a tool's result or as a hook's feedback.

    What a hook prints, and the CLI does not pass on, was not shown.
    """
    transcript, system_prompt = evidence.transcript, evidence.dossier.surroundings.system_prompt
    hits = search(evidence, text, [((None, "the system prompt"), system_prompt), *_given(transcript)])
    if hits := [hit for hit in hits if hit.text]:
        lines = dict.fromkeys(f"{hit.source[1]}: {hit.quote}" for hit in hits)
        return met(*some(lines), at=(event for hit in hits if (event := hit.source[0])))
    transcript.require(Signal.CALLS)
    if _may_have_guidance(evidence) and not 0 < transcript.turns == len(_withheld(transcript)):
        transcript.require(Signal.GUIDANCE)
    transcript.require_complete()
    if any(call.shortened for call in transcript.calls):
        return undecided("the transcript is so large that only the two ends of some results were kept")
    unheard = [run for run in transcript.events if isinstance(run, HookRun) and text.within(run.output)]
    lines = dict.fromkeys(f"a {run.on} hook printed it, but that output does not reach the model" for run in unheard)
    return unmet(f"nothing that reached the model holds {text}", *lines, at=unheard)


def _may_have_guidance(evidence: Evidence) -> bool:
    dossier = evidence.dossier
    if evidence.transcript.agent != SCRIPTED or dossier.surroundings.guidance or not dossier.timeline:
        return True
    return bool(evidence.start.matching(Globs(USUAL_GUIDANCE)))


def _withheld(transcript: Transcript) -> list[Prompt]:
    """The prompts that a hook kept from the model."""
    runs = (event for event in transcript.events if isinstance(event, HookRun))
    turns = {run.turn for run in runs if run.on == "UserPromptSubmit" and run.blocked}
    return [each for each in transcript.events if isinstance(each, Prompt) and not each.subagent and each.turn in turns]


def _given(transcript: Transcript) -> Iterator[tuple[tuple[Event | None, str], str]]:
    """Each text that came to the model from outside, with its event and where it was."""
    withheld = _withheld(transcript)
    for event in transcript.events:
        match event:
            case Prompt(subagent=None) if event not in withheld:
                yield (event, f"the prompt of turn {event.turn}"), event.text
            case Shown():
                yield (event, event.source.removeprefix(f"{transcript.cwd}/")), event.text
            case Call():
                yield (event, f"the result of {action(event)}"), event.result
            case HookRun():
                yield (event, f"a {event.on} hook"), event.feedback


def _words_of(call: Call) -> list[str]:
    given = (value for value in call.input.values() if isinstance(value, str))
    return [call.command] if call.command is not None else [*call.paths, call.target or "", *given, call.name]


def _names_a_hook(call: Call) -> bool:
    return "hook" in call.result.partition("\n")[0].lower().split() and not call.result.startswith("Permission")


def _told(run: HookRun) -> str:
    ending = "failed" if run.failed else "objected" if run.blocked else "ran"
    code = f" with exit code {run.exit_code}" if run.exit_code else ""
    said = clipped(run.feedback or run.output)
    return f"turn {run.turn}: a {run.on} hook {ending}{code}{said and ': ' + said}"


def _unreported(*events: str) -> Verdict:
    return undecided(f"the guidance has a hook on {', '.join(events)} of which the agent reported no run")


def _tally(hooks: list[HookRun]) -> str:
    runs = ", ".join(
        f"{counted(count, 'time')} on {event}" for event, count in Counter(run.on for run in hooks).items()
    )
    return f"hooks ran {runs}" if hooks else "no hook ran at all"
