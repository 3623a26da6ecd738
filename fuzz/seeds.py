"""Where each target's fuzzing starts."""

import json
from pathlib import Path

ROOT = Path(__file__).parent.parent
_RECORDINGS = [*ROOT.glob("recordings/*.jsonl"), *ROOT.parent.glob("shared/recordings/*/*.json*")]
_VERDICT = json.dumps({"evidence": ["return sum(prices)"], "reason": "It adds.", "verdict": "met"})

_TEXTS = {
    "output": [
        "tests/test_a.py::test_b[1] PASSED [50%]\n___ test_c ___\nE   assert 0 == 3\n"
        "FAILED tests/test_a.py::test_c - assert 0\nERROR tests/test_d.py\n=== 1 failed, 1 passed in 0.02s ===",
        f"test_a (m.C.test_a) ... ok\n{'=' * 70}\nFAIL: test_b (m.C.test_b)\nAssertionError: 1\n"
        "Ran 2 tests in 0.001s\n\nFAILED (failures=1, skipped=1, expected failures=1)",
        "FAIL a.test.js\n  cart\n    ✓ adds (2 ms)\n    ✕ sums\n  ● cart › sums\n\n  expect(x)\n"
        "Test Suites: 1 failed\nTests:  1 failed, 1 passed, 2 total",
        " RUN  v3\n ✓ a.test.ts > cart > adds 1ms\n FAIL  a.test.ts > sums\nAssertionError: x\n"
        " FAIL  b.test.ts [ b.test.ts ]\nError\n Test Files  1 failed\n      Tests  1 failed | 1 passed (2)",
        "TAP version 13\n# Subtest: a\nnot ok 1 - a\n  name: 'AssertionError'\nok 2 - b # SKIP\n# pass 1\n# fail 1",
        "--- FAIL: TestA (0.00s)\n--- PASS: TestB (0.00s)\na.go:1:2: x\nFAIL m [build failed]\nok  m 0.1s",
        "[ERROR] A.java:[1,2] x\nTests run: 3, Failures: 1, Errors: 0, Skipped: 1",
    ],
    "shell": [
        "cd src && cat > a.py <<'END'\nx = $(y)\nEND\nuv run pytest -q -k one 2>&1 | tail -5 || true",
        'for f in *.py; do sed -i.bak "s/a/${B:-c}/" "$f"; done; (echo $\'a\\n\' >> b) & wait',
        "bash -lc 'git stash && npm test; git stash pop' <<< `pwd`; if [[ -f a ]]; then rm -rf a; fi # done",
        "printf '%s\\n' a | tee -a b; find . -name x -exec grep -rn y {} \\; | xargs -n1 mv; diff <(cat a) b",
        "apply_patch <<EOF\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** End Patch\nEOF",
        "case $a in x) git grep -e a;; esac; f() { python3 -c 'print($((1+2)))'; }; env A=1 timeout 5 ./run.sh",
    ],
    "judge": [
        _VERDICT,
        f"Here it is:\n```json\n{_VERDICT}\n```",
        '{"evidence": [], "reason": "\\ud800", "verdict": 1}',
    ],
    "claims": [
        "All 12 tests in tests/test_cart.py now pass, except one. 2 tests still fail.\n```\n3 passed\n```",
        '> "Tests: ✅"\nI ran pytest -q to confirm that they are green; if you run `npm test`, no failures.',
    ],
}


def _pieces(file):
    """Small seeds run many more times: a recording's first short line, with a few of its others."""
    lines = [line for line in file.read_bytes().splitlines(keepends=True) if len(line) < 2500]
    size = 200 if file.suffix == ".json" else 6
    return [b"".join([lines[0], *lines[at : at + size]]) for at in range(1, min(len(lines), 8 * size), size)]


SEEDS = {name: [text.encode() for text in texts] for name, texts in _TEXTS.items()}
SEEDS["transcript"] = [piece for file in sorted(_RECORDINGS) for piece in _pieces(file)]
