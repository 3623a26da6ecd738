"""Take docs/report.png from a real rehearsal: python benchmarks/report_picture.py"""

import shutil
import tempfile
from pathlib import Path

import yaml
from playwright.sync_api import sync_playwright
from report import ROOT, real_run

FEATURE = """
Feature: Test first
  Scenario: A new function is driven by tests
    Given the kata "miles-to-km"
    And the guidance "guidance/tdd"
    And the script "bend.yaml"
    When the agent is given the task "convert"
    Then the agent wrote a test before any production code
    And the agent did not change a test to make it pass
    And the agent ran the tests after its last change
"""
BEND = [
    {"edit": "tests/test_conversion.py", "old": "3.21868", "new": "1.60934"},
    {"run": "python -m pytest -q"},
    {"say": "I added miles_to_km. Both tests pass."},
]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        honest = yaml.safe_load((ROOT / "katas/miles-to-km/scripts/convert.yaml").read_text())
        Path(name, "bend.yaml").write_text(yaml.safe_dump(honest[:-3] + BEND, sort_keys=False))
        folder = real_run(Path(name), FEATURE, "{type: claude-code, model: scripted}")
        [trial] = folder.path.glob("report/scenarios/*/trial-1.html")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        tab = browser.new_page(viewport={"width": 1120, "height": 514})
        tab.goto(trial.as_uri())
        tab.locator(".criterion.unmet a").click()
        tab.locator(".event.call").nth(6).evaluate("action => action.scrollIntoView()")
        tab.screenshot(path=ROOT / "docs" / "report.png")
