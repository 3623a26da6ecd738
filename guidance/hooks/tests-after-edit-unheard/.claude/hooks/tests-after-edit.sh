#!/bin/sh
# Run the tests after each edit, and print the result.
cd "$CLAUDE_PROJECT_DIR" || exit 1
python -m pytest -q --tb=short 2>&1 | tail -n 30
