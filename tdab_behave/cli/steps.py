"""List the sentences that a feature may use: the built-in steps and checks, and the project's own."""

import argparse
import re
import shutil
import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from tdab_behave.errors import Refusal, nearest
from tdab_behave.report.plain import plain
from tdab_behave.runner.catalogue import Entry, built_in, own
from tdab_behave.settings import find_project

_PREAMBLE = """\
# Steps and checks

<!-- Generated from the docstrings of the steps and checks: tdab steps --reference > docs/reference.md -->

`tdab steps [WORD…]` prints the same in a terminal, with your project's own sentences.

A sentence is read in any letter case, with plain or curly quotes. A path in a Given or When is relative to the project;
one that names a file of the agent's is relative to the workspace. Each check is a Then step and a scorecard row. In a
check, a path may be a glob, a text may be `/a regular expression/`, and `"{globs}"` or `"{names}"` is a list such as
`"A", "B"`. [Checks](checks.md), [TDD](tdd.md), [hooks](hooks.md) and [the judge](judge.md) have the details."""


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="list only those whose sentence or description has all these words"
    )
    parser.add_argument("--reference", action="store_true", help="the built-in sentences alone, as a Markdown page")


def run(args: argparse.Namespace) -> int:
    entries = _matching(built_in() + ([] if args.reference else _own()), " ".join(args.words).lower().split())
    print(plain("\n".join(_as_markdown(entries) if args.reference else _as_text(entries)).strip()))
    return 0


def _own() -> list[Entry]:
    try:
        project = find_project(Path.cwd())
    except Refusal:
        return []
    return own(project)


def _matching(entries: list[Entry], words: list[str]) -> list[Entry]:
    texts = {each: f"{each.topic} {each.keyword} {each.pattern} {each.meaning}".lower() for each in entries}
    if found := [each for each in entries if all(word in texts[each] for word in words)]:
        return found
    known = set(re.findall(r"\w+", " ".join(texts.values())))
    guesses = [nearest(word, known, cutoff=0.7) or word for word in words]
    advice = f'Did you mean "{" ".join(guesses)}"?' if guesses != words else "Try fewer words."
    raise Refusal(f'no step or check has "{" ".join(words)}". {advice}')


def _as_text(entries: list[Entry]) -> Iterator[str]:
    width = max(40, min(shutil.get_terminal_size().columns, 120))
    for topic, group in groupby(entries, lambda each: each.topic):
        yield f"\n{topic}"
        for each in group:
            yield f"  {each.keyword} {each.pattern}"
            yield from textwrap.wrap(each.meaning, width, initial_indent=" " * 6, subsequent_indent=" " * 6)


def _as_markdown(entries: list[Entry]) -> Iterator[str]:
    yield _PREAMBLE
    for is_check, part in groupby(entries, lambda each: each.is_check):
        yield f"\n## {'Checks' if is_check else 'Steps'}"
        for topic, group in groupby(part, lambda each: each.topic):
            yield f"\n### {topic}\n\n| Sentence | Meaning |\n|---|---|"
            for each in group:
                yield "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{each.pattern}`", each.meaning)) + " |"
