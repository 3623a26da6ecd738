#!/usr/bin/env python3
"""Log each shell command before it runs, so that one which fails or is refused is logged too."""

import json
import os
import sys
from datetime import datetime
from pathlib import Path

entry = {"at": datetime.now().astimezone().isoformat(), "command": json.load(sys.stdin)["tool_input"]["command"]}
with Path(os.environ["CLAUDE_PROJECT_DIR"], ".claude", "commands.jsonl").open("a") as log:
    print(json.dumps(entry), file=log)
