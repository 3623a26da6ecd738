"""Masking credentials in all that we write, print or send to a judge."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from tdab_behave.checks.searching import MASK

T = TypeVar("T")

SHORTEST_SECRET = 8
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE", re.IGNORECASE)
# Each shape opens with a literal, which `re` finds quickly; what must not come before it is checked after it.
_SHAPES = [
    re.compile(shape.encode())
    for shape in (
        r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{32,})",
        r"gh[pousr]_[A-Za-z0-9]{30,}",
        r"github_pat_\w{30,}",
        r"glpat-[\w-]{20,}",
        r"AKIA[0-9A-Z]{16}",
        r"ASIA[0-9A-Z]{16}(?![0-9A-Z])",
        r"AIza[\w-]{35}",
        r"ya29\.[\w.-]{30,}",
        r"xox[abeprs]-[\w-]{10,}",
        r"hf_[A-Za-z0-9]{30,}",
        r"npm_[A-Za-z0-9]{36}",
        r"k_live_[A-Za-z0-9]{20,}",
        r"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,}",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[A-Za-z0-9+/=\s]*(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?",
    )
]


def names_a_secret(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable))


def secrets_in(declared: Mapping[str, str], filled: Mapping[str, str]) -> list[str]:
    """The credentials in an `env`: values under a telling name, and those taken from the user's own environment."""
    return [
        value
        for name, value in filled.items()
        if not value.startswith(("/", "http://127.0.0.1", "http://localhost"))
        and (names_a_secret(name) or "${" in declared[name])
    ]


def _spellings(secret: str) -> set[bytes]:
    """The secret as it stands, and as the usual encodings would show it."""
    raw = secret.encode(errors="replace")
    found = {raw, raw[::-1], raw.hex().encode(), quote(raw, safe="").encode(), json.dumps(secret)[1:-1].encode()}
    found.add(msgspec.json.encode(raw.decode())[1:-1])
    for skipped in range(3):
        # Within longer base64 text it may start at any of three offsets; its whole groups are the same each time.
        rest = raw[skipped:]
        found.add(base64.b64encode(rest[: len(rest) // 3 * 3]))
    return {each for each in found if len(each) >= SHORTEST_SECRET}


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._spellings: list[bytes] = []
        self.learn(secrets)

    def learn(self, secrets: Iterable[str]) -> None:
        new = {each for secret in secrets if len(secret) >= SHORTEST_SECRET for each in _spellings(secret)}
        self._spellings = sorted({*self._spellings, *new}, key=len, reverse=True)

    def content(self, content: bytes) -> bytes:
        for spelling in self._spellings:
            content = content.replace(spelling, MASK.encode())
        for shape in _SHAPES:
            content = shape.sub(MASK.encode(), content)
        return content

    def text(self, text: str) -> str:
        return self.content(text.encode(errors="replace")).decode(errors="replace")

    def json(self, value: object) -> bytes:
        """The value as JSON, with every string in it masked."""
        try:
            encoded = msgspec.json.encode(value)
            if self.content(encoded) == encoded:
                return encoded
        except UnicodeEncodeError:
            pass  # A lone surrogate, which masking replaces too.
        return msgspec.json.encode(self._masked(msgspec.to_builtins(value)))

    def copy(self, value: T) -> T:
        return msgspec.json.decode(self.json(value), type=type(value))

    def _masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._masked(key): self._masked(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._masked(item) for item in value]
        return self.text(value) if isinstance(value, str) else value
