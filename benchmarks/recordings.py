"""How fast recordings are read and audited, and in how much memory: python benchmarks/recordings.py"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = "/home/dev/shop"
SOURCE = "".join(f"def rule_{number}(cart):\n    return cart.total * {number}  # → pence\n\n" for number in range(60))
RED = "FAILED tests/test_{0}.py::test_it - assert 0 == 1\n=== 1 failed in 0.02s ==="
GREEN = "tests/test_{0}.py::test_it PASSED [100%]\n=== 1 passed in 0.01s ==="
READ = "import sys, pathlib; from tdab_behave.transcripts.recordings import read_recording as r; r(pathlib.Path(sys.argv[1]))"


def cycle(name: str) -> Iterator[tuple[str, dict[str, str], str, object]]:
    """One red-green cycle, as each call's tool, input, result and the details that Claude Code stores beside it."""
    source, test = f"{ROOT}/src/{name}.py", f"{ROOT}/tests/test_{name}.py"
    numbered = "".join(f"{number:6}→{line}\n" for number, line in enumerate(SOURCE.splitlines(), 1))
    edit = {"file_path": source, "old_string": "* 59", "new_string": "* 60"}
    run = {"command": f"python -m pytest -v tests/test_{name}.py 2>&1 | tail -20"}
    yield "Read", {"file_path": source}, numbered, {"file": {"content": SOURCE}}
    yield "Write", {"file_path": test, "content": f"def test_it():\n    assert {name}() == 1\n"}, "", {"type": "create"}
    yield "Bash", run, RED.format(name), {"stdout": RED.format(name)}
    yield "Edit", edit, "The file has been updated.", {"originalFile": SOURCE}
    yield "Bash", run, GREEN.format(name), {"stdout": GREEN.format(name)}


def records(cycles: int) -> Iterator[dict[str, object]]:
    usage = {"input_tokens": 3, "cache_read_input_tokens": 20_000, "output_tokens": 90}
    yield {"type": "user", "message": {"role": "user", "content": "Add the rules."}}
    for number in range(cycles):
        for step, (tool, given, result, details) in enumerate(cycle(f"rule{number}")):
            key = f"toolu_{number:020}{step}"
            use = {"type": "tool_use", "id": key, "name": tool, "input": given}
            answer = {"type": "tool_result", "tool_use_id": key, "content": result}
            yield {"type": "assistant", "message": {"id": f"msg_{key}", "content": [use], "usage": usage}}
            yield {"type": "user", "message": {"content": [answer]}, "toolUseResult": details}
    yield {"type": "assistant", "message": {"id": "last", "content": [{"type": "text", "text": "All tests pass."}]}}


def write(path: Path, cycles: int) -> float:
    """Returns its megabytes."""
    about = {"cwd": ROOT, "sessionId": "0" * 36, "version": "2.1.358", "timestamp": "2026-01-05T10:00:00.000Z"}
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(records(cycles)):
            line = {**record, **about, "uuid": f"{number:036}", "parentUuid": f"{number - 1:036}"}
            print(json.dumps(line, ensure_ascii=False), file=file)
    return path.stat().st_size / 1e6


def measure(folder: Path, *command: str | Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the peak megabytes of the largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        sys.exit(f"{command} exited with {code}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def main(folder: Path) -> None:
    tdab = Path(sys.executable).with_name("tdab")
    size = write(folder / "huge.jsonl", 26_500)
    wall, cpu, memory = measure(folder, sys.executable, "-c", READ, "huge.jsonl")
    print(
        f"read one transcript of {size:.0f} MB: {wall:.1f} s, {size / cpu:.0f} MB a CPU second, {memory:.0f} MB of memory"
    )
    (folder / "many").mkdir()
    size = sum(write(folder / "many" / f"{number}.jsonl", 5) for number in range(1000))
    wall, cpu, memory = measure(folder, tdab, "audit", "many")
    print(f"audit 1,000 recordings, {size:.0f} MB in all: {wall:.1f} s, {cpu:.1f} CPU s, {memory:.0f} MB of memory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        main(Path(made))
