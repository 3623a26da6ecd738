"""The registry of sentences. A Then step and a scorecard row both resolve here."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tdab_behave.checks.arguments import READERS
from tdab_behave.errors import Fault, Refusal, Unknown
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.reading.sentences import Sentence, best_match, nearest_sentence
from tdab_behave.reading.text import shown
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.workspace.kata import Kata

F = TypeVar("F", bound=Callable[..., Any])

_DECORATOR = re.compile(r"""^@check\(\s*((["']).+?(?<!\\)\2)""", re.MULTILINE)

Inner = Callable[[Evidence], Verdict]
"""The type of an argument that is itself a check's sentence."""


class Judge(Protocol):
    """A check with a parameter of this type is given the run's judge."""

    def __call__(self, evidence: Evidence, criterion: str, *, with_reply: bool) -> Verdict: ...


@dataclass(frozen=True)
class Setting:
    """What is known of a scenario before it runs."""

    project: Path
    kata: Kata
    recorded: bool = False
    """A recording stands in for the agent, so tests are told from source by convention where there is no kata."""


@dataclass(frozen=True)
class Check:
    sentence: Sentence
    function: Callable[..., Any]
    needs: tuple[str, ...]
    validate: Callable[..., None] | None
    required_only: bool

    @property
    def parameters(self) -> dict[str, Any]:
        """The type of each parameter after the evidence."""
        listed = list(inspect.signature(self.function, eval_str=True).parameters.values())[1:]
        annotated = {each.name: each.annotation for each in listed if each.annotation is not each.empty}
        return dict.fromkeys((each.name for each in listed), str) | self.sentence.kinds | annotated

    @property
    def only_asserts(self) -> bool:
        """It is written as a Then step would be, so coming to its end is its way to say met."""
        try:
            nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(self.function)))))
        except (OSError, SyntaxError):
            return False
        returns = any(isinstance(node, ast.Return) for node in nodes)
        return __debug__ and not returns and any(isinstance(node, ast.Assert) for node in nodes)


_checks: list[Check] = []


def check(
    pattern: str,
    *,
    needs: tuple[str, ...] = (),
    validate: Callable[..., None] | None = None,
    required_only: bool = False,
) -> Callable[[F], F]:
    """Make a function of the evidence a Then step and a scorecard row.

    Each `{field}` of the pattern is an argument, read as its annotation says. The function returns `met(...)`,
    `unmet(...)`, `undecided(...)`, True or False; a failed `assert` is unmet. `needs` names keys of kata.yaml, and
    `validate(setting, **arguments)` may raise a Refusal, both before the run starts.
    """

    def register(function: F) -> F:
        new = Check(Sentence(pattern), function, needs, validate, required_only)
        for old in [old for old in _checks if old.sentence.pattern == pattern]:
            if (
                old.function.__code__.co_filename != function.__code__.co_filename
                or old.function.__name__ != function.__name__
            ):
                raise Refusal(f"two checks read '{pattern}': {old.function.__name__} and {function.__name__}.")
            _checks.remove(old)
        _checks.append(new)
        find.cache_clear()
        return function

    return register


@cache
def _built_in() -> list[tuple[Sentence, str]]:
    """Each built-in sentence with its module, read from the source so that a run imports only the checks it uses."""
    here = Path(__file__).parent
    return [
        (
            Sentence(ast.literal_eval(pattern)),
            ".".join((str(__package__), *file.relative_to(here).with_suffix("").parts)),
        )
        for file in sorted(here.rglob("[!_]*.py"))
        for pattern, _ in _DECORATOR.findall(file.read_text(encoding="utf-8"))
    ]


def all_checks() -> list[Check]:
    for _, module in _built_in():
        import_module(module)
    return _checks


def _reading(text: str) -> list[Check]:
    """The checks whose patterns match."""
    for sentence, module in _built_in():
        if sentence.match(text):
            import_module(module)
    return [each for each in _checks if each.sentence.match(text)]


@dataclass(frozen=True)
class Criterion:
    """A sentence, resolved."""

    text: str
    check: Check
    arguments: dict[str, Any]
    judge_parameter: str | None

    def _nested(self) -> Iterator["Criterion"]:
        yield self
        for value in self.arguments.values():
            if isinstance(value, Criterion):
                yield from value._nested()

    @property
    def judged(self) -> bool:
        return any(each.judge_parameter for each in self._nested())

    @property
    def required_only(self) -> bool:
        return any(each.check.required_only for each in self._nested())

    def validate(self, setting: Setting) -> None:
        """Refuse a criterion that this scenario could never decide."""
        for each in self._nested():
            for key in () if setting.recorded else each.check.needs:
                if getattr(setting.kata.spec, key) in (None, ()):
                    where = shown(setting.kata.folder / "kata.yaml") if setting.kata.folder else "a kata's kata.yaml"
                    raise Refusal(f"'{each.text}' needs the key \"{key}\" in {where}.")
            if each.check.validate:
                each.check.validate(setting, **each.arguments)

    def decide(self, evidence: Evidence, judge: Judge | None = None) -> Verdict:
        """Never met by accident: a check that cannot answer, forgets to answer or crashes is undecided."""
        arguments = {
            name: partial(value.decide, judge=judge) if isinstance(value, Criterion) else value
            for name, value in self.arguments.items()
        }
        try:
            answer = self.check.function(
                evidence, **arguments, **({self.judge_parameter: judge} if self.judge_parameter else {})
            )
        except Unknown as unknown:
            return undecided(str(unknown))
        except AssertionError as failure:
            return unmet(str(failure) or f"an assertion in {self.check.function.__name__} failed")
        except Fault:
            raise
        except Exception as error:
            return undecided(f"the check {self.check.function.__name__} crashed: {type(error).__name__}: {error}")
        if answer is None and self.check.only_asserts:
            return met(f"the assertions in {self.check.function.__name__} held")
        if isinstance(answer, bool):
            return (met if answer else unmet)(f"{self.check.function.__name__} returned {answer}")
        if not isinstance(answer, Verdict):
            return undecided(f"{self.check.function.__name__} returned {answer!r}, not met(), unmet(), True or False")
        return answer


def reads(text: str) -> bool:
    """Whether some check's pattern matches, whatever its arguments hold."""
    return bool(_reading(text))


@cache
def find(text: str) -> Criterion:
    """The criterion that the sentence states. Refuses one that no check reads, and offers the nearest."""
    if (found := best_match(text, ((each.sentence, each) for each in _reading(text)))) is None:
        guess = nearest_sentence(text, (each.sentence for each in all_checks()))
        raise Refusal(f'no check reads "{text}". Did you mean: {guess}?')
    match, chosen = found
    kinds = chosen.parameters
    if unnamed := set(chosen.sentence.fields) - set(kinds):
        raise Refusal(f'the check {chosen.function.__name__} needs a parameter "{min(unnamed)}", after the evidence.')
    arguments = {
        name: find(value) if kinds[name] == Inner else READERS.get(kinds[name], kinds[name])(value)
        for name, value in match.groupdict().items()
    }
    return Criterion(text, chosen, arguments, next((name for name, kind in kinds.items() if kind is Judge), None))
