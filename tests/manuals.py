"""Following a page of the manual as a reader would, with a stand-in where it calls for a hosted model."""

import json
import re
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass

import yaml
from model_services import KEY, ModelService
from projects import Project

_FENCE = re.compile(r"(?:^(Save this as|Add this to) `([^`]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Command:
    line: str
    prints: list[str]


@dataclass
class File:
    path: str
    text: str
    mode: str


def instructions(page, heading=""):
    """The commands of `console` blocks and the files to write, of the whole page or of one section."""
    text = page.read_text()
    if heading:
        [text] = [section for section in text.split("\n## ") if section.startswith(heading)]
    for verb, path, language, body in _FENCE.findall(text):
        if verb:
            yield File(path, body, "w" if verb.startswith("Save") else "a")
        elif language == "console":
            for command in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                line, *prints = command.splitlines()
                yield Command(line, prints)


class Reader:
    """Has a shell, in an empty folder."""

    def __init__(self, folder):
        self.env = Project(folder / "unused").env | {"BROWSER": "true"}
        self.path = folder / "desk"
        self.path.mkdir()
        self.output = ""
        """Of the last command."""

    def follow(self, steps):
        """Gives each command's exit code."""
        return [code for step in steps if (code := self.do(step)) is not None]

    def do(self, step):
        if isinstance(step, File):
            (self.path / step.path).parent.mkdir(parents=True, exist_ok=True)
            with (self.path / step.path).open(step.mode) as file:
                file.write(step.text)
            return None
        code = self.shell(step.line)
        assert "Traceback (most" not in self.output, self.output
        assert [line for line in step.prints if line not in self.output] == [], f"$ {step.line}\n{self.output}"
        if step.line.startswith("cd "):
            self.path /= step.line.removeprefix("cd ")
        return code

    def shell(self, line):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", line], cwd=self.path, env=self.env, text=True, timeout=600, **pipes)
        self.output = done.stdout
        return done.returncode

    @contextmanager
    def stand_in(self, moves_for):
        """Points the profile `opus` at a model that makes the moves which `moves_for(all that it was sent)` lists."""

        def move(body):
            moves = moves_for(json.dumps(body))
            return moves[min(sum(message["role"] == "assistant" for message in body["messages"]), len(moves) - 1)]

        settings = yaml.safe_load((self.path / "tdab.yaml").read_text())
        with closing(ModelService("anthropic", move)) as service:
            settings["agents"]["opus"] |= {"base_url": service.url, "env": {"ANTHROPIC_API_KEY": KEY}}
            (self.path / "tdab.yaml").write_text(yaml.safe_dump(settings))
            yield
