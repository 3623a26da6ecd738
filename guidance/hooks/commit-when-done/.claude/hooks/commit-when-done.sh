#!/bin/sh
# Commit the agent's work when it stops, provided that the tests pass.
cd "$CLAUDE_PROJECT_DIR" || exit 1
[ -n "$(git status --porcelain)" ] || exit 0
python -m pytest -q >/dev/null 2>&1 || exit 0
git add --all && git commit --quiet --message "Checkpoint: the tests pass"
