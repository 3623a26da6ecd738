"""YAML's white space as editors and word processors leave it. The content of a block of text is not altered."""

import re

_TAB_WIDTHS = (2, 4, 8)
_OPENS_BLOCK = re.compile(r"(^|\s)[|>][-+\d]{0,2}\s*(#.*)?$")
_SEPARATOR = re.compile(r"^((?:-[ \t\xa0]+)*)([\w.-]+:[ \t\xa0]+)?")
_QUOTED_OR_ODD_SPACE = re.compile(r"""("(?:\\.|[^"\\])*"?|'[^']*'?|“[^”]*”)|\xa0""")


def layouts(text: str) -> list[str]:
    """The text with plain spaces for its layout. There is one for each width of tab, where the width matters."""
    return list(dict.fromkeys(_spaced(text, width) for width in (_TAB_WIDTHS if "\t" in text else (1,))))


def first_tabbed_line(text: str) -> int:
    return next(number for number, line in enumerate(text.split("\n"), 1) if "\t" in _margin(line))


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\xa0"))]


def _spaced(text: str, width: int) -> str:
    def plain(spaces: str) -> str:
        return spaces.replace("\xa0", " ").expandtabs(width)

    lines = []
    opener: int | None = None
    """How far the key is indented, while in the block that it opens."""
    indent = ""
    """That of the block's first line."""
    for line in text.split("\n"):
        margin = _margin(line)
        body = line[len(margin) :]
        if opener is not None and (not body or len(plain(margin)) > opener):
            spaces = len(margin) - len(margin.lstrip(" "))
            if spaces > opener:
                lines.append(line)
            else:
                indent = indent or (margin if body else "")
                lines.append(
                    plain(indent) + line[len(indent) :] if indent and line.startswith(indent) else plain(margin) + body
                )
            continue
        lead = _SEPARATOR.match(body)
        assert lead
        value = body[lead.end() :]
        if value.startswith(("{", "[")):
            value = _QUOTED_OR_ODD_SPACE.sub(lambda found: found[1] or " ", value)
        lines.append(plain(margin) + re.sub("[\t\xa0]", " ", lead[0]) + value)
        opens = _OPENS_BLOCK.search(body) and not body.startswith("#")
        dashes = len(lead[1]) if lead[2] else 0
        opener, indent = len(plain(margin)) + dashes if opens else None, ""
    return "\n".join(lines)
