"""The types that a check's arguments may have, and how each is read from a sentence."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from unicodedata import normalize

from tdab_behave.errors import Refusal, Unknown
from tdab_behave.reading.sentences import quoted_list
from tdab_behave.reading.text import number, whole_number
from tdab_behave.workspace.globs import Globs

MAX_SEARCH_SECONDS = 2


def comparable(text: str) -> str:
    """With CRLF as LF, and each accent composed with its letter, as macOS does not always save it."""
    return normalize("NFC", text).replace("\r\n", "\n")


class Text:
    """Text to look for: as it stands, or `/a regular expression/`, in which `^` and `$` are the ends of a line."""

    def __init__(self, written: str) -> None:
        self.written = written
        self.is_regex = len(written) > 2 and written[0] == written[-1] == "/"
        self._matches = (_expression if self.is_regex else _literal)(comparable(written))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each match starts and ends."""
        try:
            for match in self._matches(text):
                yield match.span()
        except TimeoutError:
            raise Unknown(f"{self} ran past the limit of {MAX_SEARCH_SECONDS} s on one text; simplify it") from None

    def within(self, text: str) -> bool:
        return any(self.spans(comparable(text)))

    def __str__(self) -> str:
        return self.written if self.is_regex else f'"{self.written}"'


def _literal(written: str) -> Callable[[str], Iterator[Any]]:
    # Gherkin has no escapes, but people write \" for a quote all the same.
    return re.compile(r'\\?"'.join(map(re.escape, written.split('\\"')))).finditer


def _expression(written: str) -> Callable[[str], Iterator[Any]]:
    # Unlike `re`, this library can give up on an expression that backtracks without end.
    import regex

    try:
        compiled = regex.compile(written[1:-1], regex.MULTILINE)
    except regex.error as error:
        raise Refusal(
            f"{written} is not a regular expression: {error}. To look for it as plain text, leave off the last slash."
        ) from None
    return lambda text: compiled.finditer(text, timeout=MAX_SEARCH_SECONDS)


READERS: dict[Any, Callable[[str], Any]] = {
    str: str,
    int: whole_number,
    float: number,
    Text: Text,
    Globs: lambda text: Globs(quoted_list(text)),
    list[str]: quoted_list,
}
