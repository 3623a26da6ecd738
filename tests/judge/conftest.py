import os

import pytest


@pytest.fixture(autouse=True)
def no_model_settings(monkeypatch, tmp_path):
    """No test may find the keys, servers or login of the machine that runs it."""
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC", "OPENAI", "CLAUDE"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
