"""The fuzzing targets still run on their seeds, and on every input that once broke a parser."""

import runpy

import pytest
from projects import ROOT

TARGETS = runpy.run_path(ROOT / "fuzz" / "targets.py")["TARGETS"]
SEEDS = runpy.run_path(ROOT / "fuzz" / "seeds.py")["SEEDS"]
LONG = 300_000
"""At this length, a pattern that goes back over the text would take minutes."""

FINDINGS = {
    "more failures than tests": ("output", "Tests run: 3, Failures: 1, Errors: 5, Skipped: 1"),
    "braces that never close": ("shell", "{," * (LONG // 2)),
    "an awk program that only prints": ("shell", "awk " + "print" * (LONG // 5)),
    "a fence with only spaces after it": ("judge", "```" + " " * LONG + "!"),
    "a reply of blank lines": ("claims", "\n" * LONG + "!"),
    "quotations that never close": ("claims", "“" * LONG),
}


@pytest.mark.parametrize(("target", "text"), FINDINGS.values(), ids=FINDINGS)
def test_what_once_broke_a_parser_is_read(target, text):
    TARGETS[target](text.encode(errors="surrogatepass"))


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_holds_on_its_seeds(target):
    assert SEEDS[target]
    for seed in SEEDS[target]:
        TARGETS[target](seed)
