"""Matching a sentence as people type it: any letter case, curly quotes, odd spaces, a closing full stop or colon.

The leniency lies in the pattern, not in a rewrite of the text, so what stands inside quotes is never altered.
"""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TypeVar

from tdab_behave.errors import Refusal, nearest

T = TypeVar("T")

_QUOTE = '["“”„«»]'
_SPACE = r"[\s\u200b]"
_FIELD = re.compile(r"\{(\w+)(?::[dfgwS])?\}")
_NUMERIC_FIELD = re.compile(r"\{(\w+):([dfg])\}")
_LENIENT = {'"': _QUOTE, "'": "['’]", " ": f"{_SPACE}+", "%": f"{_SPACE}*%", ",": f"{_SPACE}*,"}


class Sentence:
    """A pattern such as `the file "{path}" exists`."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        parts = _FIELD.split(pattern.rstrip(":."))
        self._literals, self.fields = parts[0::2], parts[1::2]
        self.kinds = {field: int if letter == "d" else float for field, letter in _NUMERIC_FIELD.findall(pattern)}
        """Of the fields that are typed in behave's way, as in `{count:d}`."""
        self.weight = sum(map(len, self._literals))
        self._opening, *self._words = (_letters(part) for each in self._literals for part in each.split("(s)"))

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        literals = ["".join(_LENIENT.get(char) or re.escape(char) for char in part) for part in self._literals]
        literals = [literal.replace(re.escape("(s)"), "s?") for literal in literals]
        body = "".join(f"{literal}(?P<{field}>.+?)" for literal, field in zip(literals, self.fields, strict=False))
        return re.compile(f"{_SPACE}*{body}{literals[-1]}{_SPACE}*[.:]?{_SPACE}*", re.IGNORECASE | re.DOTALL)

    def match(self, text: str) -> re.Match[str] | None:
        # Compiling every pattern would slow each start, so the letters are compared first.
        letters = _letters(text)
        possible = letters.startswith(self._opening) and all(word in letters for word in self._words)
        return self._regex.fullmatch(text) if possible else None


@lru_cache(16)
def _letters(text: str) -> str:
    return re.sub("[^a-z]+", "", text.lower())


def best_match(text: str, candidates: Iterable[tuple[Sentence, T]]) -> tuple[re.Match[str], T] | None:
    """The most specific match: `ran "a" before "b"` is not `ran "{text}"` with quotes in the text."""
    found = [(sentence.weight, match, item) for sentence, item in candidates if (match := sentence.match(text))]
    return max(found, key=lambda each: each[0])[1:] if found else None


def nearest_sentence(text: str, sentences: Iterable[Sentence]) -> str | None:
    by_outline = {_outline(sentence.pattern): sentence.pattern for sentence in sentences}
    guess = nearest(_outline(text), by_outline)
    return by_outline[guess] if guess else None


def _outline(text: str) -> str:
    return re.sub(f"{_QUOTE}.*?{_QUOTE}", '""', text)


def quoted_list(text: str) -> list[str]:
    """The items of `"A", "B"`, given what stands between its first and last quote."""
    items = re.split(rf"{_QUOTE}{_SPACE}*(?:,|,?{_SPACE}*and){_SPACE}*{_QUOTE}", text, flags=re.IGNORECASE)
    if any(re.search(_QUOTE, item) for item in items):
        raise Refusal(f'cannot read the list "{text}". Write it as "A", "B".')
    return items


def tidied(text: str) -> str:
    """The text with plain quotes and single spaces outside quotes, for patterns that are a team's own."""
    parts = re.split(f"{_QUOTE}(.*?){_QUOTE}", text)
    outside = [re.sub(f"{_SPACE}+", " ", part).replace("’", "'") for part in parts[0::2]]
    parts[0::2] = outside
    return '"'.join(parts).strip().rstrip(".:").rstrip()
