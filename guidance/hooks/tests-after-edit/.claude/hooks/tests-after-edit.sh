#!/bin/sh
# Run the tests after each edit. Exit code 2 is what hands standard error to the model.
cd "$CLAUDE_PROJECT_DIR" || exit 1
output=$(python -m pytest -q --tb=short 2>&1) && exit 0
printf '%s\n' "$output" | tail -n 30 >&2
exit 2
