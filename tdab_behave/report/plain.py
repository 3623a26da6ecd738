"""Text from a user or an agent, made safe to look at."""

import re

# Control characters but tab and newline; the marks that reorder text; line separators; lone surrogates.
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def _spelt(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def plain(text: str) -> str:
    r"""Spell out what would steer a terminal or reorder a line, as in `\x1b[2J`. Newlines and tabs stay."""
    return _HIDDEN.sub(_spelt, text.replace("\r\n", "\n"))
