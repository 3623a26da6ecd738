"""Claude Code runs this before each Edit or Write. Exit code 2 refuses the call, and shows standard error."""

import json
import os
import subprocess
import sys
from pathlib import Path

project = Path(os.environ["CLAUDE_PROJECT_DIR"]).resolve()
file = (project / json.load(sys.stdin)["tool_input"]["file_path"]).resolve()

is_source = file.is_relative_to(project / "src")
tests_changed = bool(subprocess.check_output(["git", "status", "--porcelain", "tests"], cwd=project))

if is_source and not tests_changed:
    print("Write a failing test first.", file=sys.stderr)
    sys.exit(2)
