"""Lines of JSON that another program wrote, so that any part may be missing or of another type."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

Record = dict[str, Any]

_HEAD = 16_000_000
_HEAD_LINES = 200

_decode = msgspec.json.Decoder(Record).decode
_ESCAPES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


def record_in(line: bytes | str) -> Record | None:
    """The JSON object that the line holds, if it holds one."""
    try:
        return _decode(line)
    except (ValueError, RecursionError):
        pass
    # JavaScript cuts long output in the middle of a character, and writes the half that is left as an escape.
    text = line if isinstance(line, str) else line.decode("utf-8-sig", "replace")
    try:
        return _decode(_ESCAPES.sub(lambda escape: escape[1] or "\ufffd", text))
    except (ValueError, RecursionError):
        return None


def first_records(path: Path) -> Iterator[Record]:
    """The records at the start of a file. One document over many lines gives the keys before its first list."""
    with path.open("rb") as file:
        head = file.read(2000)
        if header := record_in(head.partition(b"[")[0] + b"[]}"):
            yield header
        file.seek(0)
        for _ in range(_HEAD_LINES):
            if file.tell() > _HEAD or not (line := file.readline(_HEAD)):
                break
            if record := record_in(line):
                yield record


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def integer(value: object) -> int | None:
    return value if type(value) is int else None


def text_of(content: object) -> str:
    """The words of a message, which every CLI gives as either a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(text for part in content if (text := string(mapping(part).get("text"))))
    return string(content)
