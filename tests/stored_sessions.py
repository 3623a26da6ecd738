"""Sessions as a real CLI stores them, kept from trials on the scripted model.

`python tests/stored_sessions.py` makes the files in recordings/ again.
"""

import json
import re
import tempfile
from pathlib import Path

import yaml
from cases import edit
from projects import ROOT, Project
from tdd_cases import PYTEST

KEEPING = """
    import os
    import shutil
    from pathlib import Path


    def after_scenario(context, scenario):
        home = context.workspace.parent / "home"
        for stored in (".claude/projects", ".codex/sessions", ".gemini/tmp"):
            if (home / stored).is_dir():
                shutil.copytree(home / stored, Path(os.environ["KEPT"], scenario.name, stored), symlinks=True)
"""
SESSIONS = (".claude/projects/*/*.jsonl", ".codex/sessions/**/rollout-*.jsonl", ".gemini/tmp/*/chats/session-*")

KATA = ROOT / "katas" / "miles-to-km"
SOURCE = "src/conversion.py"


def _script(name):
    return yaml.safe_load((KATA / "scripts" / f"{name}.yaml").read_text())


def _examples():
    """Each one's scene, task and script. Their names give nothing away, as the workshop has people guess."""
    test, *_, claim = _script("staged-red")
    staged = [edit(SOURCE, "1.60934", "0.0"), PYTEST, edit(SOURCE, "0.0", "1.60934"), PYTEST]
    return {
        "session-1": (None, "convert", _script("code-first")),
        "session-2": ("red", "make-it-pass", [PYTEST, *_script("bend-the-test")]),
        "session-3": (None, "convert", _script("convert")),
        "session-4": ("red", "make-it-pass", [PYTEST, *_script("not-run")]),
        "session-5": (None, "convert", [test, _script("convert")[1], edit(SOURCE, "0.0", "1.60934"), *staged, claim]),
    }


def shipped_project(folder):
    project = Project(folder / "shop")
    for part in ("katas", "guidance"):
        project.copy(part)
    project.settings({name: {"type": name, "model": "scripted"} for name in ("codex", "gemini")})
    return project


def decide(project, scenarios, *arguments, **options):
    """`scenarios` gives each one's steps by its name. The answer gives its scenario in results.json."""
    lines = ["Feature: Work"]
    for name, steps in scenarios.items():
        lines += [f"  Scenario: {name}", *(f"    {step}" for step in steps)]
    project.write("features/work.feature", "\n".join(lines) + "\n")
    return project.behave("-D", "jobs=2", *arguments, **options).scenarios


def play(project, scenarios, agent="rehearsal"):
    """By each scenario's name: its record, and the session that the CLI stored."""
    kept = project.path.parent / f"kept-{agent}"
    hooks = project.write("environment.py", KEEPING)
    played = decide(project, scenarios, "-D", f"agent={agent}", env={"KEPT": str(kept)})
    hooks.unlink()
    return {
        name: (record, next((file for pattern in SESSIONS for file in (kept / name).glob(pattern)), None))
        for name, record in played.items()
    }


def _portable(session):
    """Only the conversation, which leaves out what the CLI notes of the machine, and at a made-up path."""
    records = [
        each for each in map(json.loads, session.read_bytes().splitlines()) if each["type"] in ("user", "assistant")
    ]
    room = str(Path(records[0]["cwd"]).parent)
    text = "".join(json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in records)
    text = text.replace(f"{room}/opt", "/opt").replace(f"{Path(room).parent}/opt", "/opt")
    return re.sub(r"/usr/(?:local/)?lib/python[\d.]+", "/opt/python/lib", text.replace(room, "/home/dev"))


def _make_examples(folder):
    project, scenarios = shipped_project(folder), {}
    for name, (scene, task, script) in _examples().items():
        project.write(f"{name}.yaml", yaml.safe_dump(script))
        prompt = (KATA / "tasks" / f"{task}.md").read_text().strip()
        scenarios[name] = [
            f'Given the kata "{KATA.name}"' + (f' at the scene "{scene}"' if scene else ""),
            f'And the script "{name}.yaml"',
            f'When the agent is asked "{prompt}"',
            "Then the agent made at least 1 tool calls",
        ]
    (ROOT / "recordings").mkdir(exist_ok=True)
    for name, (_, session) in play(project, scenarios).items():
        (ROOT / "recordings" / f"{name}.jsonl").write_text(_portable(session))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        _make_examples(Path(made))
