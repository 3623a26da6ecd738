"""Paths and globs as features and katas give them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from wcmatch import glob


class Globs:
    """Matches a workspace path that a pattern names: as it stands, as a glob, or as a folder that holds it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)

    def __contains__(self, path: str) -> bool:
        composed = path if path.isascii() else unicodedata.normalize("NFC", path)
        return any(_regex(pattern).match(composed) for pattern in self.patterns)

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def __str__(self) -> str:
        return ", ".join(self.patterns)


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    plain = unicodedata.normalize("NFC", pattern).removeprefix("./").rstrip("/")
    choices = [rf"{re.escape(plain)}(/|\Z)"]
    if re.search(r"[*?\[{]", plain):
        choices += glob.translate(plain, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE)[0]
    return re.compile("|".join(f"(?:{choice})" for choice in choices))
