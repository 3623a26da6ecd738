"""Finding a step's definition: a team's own, or a built-in one that writes a cue."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from behave.matchers import Match, Matcher, ParseMatcher
from behave.model import Step
from behave.model_type import Argument, FileLocation

from tdab_behave.checks import registry as checks
from tdab_behave.checks.arguments import Unread
from tdab_behave.errors import Refusal
from tdab_behave.reading.sentences import Sentence, best_match, nearest_sentence, tidied
from tdab_behave.stage.cues import Cue
from tdab_behave.steps import sentences
from tdab_behave.steps.definitions import DEFINITIONS, Written

FINALLY = "finally"
_KINDS = ("given", "when", "then", FINALLY)


class CueMatch(Match):  # type: ignore[misc]
    """A built-in step, as behave wants it."""

    def __init__(self, function: Callable[..., Any], found: re.Match[str] | None, step: Step, cue: Cue) -> None:
        super().__init__(function, _arguments(found) if found else [])
        self.step, self.cue = step, cue

    @staticmethod
    def make_location(function: Callable[..., Any]) -> FileLocation:
        """Within the package. The way from the project to where we are installed would be noise on every line."""
        if not function.__module__ or not function.__module__.startswith("tdab_behave."):
            return FileLocation.for_function(function)
        return FileLocation(f"{function.__module__.replace('.', '/')}.py", function.__code__.co_firstlineno)

    def run(self, context: Any) -> None:
        context._runner.trial.perform(self.cue, self.step)


def _arguments(found: re.Match[str]) -> list[Argument]:
    return [Argument(*found.span(name), text, text, name) for name, text in found.groupdict().items()]


class StepFinder:
    """Stands in for behave's registry. Built-in steps are kept out of that, where they could clash with a team's."""

    def __init__(self, registry: Any, project: Path) -> None:
        self._registry, self._project = registry, project
        registry.steps.setdefault(FINALLY, [])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._registry, name)

    def find_match(self, step: Step) -> Match | None:
        """What behave calls. Only a step inside `execute_steps` has not been planned."""
        return getattr(step, "planned", None) or self.own(step) or self.built_in(step)

    def own(self, step: Step) -> Match | None:
        kinds = _KINDS if step.step_type == FINALLY else (step.step_type,)
        return self._own(step.name, kinds)

    def built_in(self, step: Step, *, prose: bool = False) -> CueMatch | None:
        kinds = _KINDS if step.keyword == "*" else (step.step_type,)
        if found := best_match(step.name, ((each.sentence, each) for each in DEFINITIONS if each.keyword in kinds)):
            match, definition = found
            return CueMatch(definition.function, match, step, definition.cue(match.groupdict(), self._written(step)))
        if "then" in kinds and checks.reads(step.name):
            try:
                check = checks.find(step.name).check
            except Unread:
                if prose:
                    return None  # It only starts as a check does, as in `it is not true that the code is ugly`.
                raise
            self._written(step).require_bare()
            return CueMatch(check.function, check.sentence.match(step.name), step, sentences.required(step.name))
        return None

    def in_prose(self, step: Step) -> CueMatch:
        return CueMatch(sentences.in_prose, None, step, sentences.in_prose(step.step_type, self._written(step)))

    def defines(self, text: str) -> bool:
        return bool(self._own(text, _KINDS) or self._keywords_for(text))

    def is_built_in(self, step: Step) -> bool:
        return step.step_type in self._keywords_for(step.name)

    def refuse_undefined(self, step: Step) -> NoReturn:
        if keywords := self._keywords_for(step.name) or [kind for kind in _KINDS[:3] if self._own(step.name, (kind,))]:
            raise Refusal(
                f'"{step.name}" is a {keywords[0].title()} step, but here it stands as a {step.step_type.title()}.'
            )
        known = [each.sentence for each in DEFINITIONS if each.keyword == step.step_type]
        known += [each.sentence for each in checks.all_checks()] if step.step_type == "then" else []
        known += [Sentence(each.pattern) for each in self._matchers((step.step_type,))]
        kind = "check" if step.step_type == "then" else f"{step.step_type.title()} step"
        raise Refusal(
            f'no {kind} reads "{step.name}". Did you mean: {nearest_sentence(step.name, known)}? '
            "To hand it to a model as it is written, tag the scenario @prose."
        )

    def list_built_in(self) -> None:
        """Enter them in behave's registry after all, for the formatters that list it."""
        for each in DEFINITIONS:
            self._registry.steps[each.keyword].append(_Listed(each.function, each.sentence, each.keyword))
        self._registry.steps["then"] += [_Listed(each.function, each.sentence, "then") for each in checks.all_checks()]

    def suit(self, formatter: Any) -> None:
        """Two of behave's formatters break on a kind of step that they do not know, so theirs are listed as generic."""
        if getattr(formatter, "name", None) in ("steps", "sphinx.steps"):
            formatter.step_registry = type(self._registry)()
            for kind, matchers in self._registry.steps.items():
                formatter.step_registry.steps["step" if kind == FINALLY else kind] += matchers

    def _keywords_for(self, text: str) -> list[str]:
        return [each.keyword for each in DEFINITIONS if each.sentence.match(text)] or ["then"] * checks.reads(text)

    def _matchers(self, kinds: tuple[str, ...]) -> list[Matcher]:
        return [each for kind in (*kinds, "step") for each in self._registry.steps[kind]]

    def _own(self, text: str, kinds: tuple[str, ...]) -> Match | None:
        matchers = self._matchers(kinds)
        for spelling, matcher in _attempts(text, matchers):
            if match := matcher.match(spelling):
                for argument in (match.arguments or ()) if spelling != text else ():
                    argument.end = 0  # Its place is in another text, so a formatter must not highlight it.
                return match
        return None

    def _written(self, step: Step) -> Written:
        table = step.table
        rows = [(f"{step.filename}:{row.line}", row.cells) for row in table.rows] if table else []
        doc = None if step.text is None else str(step.text)
        return Written(self._project, step.name, doc, table.headings if table else (), rows)


def _attempts(text: str, matchers: list[Matcher]) -> Iterator[tuple[str, Matcher]]:
    """As behave would match it first, and then as people type."""
    yield from ((text, matcher) for matcher in matchers)
    for matcher in matchers:
        if isinstance(matcher, ParseMatcher) and not hasattr(matcher, "lenient"):
            any_case = type("AnyCase", (type(matcher),), {"CASE_SENSITIVE": False})
            matcher.lenient = any_case(matcher.func, matcher.pattern, matcher.step_type)
        ending = matcher.pattern[-1] if matcher.pattern.endswith((":", ".")) else ""
        yield tidied(text) + ending, getattr(matcher, "lenient", matcher)


class _Listed(Matcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], sentence: Sentence, keyword: str) -> None:
        super().__init__(function, sentence.pattern, keyword)
        self._sentence = sentence

    def check_match(self, step_text: str) -> list[Argument] | None:
        found = self._sentence.match(step_text)
        return _arguments(found) if found else None
