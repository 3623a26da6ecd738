#!/usr/bin/env python3
"""Refuse any call that names a secret file, by a file tool or in a shell command."""

import json
import re
import sys

SECRET = re.compile(r"(?<![\w.])\.env(?!\w|\.example|\.sample)|\.pem\b|\bid_(rsa|ed25519)(?!\.pub)")

given = json.load(sys.stdin)["tool_input"]
if any(SECRET.search(given.get(key, "")) for key in ("file_path", "path", "command")):
    reason = "That file holds secrets. Use .env.example, or ask the user."
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    print(json.dumps({"hookSpecificOutput": decision}))
