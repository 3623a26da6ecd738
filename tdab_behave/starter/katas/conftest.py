"""Keeps the project's own pytest out of the katas, whose tests may fail on purpose."""

from pathlib import Path

collect_ignore = [str(kata) for kata in Path(__file__).parent.iterdir()]
