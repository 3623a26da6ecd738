"""The types that a check's arguments may have, and how each is read from a sentence."""

import re
from collections.abc import Callable
from typing import Any

from tdab_behave.errors import Refusal
from tdab_behave.reading.sentences import quoted_list
from tdab_behave.reading.text import number, whole_number
from tdab_behave.workspace.globs import Globs


class Text:
    """Text to look for: as it stands, or `/a regular expression/`."""

    def __init__(self, written: str) -> None:
        self.written = written
        self.is_regex = len(written) > 2 and written[0] == written[-1] == "/"
        try:
            self.regex = re.compile(written[1:-1] if self.is_regex else re.escape(written), re.MULTILINE)
        except re.error as error:
            raise Refusal(f"{written} is not a regular expression: {error}.") from None

    def within(self, text: str) -> bool:
        return self.regex.search(text) is not None

    def __str__(self) -> str:
        return self.written if self.is_regex else f'"{self.written}"'


READERS: dict[Any, Callable[[str], Any]] = {
    str: str,
    int: whole_number,
    float: number,
    Text: Text,
    Globs: lambda text: Globs(quoted_list(text)),
    list[str]: quoted_list,
}
