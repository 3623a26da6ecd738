"""Reading a user's text file, and the numbers that people type."""

import os
import re
from pathlib import Path

from tdab_behave.errors import Refusal

MAX_TEXT_BYTES = 20_000_000


def shown(path: Path) -> str:
    """A path as messages give it: relative to the working folder, where it lies inside that."""
    here = Path.cwd()
    return os.path.relpath(path) if path.is_absolute() and path.is_relative_to(here) else str(path)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise Refusal(f"{shown(path)}: the file is larger than the limit of {MAX_TEXT_BYTES // 10**6} MB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{shown(path)}: the file is not UTF-8. Save it with the encoding UTF-8.") from None
    except OSError as error:
        raise Refusal(f"{shown(path)}: cannot be read: {error.strerror}.") from None


def number(text: str) -> float:
    """A number with a decimal point or a decimal comma."""
    digits = text.strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise Refusal(
            f'"{digits}" could be {digits.replace(",", "")} or {digits.replace(",", ".")}. Write one of those.'
        )
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", digits):
        raise Refusal(f'"{digits}" is not a number.')
    return float(digits.replace(",", "."))


def whole_number(text: str) -> int:
    value = number(text)
    if not value.is_integer() or re.fullmatch(r"\s*[1-9]\d{0,2}\.000\s*", text):
        raise Refusal(f'"{text.strip()}" is not a whole number. Write it in digits alone.')
    return int(value)


def share(text: str) -> float:
    """A share from 0 to 1, written as `0.8` or `80%`."""
    digits = text.strip()
    value = number(digits[:-1]) / 100 if digits.endswith("%") else number(digits)
    if not 0 <= value <= 1:
        raise Refusal(
            f'"{digits}" is not a share. Write a number from 0 to 1, such as 0.8, or a percentage, such as 80%.'
        )
    return value


def flag(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise Refusal(f'"{text}" is neither true nor false.')
    return word in ("true", "yes", "on", "1")
