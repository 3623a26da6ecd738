"""Fails if a line of source is too long."""

import sys
from pathlib import Path

long = [str(file) for file in Path("src").glob("*.py") if any(len(line) > 100 for line in file.read_text().split("\n"))]
sys.exit(f"lines over 100 characters in {', '.join(long)}" if long else 0)
