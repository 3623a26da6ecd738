"""Keeping a list in a message short."""

from collections.abc import Iterable


def abridged(lines: Iterable[str], most: int) -> list[str]:
    """The first few, and a count of the rest."""
    listed = list(lines)
    return listed if len(listed) <= most else [*listed[:most], f"and {len(listed) - most} more"]
