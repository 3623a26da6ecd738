"""The registry of sentences. A Then step and a scorecard row both resolve here."""

import ast
import inspect
import re
import textwrap
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, TypeVar

from msgspec import structs

from tdab_behave.checks.arguments import Unread, read_argument
from tdab_behave.errors import Fault, Refusal, Unknown, located, no_such
from tdab_behave.evidence.evidence import Evidence
from tdab_behave.reading.sentences import Sentence, best_match, nearest_sentence
from tdab_behave.reading.text import shown
from tdab_behave.scoring.verdicts import Verdict, met, undecided, unmet
from tdab_behave.workspace.kata import Kata, KataSpec

F = TypeVar("F", bound=Callable[..., Any])

_DECORATOR = re.compile(r"""^@check\(\s*((["']).+?(?<!\\)\2)""", re.MULTILINE)
_ODD_FIELD = re.compile(r"\{(?:\d\w*|:\w*|\w+:(?![dfgwS]\})\w+|)\}")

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
        """The type of each parameter after the evidence. Refuses a function that does not fit its pattern."""
        signature, fields = inspect.signature(self.function), self.sentence.fields
        kinds: dict[str, Any] = dict.fromkeys(fields, str) | self.sentence.kinds
        try:
            # Only these annotations are evaluated: the others may name what is imported for a type checker alone.
            for each in list(signature.parameters.values())[1:]:
                if (kind := each.annotation) is not each.empty and (each.name in fields or each.default is each.empty):
                    names = inspect.unwrap(self.function).__globals__
                    kinds[each.name] = eval(kind, names) if isinstance(kind, str) else kind
            signature.bind(None, **{name: None for name, kind in kinds.items() if name in fields or kind is Judge})
        except (TypeError, NameError) as error:
            wanted = ", ".join(("evidence", *fields))
            raise Refusal(f"the check {self.function.__name__} must take ({wanted}): {error}.") from None
        return kinds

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

    if not isinstance(pattern, str):
        raise Refusal("""@check needs its sentence, as in @check('the "{name}" log is tidy').""")
    sentence = Sentence(pattern)
    with located(f"the check '{pattern}'"):
        if len(set(sentence.fields)) < len(sentence.fields) or _ODD_FIELD.search(pattern):
            raise Refusal("give each field a name of its own, as in {name}, and its type as an annotation.")
        if unknown := [key for key in needs if key not in KataSpec.__struct_fields__]:
            raise no_such("key", unknown[0], KataSpec.__struct_fields__, "kata.yaml")

    def register(function: F) -> F:
        for old in [old for old in _checks if old.sentence.pattern == pattern]:
            # behave loads a file of steps again if another one imports it.
            if _place(old.function) != _place(function):
                raise Refusal(f"two checks read '{pattern}', at {_place(old.function)} and {_place(function)}.")
            _checks.remove(old)
        _checks.append(Check(sentence, function, needs, validate, required_only))
        find.cache_clear()
        return function

    return register


def _place(function: Callable[..., Any]) -> str:
    return f"{shown(Path(function.__code__.co_filename).resolve())}:{function.__code__.co_firstlineno}"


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
        name = self.check.function.__name__
        try:
            answer = self.check.function(
                evidence, **arguments, **({self.judge_parameter: judge} if self.judge_parameter else {})
            )
        except Unknown as unknown:
            return undecided(str(unknown))
        except (Fault, KeyboardInterrupt):
            raise
        except BaseException as error:  # `sys.exit` and `pytest.fail` raise no Exception.
            *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
            ours = frame.f_globals.get("__name__", "").startswith("tdab_behave.")
            if ours and not isinstance(error, Exception):
                raise  # The process has been told to stop.
            if isinstance(error, AssertionError) and not ours:
                return unmet(str(error) or f"an assertion in {name} failed")
            return undecided(f"the check {name} crashed: {type(error).__name__}: {error}")
        if answer is None and self.check.only_asserts:
            return met(f"the assertions in {name} held")
        if isinstance(answer, bool):
            return (met if answer else unmet)(f"{name} returned {answer}")
        if not isinstance(answer, Verdict):
            return undecided(f"{name} returned {answer!r}, not met(), unmet(), True or False")
        return answer if answer.evidence else structs.replace(answer, evidence=(f"{name} returned {answer.outcome}()",))


def reads(text: str) -> bool:
    """Whether some check's pattern matches, whatever its arguments hold."""
    return bool(_reading(text))


@cache
def find(text: str) -> Criterion:
    """The criterion that the sentence states. Refuses one that no check reads, and offers the nearest."""
    if (found := best_match(text, ((each.sentence, each) for each in _reading(text)))) is None:
        guess = nearest_sentence(text, (each.sentence for each in all_checks()))
        raise Unread(f'no check reads "{text}". Did you mean: {guess}?')
    match, chosen = found
    kinds, quoted = chosen.parameters, re.findall(r'"\{(\w+)\}"', chosen.sentence.pattern)
    arguments = {
        name: find(value) if kinds[name] == Inner else read_argument(kinds[name], value, quoted=name in quoted)
        for name, value in match.groupdict().items()
    }
    return Criterion(text, chosen, arguments, next((name for name, kind in kinds.items() if kind is Judge), None))
