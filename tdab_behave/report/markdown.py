"""summary.md: a run in GitHub's Markdown, short enough for a comment on a pull request."""

import re
from collections.abc import Iterable, Iterator

from tdab_behave.records.findings import Ablated, Compared, Contrast, Findings
from tdab_behave.report import wording
from tdab_behave.report.headlines import WORST_FIRST
from tdab_behave.report.outline import Listing, Outline
from tdab_behave.report.plain import plain

MOST_BYTES = 60_000
"""A comment on GitHub may have 65,536 characters."""
MOST_MISSES = 5

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MARKUP = re.compile(r"[<>&\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes mentions, issue links, emoji and addresses out of text that is already unescaped. A word joiner,
# which cannot be seen, stops that.
_LIVE = re.compile(r"(@|\\#|:(?=[\w/+-])|\bwww(?=\.)|\bGH(?=-\d))", re.IGNORECASE)


def text(raw: str, most: int = 300) -> str:
    """A user's or an agent's words on one line, which stay text anywhere but at the start of a line."""
    escaped = _MARKUP.sub(lambda found: _ENTITIES.get(found[0]) or f"\\{found[0]}", wording.line(plain(raw), most))
    return _LIVE.sub(r"\1&#8288;", escaped)


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def fitted(blocks: Iterable[str], room: int, noun: str) -> Iterator[str]:
    """As many blocks as fit in that many bytes, then how many did not."""
    left_out = 0
    for block in blocks:
        room -= len(block.encode()) + 1
        if room >= 0:
            yield block
        else:
            left_out += 1
    if left_out:
        yield f"\n{wording.counted(left_out, f'more {noun} is', f'more {noun}s are')} in the full report."


def summary_of(outline: Outline) -> str:
    lines = [f"## {wording.MARKS[outline.verdict]} {text(outline.headline)}", "", *_notices(outline), _facts(outline)]
    if findings := outline.run.findings:
        lines += ["", *fitted(_findings(findings), MOST_BYTES // 2, "line")]
    else:
        lines += fitted(map(_trouble, outline.troubled), MOST_BYTES // 2, "problem")
    if outline.listings and outline.run.kind != "audit":
        lines += _table(outline.listings)
    return "\n".join(lines) + "\n"


def _table(listings: list[Listing]) -> Iterator[str]:
    """An arm has no verdict of its own, as its experiment stops without regard to the scenario's gate."""
    first, noun = "Arm", "arm"
    if not any(each.scenario.arm for each in listings):
        first, noun = "Verdict", "scenario"
        listings = sorted(listings, key=lambda each: WORST_FIRST.index(each.scenario.verdict))
    yield from ("", "<details>", f"<summary>{wording.counted(len(listings), noun)}</summary>", "")
    yield from (row(first, "Feature", "Scenario", "Trials passed", "Cost"), row(*["---"] * 4, "--:"))
    yield from (*fitted(map(_row, listings), MOST_BYTES // 2 - 5000, noun), "", "</details>")


def _notices(outline: Outline) -> Iterator[str]:
    if outline.unfinished:
        yield f"> **The run did not finish:** {text(outline.unfinished)}.{wording.untried(outline.untried)}\n"
    if outline.run.troubled:
        yield f"> {wording.HOOK_FAILED}\n"
    if outline.rehearsed:
        part = (
            "" if outline.rehearsed == len(outline.ran) else f" ({outline.rehearsed} of {len(outline.ran)} scenarios)"
        )
        yield f"> **Rehearsal{part}.** {wording.REHEARSAL}\n"


def _facts(outline: Outline) -> str:
    by_verdict = {} if outline.run.findings or outline.run.kind == "audit" else outline.counts
    counts = [f"{count:,} {verdict}" for verdict, count in by_verdict.items()]
    counts += [f"{outline.carried:,} carried over from earlier runs"] if outline.carried else []
    totals = [wording.counted(outline.spent.trials, outline.noun), wording.duration(outline.run.seconds)]
    facts = [f"{label}: {text(values)}" for label, values in outline.facts.items()]
    return " · ".join([*counts, *totals, f"Cost: {outline.spent.cost}", *facts])


def _findings(findings: Findings) -> Iterator[str]:
    if isinstance(findings, Compared):
        yield _heading("Scenario", *(text(wording.arm(name)) for name in findings.arms))
        for each in findings.contrasts:
            yield _contrast(each, _finding(each.difference.verdict, each), text(each.name))
    elif isinstance(findings, Ablated):
        yield _heading("Section", "Scenario", "Whole file", "Without it")
        for section in findings.sections:
            about = f"{text(section.heading)} (about {section.tokens} tokens)"
            for place, each in enumerate(section.contrasts):  # The finding is the section's, and not each scenario's.
                lead = ("", "") if place else (_finding(section.worth, each), about)
                yield _contrast(each, *lead, text(each.name))
    else:
        for hunt in findings.hunts:
            yield f"- {wording.MARKS[hunt.verdict]} **{hunt.verdict}** · {text(hunt.ends.name)}: {text(hunt.reason)}"
            yield from (f"  - Commit {text(it.hash[:7])}: {text(it.subject)}" for it in hunt.commits if it.suspect)
    yield from (f"\nLeft out: {text(each.name)}. {text(each.reason)}" for each in findings.left_out)


def _heading(*columns: str) -> str:
    return f"{row('Finding', *columns, 'Difference')}\n{row(*['---'] * (len(columns) + 2))}"


def _finding(finding: str, contrast: Contrast) -> str:
    return f"{wording.MARKS[finding]} {finding}{' (rehearsal)' if contrast.rehearsal else ''}"


def _contrast(contrast: Contrast, *lead: str) -> str:
    difference = contrast.difference
    counts = (f"{each.passes} of {each.trials}{wording.errors(each)}" for each in (difference.a, difference.b))
    return row(*lead, *counts, difference.summary)


def _trouble(listing: Listing) -> str:
    scenario = listing.scenario
    name = scenario.name + (f" ({scenario.arm})" if scenario.arm else "")
    lines = ["", f"### {wording.MARKS[scenario.verdict]} {text(name)}", ""]
    place = f" · {text(scenario.file)}, line {scenario.line}" if scenario.file else ""
    reason = f" · {text(listing.reason.removesuffix('.'))}" if listing.reason else ""
    lines += [f"**{scenario.verdict.capitalize()}**{reason}{place}", ""]
    for criterion in listing.missed[:MOST_MISSES]:
        trial, first = criterion.example
        lines.append(f"- {wording.MARKS[first.verdict]} **{text(criterion.text)}** ({criterion.how_often})")
        if evidence := " · ".join(map(text, first.evidence[:2])):
            lines.append(f"  - In {text(trial.recording or f'trial {trial.number}')}: {evidence}")
    if len(listing.missed) > MOST_MISSES:
        lines.append(f"- And {wording.counted(len(listing.missed) - MOST_MISSES, 'more criterion', 'more criteria')}")
    for trials in listing.standing.mishaps[:3]:
        trial = trials[0]
        which = "; ".join(filter(None, (wording.numbered(trials), wording.bearing(trial))))
        lines.append(f"- {wording.MARKS[trial.verdict]} **{wording.mishap(trial)}** ({which}): {text(trial.reason)}")
    if scenario.drift is not None:
        lines.append(f"- Changed since it last passed: {text('; '.join(scenario.drift)) or 'nothing'}")
    return "\n".join(lines)


def _row(listing: Listing) -> str:
    scenario, standing = listing.scenario, listing.standing
    first = text(wording.arm(scenario.arm)) if scenario.arm else f"{wording.MARKS[scenario.verdict]} {scenario.verdict}"
    return row(
        first + " (rehearsal)" * scenario.rehearsal,
        text(scenario.feature),
        text(scenario.name),
        standing.figures.summary,
        standing.spent.cost,
    )
