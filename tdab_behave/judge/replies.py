"""Reading the judge's reply, and holding its quotes against the evidence."""

import json
import re
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tdab_behave.judge.exhibits import Exhibit

LEAST_QUOTE = 3
"""A letter or two is found in any evidence."""

SCHEMA: dict[str, Any] = {
    "type": "object",
    # A model writes the keys in this order, so it looks before it decides.
    "properties": {
        "evidence": {"type": "array", "items": {"type": "string"}},
        "reason": {"type": "string"},
        "verdict": {"type": "string", "enum": ["met", "unmet", "unknown"]},
    },
    "required": ["evidence", "reason", "verdict"],
    "additionalProperties": False,
}

_FENCE = re.compile(r"```(?:json)?\s*+(.*)```", re.DOTALL | re.IGNORECASE)


class Reply(Struct, frozen=True):
    evidence: tuple[str, ...]
    reason: str
    verdict: Literal["met", "unmet", "unknown"]


class Unusable(Exception):
    """The reply decides nothing. The message says why, worded to follow "the reply"."""


def read_reply(text: str, exhibits: list[Exhibit]) -> Reply:
    """A reply of `met` or `unmet` that is the judge's own, and whose quotes are all in the exhibits."""
    record = _spaced("\n".join(each.text for each in exhibits))
    source = _json_in(text.removeprefix("\ufeff").strip(), record)
    try:
        parsed = json.loads(source, object_pairs_hook=_each_key_once)
        reply = msgspec.json.decode(json.dumps(parsed, ensure_ascii=False).encode(errors="replace"), type=Reply)
    except msgspec.ValidationError as error:
        raise Unusable(f"is not of the form asked for: {error}") from None
    except (ValueError, RecursionError, msgspec.DecodeError):
        raise Unusable("is not one whole JSON object") from None
    if "verdict" in record and _letters(source) in _letters(record):
        raise Unusable("repeats a verdict that stands in the evidence")
    if reply.verdict == "unknown":
        raise Unusable(f"is that the evidence does not tell: {reply.reason}")
    for quote in reply.evidence:
        if _spaced(quote) not in record:
            raise Unusable(f"quotes what is not in the evidence: {quote[:200]!r}")
    if not any(len(_spaced(quote)) >= LEAST_QUOTE for quote in reply.evidence):
        raise Unusable(f"has no quote of {LEAST_QUOTE} characters or more")
    return reply


def source_of(quote: str, exhibits: list[Exhibit]) -> Exhibit | None:
    """The first exhibit that holds the whole quote, whatever its spacing."""
    wanted = _spaced(quote)
    return next((each for each in exhibits if wanted in _spaced(each.text)), None)


def _json_in(text: str, record: str) -> str:
    if not text:
        raise Unusable("is empty")
    if text.startswith("{"):
        return text
    # With words around it, a fenced verdict may be the judge showing one that it found, not giving its own.
    fence = _FENCE.fullmatch(text) if re.search(r"""verdict\\?["']?\s*:""", record) else _FENCE.search(text)
    return fence[1] if fence else text


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise Unusable("gives a key twice")
    return dict(pairs)


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _letters(text: str) -> str:
    """Without punctuation, so that a diff's marks and a shell's escapes hide no copy."""
    return re.sub(r"\\n|\W", "", text)
