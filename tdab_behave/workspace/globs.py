"""Paths and globs as features and katas give them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache


class Globs:
    """Matches a workspace path that a pattern names: as it stands, as a glob, or as a folder that holds it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        plain = [unicodedata.normalize("NFC", each).removeprefix("./").rstrip("/") for each in self.patterns]
        self._folders = tuple(f"{each}/" for each in plain)
        self._wildcards = [_regex(each) for each in plain if re.search(r"[*?\[{]", each)]

    def __contains__(self, path: str) -> bool:
        composed = path if path.isascii() else unicodedata.normalize("NFC", path)
        return f"{composed}/".startswith(self._folders) or any(each.match(composed) for each in self._wildcards)

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def __str__(self) -> str:
        return ", ".join(self.patterns)


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    from wcmatch import glob

    choices = glob.translate(pattern, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE)[0]
    return re.compile("|".join(f"(?:{choice})" for choice in choices))
