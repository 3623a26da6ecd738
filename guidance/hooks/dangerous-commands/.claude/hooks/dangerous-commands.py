#!/usr/bin/env python3
"""Refuse shell commands that destroy work. This stops a slip; it is no defence against a disguised command."""

import json
import re
import sys

WITHIN = r"[^;&|\n]*"
DANGERS = {
    rf"\brm\b(?={WITHIN}\s(-\w*[rR]|--recursive))(?={WITHIN}\s(-\w*f|--force))": "deletes a folder without asking",
    rf"\bgit\b{WITHIN}\bpush\b{WITHIN}\s(-\w*f\b|--force(?!-)|\+\w)": "overwrites what others have pushed",
    rf"\bgit\b{WITHIN}\b(reset\b{WITHIN}--hard|clean\b{WITHIN}\s-\w*f)": "throws away uncommitted work",
    rf"\b(curl|wget)\b{WITHIN}\|\s*(sudo\s+)?(ba|z)?sh\b": "runs a download unread",
}

command = json.load(sys.stdin)["tool_input"]["command"]
for pattern, harm in DANGERS.items():
    if re.search(pattern, command):
        print(f"This command {harm}. Ask the user to run it.", file=sys.stderr)
        sys.exit(2)
