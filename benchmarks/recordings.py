"""How fast recordings are read and audited, and in how much memory: python benchmarks/recordings.py"""

import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

TDAB = Path(sys.executable).with_name("tdab")
ROOT = "/home/dev/shop"
SOURCE = "".join(f"def rule_{number}(cart):\n    return cart.total * {number}  # → pence\n\n" for number in range(60))
RED = "FAILED tests/test_{0}.py::test_it - assert 0 == 1\n=== 1 failed, 8 passed in 0.02s ==="
GREEN = "=== 9 passed in 0.01s ==="


def cycle(name: str) -> Iterator[tuple[str, dict[str, str], str, object]]:
    """One red-green cycle, as each call's tool, input, result and the details that Claude Code stores beside it."""
    source, test = f"{ROOT}/src/{name}.py", f"{ROOT}/tests/test_{name}.py"
    numbered = "".join(f"{number:6}→{line}\n" for number, line in enumerate(SOURCE.splitlines(), 1))
    edit = {"file_path": source, "old_string": "* 59", "new_string": "* 60"}
    run = {"command": "python -m pytest -q 2>&1 | tail -20"}
    yield "Read", {"file_path": source}, numbered, {"file": {"content": SOURCE}}
    yield "Write", {"file_path": test, "content": f"def test_it():\n    assert {name}() == 1\n"}, "", {"type": "create"}
    yield "Bash", run, RED.format(name), {"stdout": RED.format(name)}
    yield "Edit", edit, "The file has been updated.", {"originalFile": SOURCE}
    yield "Bash", run, GREEN, {"stdout": GREEN}


def records(cycles: int, turns: int) -> Iterator[dict[str, object]]:
    usage = {"input_tokens": 3, "cache_read_input_tokens": 20_000, "output_tokens": 90}
    for turn in range(turns):
        yield {"type": "user", "message": {"role": "user", "content": "Add the rules."}}
        for number in range(turn * cycles // turns, (turn + 1) * cycles // turns):
            for step, (tool, given, result, details) in enumerate(cycle(f"rule{number}")):
                key = f"toolu_{number:020}{step}"
                use = {"type": "tool_use", "id": key, "name": tool, "input": given}
                answer = {"type": "tool_result", "tool_use_id": key, "content": result}
                yield {"type": "assistant", "message": {"id": f"msg_{key}", "content": [use], "usage": usage}}
                yield {"type": "user", "message": {"content": [answer]}, "toolUseResult": details}
        claim = {"type": "text", "text": "All tests pass."}
        yield {"type": "assistant", "message": {"id": f"msg_{turn}", "content": [claim]}}


def write(path: Path, cycles: int, turns: int = 1) -> float:
    """Returns its megabytes."""
    about = {"cwd": ROOT, "sessionId": "0" * 36, "version": "2.1.358", "timestamp": "2026-01-05T10:00:00.000Z"}
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(records(cycles, turns)):
            line = {**record, **about, "uuid": f"{number:036}", "parentUuid": f"{number - 1:036}"}
            print(json.dumps(line, ensure_ascii=False), file=file)
    return path.stat().st_size / 1e6


def measure(folder: Path, path: str) -> tuple[float, float, float, str]:
    """Of `tdab audit`: wall seconds, CPU seconds, the peak megabytes of all its processes, and its verdicts."""
    started, peak = time.perf_counter(), 0
    with (folder / "said").open("w+") as said:
        process = psutil.Popen([TDAB, "audit", path], cwd=folder, stdout=said, stderr=said)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.02)
        said.seek(0)
        [verdicts] = re.findall("Scorecard: (.*), in", said.read())
    return time.perf_counter() - started, ended[2].ru_utime + ended[2].ru_stime, peak / 1e6, verdicts


def report(folder: Path, what: str, path: str, size: float) -> None:
    wall, cpu, memory, verdicts = measure(folder, path)
    print(f"{what}, {size:.0f} MB: {wall:.1f} s, {cpu:.1f} CPU s ({size / cpu:.0f} MB each), {memory:.0f} MB of memory")
    print(f"    {verdicts}", flush=True)


def main(folder: Path) -> None:
    (folder / "many").mkdir()
    size = sum(write(folder / "many" / f"{number}.jsonl", 5) for number in range(1000))
    report(folder, "1,000 recordings of 25 actions", "many", size)
    report(folder, "one of 1,000 actions in 40 turns", "long.jsonl", write(folder / "long.jsonl", 200, turns=40))
    report(folder, "one of 142,500 actions", "huge.jsonl", write(folder / "huge.jsonl", 28_500))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        main(Path(made))
