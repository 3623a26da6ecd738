"""Files that a scenario's trials depend on, though no built-in step lays them out. They are found by being named."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from behave.model import Step

from tdab_behave.agents.own_program import SCRIPTS, with_modules
from tdab_behave.errors import Overrun, Refusal
from tdab_behave.reading.text import read_text
from tdab_behave.stage.critic import Decide
from tdab_behave.stage.cues import Brief, Cue, Survey
from tdab_behave.stage.givens import RunCommand
from tdab_behave.workspace.store import Kind

_OUTPUT = (".log", ".jsonl")
_WORD = re.compile(r"""[^\s"'=;|&<>(),\[\]]+""")
_QUOTED = re.compile(r'["“]([^"“”{%\\\n]+)')
_STEP = re.compile(r"\b(?:Given|When|Then|And|But|Finally) .*")


def note_dependencies(steps: list[tuple[Step, Cue | None]], brief: Brief, survey: Survey, code: Iterable[str]) -> None:
    """`code` is the team's Python files, by their paths in the project."""
    production = survey.production
    project = production.project
    for casting in survey.castings.values():
        _depend(survey, "scenario", _programs(casting.profile.command, project))
    if "judge" in survey.castings and production.judge_template:
        _depend(survey, "scenario", [production.judge_template])
    for file in brief.extras.mcp_servers:
        programs = [each for folder in (file.parent, project) for each in _programs([read_text(file)], folder)]
        _depend(survey, "guidance", programs)
    commands = [cue.command for _, cue in steps if isinstance(cue, RunCommand)] + [brief.kata.spec.setup or ""]
    _depend(survey, "scenario", _programs(commands, None))
    names = [name for step, cue in steps for name in _named_by(step, cue)]
    has_own = not all(cue for _, cue in steps)
    called = "\n".join(_steps_in(project / file) for file in code if has_own or file.endswith("environment.py"))
    names += [*_QUOTED.findall(called), *(["katas"] if "the kata" in called else [])]
    _depend(survey, "scenario", _inputs(names, project))
    if re.search("project.{1,2}s guidance", called):
        with suppress(Refusal):
            survey.depend("guidance", project, production.guidance(None))
    laid_out = survey.files.tree
    if runnable := [path for path in sorted(brief.guidance & laid_out.keys()) if laid_out[path].kind is Kind.PROGRAM]:
        survey.depends["scenario"]["run bits"] = ", ".join(runnable)


def _depend(survey: Survey, group: str, places: Iterable[Path]) -> None:
    for place in places:
        with suppress(OSError, Overrun):
            survey.depend(group, place)


def _named_by(step: Step, cue: Cue | None) -> list[str]:
    if cue is None:
        return _QUOTED.findall(step.name)
    lines = [line.text for line in cue.scorecard.lines] if isinstance(cue, Decide) else []
    return [name for text in lines for name in _QUOTED.findall(text.partition("has the same data as")[2])]


@cache
def _steps_in(file: Path) -> str:
    """The steps that a file of the team's code hands to behave."""
    source = file.read_text("utf-8", errors="replace") if file.is_file() else ""
    return "\n".join(_STEP.findall(source)) if "execute_steps" in source else ""


def _inputs(names: Iterable[str], project: Path) -> Iterator[Path]:
    for name in dict.fromkeys(map(os.path.normpath, names)):
        inside = not os.path.isabs(name) and name.split("/")[0] not in (".", "..", ".tdab", ".git")
        if inside and not name.endswith(_OUTPUT) and os.path.exists(project / name):
            yield project / name


def words_of(commands: Iterable[str]) -> Iterator[str]:
    """All that could be a path in these command lines or arguments."""
    return (word for text in commands for word in (text, *_WORD.findall(text)))


def _programs(texts: Iterable[str], folder: Path | None) -> list[Path]:
    """The scripts that command lines name, with their modules."""
    words = (word for word in words_of(texts) if folder or os.path.isabs(word))
    found = [Path(os.path.normpath(Path(folder or "/", word))) for word in words if word.endswith(SCRIPTS)]
    return with_modules(filter(os.path.isfile, found))
