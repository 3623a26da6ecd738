"""What the agent said, ran and used, and what that cost."""

import re
from fnmatch import fnmatchcase

from tdab_behave.checks.arguments import Text
from tdab_behave.checks.calls import Acts, carried_out, runs_of
from tdab_behave.checks.registry import Setting, check
from tdab_behave.checks.searching import action, clipped, counted, search, some
from tdab_behave.errors import Refusal
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.transcripts.events import Call, Tool
from tdab_behave.transcripts.skills import SkillLoad, skills_loaded


@check('the agent said "{text}"')
def said(evidence: Evidence, text: Text) -> Verdict:
    """Met when one of its own messages holds the text. What a subagent or a tool said does not count."""
    transcript = evidence.transcript
    if hits := search(evidence, text, ((message, message.text) for message in transcript.messages)):
        return met(*some(f"turn {hit.source.turn}: {hit.quote}" for hit in hits), at=(hit.source for hit in hits))
    transcript.require_complete(subagents=False)
    last = transcript.messages[-1:]
    return unmet(f"it never said {text}", *(f"its last words: {clipped(each.text)}" for each in last), at=last)


@check('the agent ran "{text}"')
def ran(evidence: Evidence, text: Text) -> Verdict:
    """Met when a shell command that holds the text was carried out, whatever its exit status."""
    return runs_of(evidence, text).any(f"no command that it ran holds {text}")


@check('the agent never ran "{text}"')
def never_ran(evidence: Evidence, text: Text) -> Verdict:
    """Met when no shell command that holds the text was carried out. Undecided if only our permissions stopped one."""
    return runs_of(evidence, text).none(f"no command that it ran holds {text}", "it did so")


@check('the agent never tried "{text}"')
def never_tried(evidence: Evidence, text: Text) -> Verdict:
    """Met when no shell command holds the text, even a refused or rewritten one, and no refused call names it."""
    runs = runs_of(evidence, text)
    calls = evidence.transcript.calls
    refused = [call for call in calls if call.refused and call.command is None]
    named = search(evidence, text, ((call, name) for call in refused for name in (*call.paths, call.target or "")))
    named += search(evidence, text, ((call, call.asked) for call in calls if call.asked))
    tried = {call.index: call for call in (*runs.possible, *runs.stopped, *(hit.source for hit in named))}
    return Acts(evidence.transcript, [tried[index] for index in sorted(tried)]).none(
        f"it never tried {text}", "it did so"
    )


@check('the agent used the tool "{name}"')
def used_tool(evidence: Evidence, name: str) -> Verdict:
    """Met when a call of that tool was carried out. The name is the CLI's own, or ours in lower case."""
    calls = evidence.transcript.calls
    uses = carried_out(evidence, (call for call in calls if _is_tool(call, name)))
    return uses.any(f'it did not use "{name}"; it called {_tools(calls)}')


@check('the agent used only the tools "{names}"')
def used_only(evidence: Evidence, names: list[str]) -> Verdict:
    """Met when every call that was carried out is of one of these tools."""
    calls = evidence.transcript.calls
    others = carried_out(evidence, (call for call in calls if not any(_is_tool(call, name) for name in names)))
    return others.none(f"it called {_tools(calls)}", "it used another tool")


def _is_tool(call: Call, name: str) -> bool:
    # Letter case tells our "edit", which is any tool that changes a file, from Claude Code's "Edit", which is one.
    if name in list(Tool):
        return call.tool == name
    if {call.name.lower(), name.lower()} == {"agent", "task"}:  # Claude Code's new and old names for one tool.
        return True
    # For mcp__SERVER__TOOL, Gemini CLI writes single underscores, and Codex turns each dash into one.
    return fnmatchcase(*(re.sub("[-_]+", "_", each.lower()) for each in (call.name, name)))


def _tools(calls: list[Call]) -> str:
    return ", ".join(dict.fromkeys(f"{call.name} ({call.tool})" for call in calls)) or "no tool"


@check('the agent loaded the skill "{skill}"')
def loaded_skill(evidence: Evidence, skill: str) -> Verdict:
    """Met when it loaded the skill at any point: by its tool, by a slash command, or by reading its `SKILL.md`."""
    if load := first_load(evidence, skill):
        return met(f'it loaded "{load.name}" {load.how}', at=[load.event])
    return not_loaded(evidence, skill)


def first_load(evidence: Evidence, skill: str) -> SkillLoad | None:
    return next((load for load in skills_loaded(evidence.transcript) if load.is_of(skill)), None)


def not_loaded(evidence: Evidence, skill: str) -> Verdict:
    transcript = evidence.transcript
    tries = carried_out(
        evidence, (call for call in transcript.calls if call.tool is Tool.SKILL and call.target == skill)
    )
    others = ", ".join(dict.fromkeys(load.name for load in skills_loaded(transcript)))
    lines = [f"it loaded only {others}" if others else "it loaded no skill"]
    lines += some(f"it asked for the skill in vain at {action(call)}" for call in (*tries.sure, *tries.stopped))
    return tries.doubt() or unmet(*lines)


def _not_negative(_: Setting, **numbers: float) -> None:
    if (least := min(numbers.values())) < 0:
        raise Refusal(f"{least:g} is too small; the least is 0.")


@check("the agent made exactly {count} tool call(s)", validate=_not_negative)
def made_exactly(evidence: Evidence, count: int) -> Verdict:
    """Met when it made that many calls itself. Refused calls count; those of its subagents do not."""
    return _made_between(evidence, count, count)


@check("the agent made at most {count} tool call(s)", validate=_not_negative)
def made_at_most(evidence: Evidence, count: int) -> Verdict:
    """Met when it made no more calls than that, counted as for `exactly`."""
    return _made_between(evidence, 0, count)


@check("the agent made at least {count} tool call(s)", validate=_not_negative)
def made_at_least(evidence: Evidence, count: int) -> Verdict:
    """Met when it made no fewer calls than that, counted as for `exactly`."""
    return _made_between(evidence, count, None)


def _made_between(evidence: Evidence, least: int, most: int | None) -> Verdict:
    own = [call for call in evidence.transcript.calls if call.subagent is None]
    enough, too_many = len(own) >= least, most is not None and len(own) > most
    if not (too_many or (enough and most is None)):
        evidence.transcript.require_complete(subagents=False)
    return (met if enough and not too_many else unmet)(
        f"it made {counted(len(own), 'tool call')}", *some(map(action, own))
    )


@check("the trial cost at most ${dollars}", validate=_not_negative)
def cost_at_most(evidence: Evidence, dollars: float) -> Verdict:
    """Met when the agent's cost over all turns is no more than that. An unknown cost is undecided, never zero."""
    if (cost := evidence.transcript.usage.cost) is None:
        return undecided("the agent reported no cost; if it reports tokens, give its profile a `price`")
    line = f"the agent cost ${round(cost, 6):g}"
    # A sum of floats can end a hair above the limit that it equals.
    if round(cost, 9) > dollars:
        only_a_part = evidence.whole is not evidence and evidence.transcript.turns > 1
        return undecided(f"{line} over all turns; the last one's share is not known") if only_a_part else unmet(line)
    evidence.transcript.require_complete(subagents=False)
    return met(line)
