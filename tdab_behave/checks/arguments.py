"""The types that a check's arguments may have, and how each is read from a sentence."""

import re
from collections.abc import Callable, Iterator
from types import UnionType
from typing import Any, Union, get_args, get_origin
from unicodedata import normalize

from tdab_behave.errors import Refusal, Unknown
from tdab_behave.reading.sentences import quoted_list
from tdab_behave.reading.text import flag, number, whole_number
from tdab_behave.workspace.globs import Globs

MAX_SEARCH_SECONDS = 2

_Q = '"“”„«»'
_STRING_IN_CODE = re.compile(r"""[^"]*([(=[ ]|-\w)"[^"]*"([])},;']|\.join\()""")  # As in `line.split(",")`.
_SEVERAL = re.compile(rf"[^{_Q}]*[^{_Q}\\][{_Q}](?:\s*,\s*|,?\s+(?:[^\W\d]+,?\s+)+)[{_Q}][^\s{_Q}]")
_FLAGGED = re.compile(r"/([^/]+)/(?:gi|[gim])")


class Unread(Refusal):
    """No check reads the sentence, although it may look like one's. In prose, it is the judge's to decide."""


def comparable(text: str) -> str:
    """With CRLF as LF, and each accent composed with its letter, as macOS does not always save it."""
    return normalize("NFC", text).replace("\r\n", "\n")


class Text:
    """Text to look for: as it stands, or `/a regular expression/`, in which `^` and `$` are the ends of a line."""

    def __init__(self, written: str) -> None:
        if flagged := _FLAGGED.fullmatch(written):
            raise Refusal(
                f'an expression takes no flags after its last slash. To ignore case, write "/(?i){flagged[1]}/". '
                f'For the plain text, write "/{written}/".'
            )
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


_LISTS: dict[Any, Callable[[str], Any]] = {Globs: lambda text: Globs(quoted_list(text)), list[str]: quoted_list}
_READERS = {int: whole_number, float: number, bool: flag, Any: str, **_LISTS}


def read_argument(kind: Any, text: str, *, quoted: bool) -> Any:
    """A type with no reader of ours is called on the text."""
    # Taken for one text, `"rm" or "sudo"` is found nowhere, and so a check on its absence would always be met.
    if quoted and kind not in _LISTS and _SEVERAL.match(text) and not _STRING_IN_CODE.match(text):
        raise Unread(
            f'this check takes one text, and "{text}" looks like several. Give each a line of its own. '
            'If the quotes belong to the text, write them as \\".'
        )
    if get_origin(kind) in (Union, UnionType):
        kind = get_args(kind)[0]
    try:
        return _READERS.get(kind, kind)(text)
    except Refusal as refusal:
        raise refusal if kind is Text else Unread(str(refusal)) from None
    except Exception as error:
        raise Refusal(f'"{text}" cannot be read as {getattr(kind, "__name__", kind)}: {error}.') from None
