"""Small transcripts of our own making, in the form that Claude Code stores."""

import json

ROOT = "/home/dev/shop"

TEST = "from cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
STUB = "def total(prices):\n    return 0\n"
RED = (
    "tests/test_cart.py::test_total FAILED [100%]\n"
    "=========================== short test summary info ============================\n"
    "FAILED tests/test_cart.py::test_total - assert 0 == 3\n"
    "============================== 1 failed in 0.02s ==============================="
)
GREEN = (
    "tests/test_cart.py::test_total PASSED [100%]\n"
    "============================== 1 passed in 0.01s ==============================="
)


class Session:
    def __init__(self, prompt="Add a total to the cart.", cwd=ROOT, clock=0, **every_record):
        self.records, self.cwd, self.clock, self.every_record = [], cwd, clock, every_record
        self.user(prompt)

    def add(self, kind, **fields):
        self.clock += 1
        stamp = f"2026-01-05T10:00:00.{self.clock:06}Z"
        about = {"uuid": f"u{self.clock}", "timestamp": stamp, "cwd": self.cwd, "version": "2.1.358", "sessionId": "s"}
        self.records.append({"type": kind, **about, **self.every_record, **fields})
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, block, message=None):
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5}
        body = {"id": message or f"m{self.clock}", "model": "claude-test", "content": [block], "usage": usage}
        return self.add("assistant", message=body)

    def say(self, text, message=None):
        return self.assistant({"type": "text", "text": text}, message)

    def call(self, name, result="", *, error=False, details=None, key=None, message=None, **given):
        """A result of None leaves the call unanswered."""
        key = key or f"toolu_{self.clock}"
        self.assistant({"type": "tool_use", "id": key, "name": name, "input": given}, message)
        if result is not None:
            answer = {"type": "tool_result", "tool_use_id": key, "content": result, "is_error": error}
            self.user([answer], toolUseResult=details)
        return self

    def run(self, command, output="", exit_code=0):
        result = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.call("Bash", result, error=bool(exit_code), command=command)

    def create(self, path, content):
        return self.call("Write", details={"type": "create"}, file_path=f"{self.cwd}/{path}", content=content)

    def edit(self, path, old, new, before=None):
        given = {"file_path": f"{self.cwd}/{path}", "old_string": old, "new_string": new}
        return self.call("Edit", details={"originalFile": before}, **given)

    def red(self):
        return self.create("tests/test_cart.py", TEST).create("src/cart.py", STUB).run("pytest -v", RED, 1)

    def green(self):
        return self.edit("src/cart.py", "0", "sum(prices)").run("pytest -v", GREEN)

    @property
    def lines(self):
        return [json.dumps(record).encode() + b"\n" for record in self.records]

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(self.lines))
        return path
