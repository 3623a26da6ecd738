"""The sections of a guidance file."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from tdab_behave.errors import Refusal
from tdab_behave.reading.text import read_text, shown

MOST_SECTIONS = 100
_TEXT_FILES = ("", ".md", ".markdown", ".mdc", ".txt")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n.*?\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_LONGEST_TITLE = 60


@dataclass(frozen=True)
class Section:
    heading: str
    first: int
    last: int
    """Lines, from 1."""
    tokens: int
    rest: bytes
    """The file without it, and otherwise the same to the byte."""

    @property
    def arm(self) -> str:
        return f"without {self.heading} (line {self.first})"


def sections_of(file: Path, level: int | None = None) -> list[Section]:
    """Split at headings down to `level`: by default, the highest level that has several.

    A file with no such level is split into its paragraphs and the items of its lists. Front matter always stays.
    """
    if file.suffix.lower() not in _TEXT_FILES:
        raise Refusal(f"{shown(file)} is not Markdown or plain text, so it has no sections. Use tdab compare.")
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), read_text(file))
    lines, raw = text.split("\n"), file.read_bytes().splitlines(keepends=True)
    spans = _spans(text, len(raw), level)
    if not 0 < len(spans) <= MOST_SECTIONS:
        raise Refusal(f"{shown(file)} has {len(spans)} sections, and 1 to {MOST_SECTIONS} can be tried.")
    return [
        Section(
            _title(title), start + 1, end, -(-len("\n".join(lines[start:end]).strip()) // 4), _less(raw, start, end)
        )
        for title, start, end in spans
    ]


def _spans(text: str, length: int, level: int | None) -> list[tuple[str, int, int]]:
    """Each section's title, and its lines as a slice."""
    tokens, lines = MarkdownIt().parse(text), text.split("\n")
    headings = [
        (int(token.tag[1]), tokens[place + 1].content, token.map[0])
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    blocks = [
        (lines[token.map[0]], token.map[0], token.map[1])
        for token in tokens
        if token.map and token.level == (token.type == "list_item_open")
        if not token.type.endswith(("list_open", "heading_open")) and token.type != "hr"
    ]
    counts = Counter(depth for depth, _, _ in headings)
    level = level or min((depth for depth, count in counts.items() if count > 1), default=0)
    starts = [(title, start) for depth, title, start in headings if depth <= level]
    if not starts:
        return blocks
    if blocks and blocks[0][1] < starts[0][1]:
        starts.insert(0, blocks[0][:2])
    ends = [start for _, start in starts[1:]] + [length]
    spans = [(title, start, end) for (title, start), end in zip(starts, ends, strict=True)]
    # A title that stands alone above the sections says nothing. A lone heading of their own level may be a rule.
    titles = {start for depth, _, start in headings if depth < level}
    return [each for each in spans if each[1] not in titles or any(each[1] < block[1] < each[2] for block in blocks)]


def _title(text: str) -> str:
    words = " ".join(re.sub(r"^\s*([-*+]|\d+[.)])\s", "", text).split()) or "(untitled)"
    return words if len(words) <= _LONGEST_TITLE else f"{words[: _LONGEST_TITLE - 1]}…"


def _less(lines: list[bytes], start: int, end: int) -> bytes:
    return b"".join(lines[:start] + lines[end:])
