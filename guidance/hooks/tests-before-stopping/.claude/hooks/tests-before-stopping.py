#!/usr/bin/env python3
"""Send the agent back to work, once, if it stops while the tests fail."""

import json
import os
import subprocess
import sys

# This is set when the agent is already back because of a Stop hook. Refusing again could go on for ever.
if json.load(sys.stdin).get("stop_hook_active"):
    sys.exit(0)

command = ["python", "-m", "pytest", "-q", "--tb=short"]
tests = subprocess.run(command, cwd=os.environ["CLAUDE_PROJECT_DIR"], capture_output=True, text=True, check=False)
if tests.returncode:
    print(f"The tests fail. Mend them before you finish.\n{(tests.stdout + tests.stderr)[-3000:]}", file=sys.stderr)
    sys.exit(2)
