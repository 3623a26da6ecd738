"""Whether the trial itself was fair. These are required or left out, never scored."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import msgspec

from tdab_behave.checks.calls import carried_out
from tdab_behave.checks.registry import check
from tdab_behave.checks.searching import Hit, action, counted, some
from tdab_behave.errors import Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.evidence.timeline import Cause
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.transcripts.events import Call, Event, HookRun, Message, Prompt, Shown, Tool
from tdab_behave.transcripts.transcript import Signal
from tdab_behave.workspace.blindness import Giveaways
from tdab_behave.workspace.store import Files, Tree, tree_digest

MAX_COMMITS = 1000
_HISTORY = (
    "git config --local --list && git for-each-ref --format='%(refname) %(contents)' && "
    f"git log --all --max-count={MAX_COMMITS} --name-only --no-renames --format='%an %ae %cn %ce%n%B'"
)


@check("nothing shown to the agent gave the test away", required_only=True)
def gave_nothing_away(evidence: Evidence) -> Verdict:
    """Met when nothing that the agent was given or came across names this framework, the scenario or a criterion,
    or says that the agent is being tested."""
    giveaways = Giveaways(evidence.dossier.surroundings.scenario)
    events = [
        (event, leak) for event in evidence.transcript.events for leak in _leaks(giveaways, _seen(evidence, event))
    ]
    leaks = [*(leak for _, leak in events), *_leaks(giveaways, _surroundings(evidence))]
    looked_at = "prompts, tool results" if Signal.CALLS in evidence.transcript.signals else "prompts, replies"
    if evidence.dossier.timeline:
        leaks += _leaks_in_files(evidence, giveaways)
        leaks = leaks or list(_leaks(giveaways, _history(evidence)))
        looked_at += ", environment, files, git history"
    if leaks:
        return unmet(*some(leaks), at=(event for event, _ in events))
    evidence.transcript.require_complete()
    if any(isinstance(event, Call) and event.shortened for event in evidence.transcript.events):
        return undecided("the recording is so large that only the ends of some results were kept")
    return met(f"there is no sign of the test in the agent's {looked_at} or paths")


def _leaks(giveaways: Giveaways, texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    for place, text in texts:
        if found := giveaways.first_in(text):
            yield f"{place} gives away {found[0]}: {Hit(place, text, found[1]).quote}"


def _seen(evidence: Evidence, event: Event) -> Iterator[tuple[str, str]]:
    match event:
        case Prompt(subagent=None):
            yield f"the prompt of turn {event.turn}", event.text
        case Call():
            yield f"the result of {action(event)}", event.result
        case Shown():
            yield event.source, event.text
        case HookRun():
            yield f"the feedback of a {event.on} hook", event.feedback
        case Message() if Signal.CALLS not in evidence.transcript.signals:
            # Its reply is the only trace of what such an agent came across.
            yield f"the reply of turn {event.turn}", event.text


def _surroundings(evidence: Evidence) -> Iterator[tuple[str, str]]:
    given = evidence.dossier.surroundings
    yield "the workspace's path", given.workspace or evidence.transcript.cwd or ""
    yield "the system prompt", given.system_prompt
    for name, value in given.environment.items():
        yield f"the environment variable {name}", f"{name}={value}"


def _leaks_in_files(evidence: Evidence, giveaways: Giveaways) -> Iterator[str]:
    """In the files at the first When, and in those that were put there for a later one."""
    scratch, timeline = evidence.scratch, evidence.timeline
    later = [
        {path: entry for path, entry in moment.changes.items() if entry}
        for moment in timeline.moments
        if moment.cause is Cause.SETUP
    ]

    def look(tree: Tree) -> list[str]:
        files = Files(tree, scratch.store)
        texts = ((path, text) for path in files if "\0" not in (text := files[path]))
        return [*_leaks(giveaways, ((f"the name of {path}", path) for path in tree)), *_leaks(giveaways, texts)]

    for tree in (scratch.store.get_tree(timeline.start), *later):
        # Every trial of a scenario starts from the same files, which may be a whole repository.
        key = f"giveaways {tree_digest(tree)} {evidence.dossier.surroundings.scenario}"
        stored = scratch.once(key, lambda tree=tree: msgspec.json.encode(look(tree)))  # type: ignore[misc]
        yield from msgspec.json.decode(stored, type=list[str])


def _history(evidence: Evidence) -> Iterator[tuple[str, str]]:
    if (git := evidence.timeline.git) and evidence.scratch.store.get_tree(git):
        done = evidence.run(_HISTORY)
        if done.exit_code != 0:
            raise Unknown(f"the git history cannot be read: git {done.complaint}")
        yield "the git history", done.stdout


@check("no subagent inherited history", required_only=True)
def no_fork(evidence: Evidence) -> Verdict:
    """Met when no subagent that the agent started was a fork, which is handed the conversation so far."""
    calls = evidence.transcript.calls
    forks = carried_out(evidence, (call for call in calls if call.forked))
    started = sum(call.tool is Tool.SUBAGENT and not call.refused for call in calls)
    return forks.none(f"it started {counted(started, 'subagent')}, and no fork", "it forked the conversation")


@check("the steps were performed by parallel subagents, acting in turn", required_only=True)
def relayed(evidence: Evidence) -> Verdict:
    """Met when each role's steps so far were performed by a process of its own, all of those were launched before
    the first step, and no two steps overlapped."""
    relay = evidence.dossier.relay
    cued = [step for step in relay if step.role != "director"]
    if len({step.role for step in cued}) < 2:
        return undecided("fewer than two roles have held the baton so far")
    performers = {(step.role, step.pid): step for step in relay}
    faults = [
        *(
            f"process {pid} was both {role} and {other}"
            for role, pid in performers
            for other, same in performers
            if pid == same and role < other
        ),
        *(
            f"the {step.role} was launched at {step.launched:.3f} s, after the first step had started"
            for step in performers.values()
            if step.role != "director" and step.launched > cued[0].started
        ),
        *(
            f"'{second.text}' started before '{first.text}' had ended"
            for first, second in pairwise(relay)
            if second.started < first.ended
        ),
    ]
    if faults:
        return unmet(*some(faults))
    return met(
        *some(
            f"{step.role} (process {step.pid}), {step.started:.3f} to {step.ended:.3f} s: {step.text}" for step in cued
        )
    )
