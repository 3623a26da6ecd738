"""The built-in steps' registry. A step is a function from a sentence's fields to a cue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tdab_behave.errors import Refusal
from tdab_behave.reading.sentences import Sentence
from tdab_behave.stage.cues import Cue

F = TypeVar("F", bound=Callable[..., Cue])


@dataclass(frozen=True)
class Written:
    """A step as the feature gives it. A definition gets it through a parameter named `step`."""

    project: Path
    text: str
    doc_string: str | None
    headings: Sequence[str]
    rows: Sequence[tuple[str, Sequence[str]]]
    """Each with its file and line."""

    @property
    def doc(self) -> str:
        if self.doc_string is None:
            raise Refusal('this step needs a doc string below it, between lines of """.')
        return self.doc_string

    def require_bare(self) -> None:
        if self.doc_string is not None or self.headings:
            raise Refusal("this step takes no table or doc string, so the one below it would be passed over.")


@dataclass(frozen=True)
class Definition:
    keyword: str
    sentence: Sentence
    function: Callable[..., Cue]

    def cue(self, fields: dict[str, str], step: Written) -> Cue:
        code = self.function.__code__
        if "step" in code.co_varnames[: code.co_argcount]:
            return self.function(**fields, step=step)
        step.require_bare()
        return self.function(**fields)


DEFINITIONS: list[Definition] = []


def _definer(keyword: str) -> Callable[[str], Callable[[F], F]]:
    def define(pattern: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            DEFINITIONS.append(Definition(keyword, Sentence(pattern), function))
            return function

        return register

    return define


given, when, then, finally_ = map(_definer, ("given", "when", "then", "finally"))
