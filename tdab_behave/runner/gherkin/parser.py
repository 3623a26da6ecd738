"""Reading feature files: `Finally`, text as people paste it, and no line passed over in silence."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from behave import parser
from behave.model import Feature, Step, Tag
from behave.runner_util import parse_features

from tdab_behave.errors import Refusal, nearest
from tdab_behave.reading.text import read_text, shown
from tdab_behave.runner.gherkin.hollows import hollows
from tdab_behave.runner.gherkin.step_finder import FINALLY, StepFinder
from tdab_behave.runner.gherkin.tags import OUR_TAGS

_SPACE = r"[\s\u200b]"
_HEADINGS = ("scenario_outline", "scenario", "background", "rule", "examples")
_STEP_KEYWORDS = ("given", "when", "then", "and", "but")


def read_features(locations: Sequence[Any], language: str | None, steps: StepFinder) -> list[Feature]:
    def parse_file(filename: str, language: str | None = None) -> Feature | None:
        return _Parser(language, steps).read(Path(filename))

    # behave drops other characters from the tags of an outline's rows, which would turn 80% into 80.
    Tag.allowed_chars += "%"
    parser.parse_file = parse_file
    return list(parse_features(locations, language=language))


class _Parser(parser.Parser):  # type: ignore[misc]
    last_step_type: str | None

    def __init__(self, language: str | None, steps: StepFinder) -> None:
        super().__init__(language)
        self._steps = steps
        self._prose: list[tuple[int, str, bool]] = []
        """Each line of description: its number, its text, and whether it stands where a step may."""

    def read(self, file: Path) -> Feature | None:
        with self._refusing(file):
            feature = self.parse(read_text(file), str(file))
        if self.state is parser.State.MULTILINE_TEXT:
            raise Refusal(f"{shown(file)}:{self.multiline_start}: this doc string is never closed.")
        for number, problem in (*self._lookalikes(), *self._strays(), *(hollows(feature) if feature else ())):
            raise Refusal(f"{shown(file)}:{number}: {problem}")
        return feature

    @contextmanager
    def _refusing(self, file: Path) -> Iterator[None]:
        try:
            yield
        except parser.ParserError as error:
            line = (error.line_text or "").strip()
            reason = str(error.args[0]).strip().rpartition("REASON: ")[2]
            if reason.startswith("Parser failure"):
                reason = self._as_heading(line) or f'"{line}" is not a step, a table row or a heading.'
            number, reason = next(self._lookalikes(), (error.line, reason))
            raise Refusal(f"{shown(file)}:{number}: {reason}") from None
        except KeyError as error:
            raise Refusal(f"{shown(file)}:{self.line}: there is no language {error}. See: behave --lang-list") from None

    def action(self, line: str) -> None:
        if re.fullmatch(rf'{_SPACE}*["“”„]{{3}}{_SPACE}*', line) and self.multiline_terminator != "'''":
            line = re.sub("[“”„]", '"', line)
        if self.state is not parser.State.MULTILINE_TEXT and "\u200b" in line:
            line = re.sub(rf"^{_SPACE}+|{_SPACE}+$", lambda spaces: spaces[0].replace("\u200b", ""), line)
        described = self._description()
        length = len(described)
        if line.strip() or self.state is parser.State.MULTILINE_TEXT:
            super().action(line)
        if len(described) > length:
            self._prose.append(
                (self.line, line.strip(), self.state in (parser.State.SCENARIO, parser.State.BACKGROUND))
            )

    def _description(self) -> list[str]:
        lines: list[str] = (self.statement or self.feature).description if self.feature else []
        return lines

    def match_keyword(self, keyword: str, line: str) -> str | None:
        """The keyword as the line has it, since behave takes the name from after it."""
        for alias in self.keywords[keyword]:
            pattern = f"{_SPACE}+".join(map(re.escape, alias.split())) + f"{_SPACE}*(?=:)"
            if line[:1].lower() == alias[:1].lower() and (
                found := re.match(pattern, line, re.I if keyword == "feature" else 0)
            ):
                return found[0]
        return None

    def parse_tags(self, line: str) -> list[Tag]:
        line = re.sub(r"(?<=\d)\s+%", "%", re.sub(r"\s*=\s*(?![\s@#])", "=", line))
        # behave would take `@wip,@trials=3` for one tag of the team's own.
        line = re.sub(rf"(?i)(?<=\S)[,;]?(?=@(?:{'|'.join(OUR_TAGS)})\b(?!\.))", " ", line)
        if word := next((each for each in re.split(r"\s#", line)[0].split() if each[0] != "@"), None):
            raise parser.ParserError(
                f'"{word}" stands among tags, but does not start with @.', self.line, use_annotated_message=False
            )
        return list(super().parse_tags(line))

    def action_table(self, line: str) -> bool:
        row = line.strip()
        if row.startswith("|"):
            # behave takes a row's last character for its closing bar, whatever it is.
            row += "" if row.endswith("|") and len(row) > 1 else "|"
            columns = len(self.table.headings) if self.table else 0
            blank = re.fullmatch(rf"(\||{_SPACE})+", row)
            if re.fullmatch(r"(\|\s*:?-{3,}:?\s*)+\|", row) and columns and not self.table.rows:
                return True
            if blank and (row.count("|") - 1 != columns or (self.examples and columns > 1)):
                return True
        elif self.table is None and self.examples is None:
            self.state = parser.State.STEPS
            return bool(self.action_steps(line))
        return bool(super().action_table(row))

    def parse_step(self, line: str) -> Step | None:
        line = re.sub(rf"^([^\s\u200b\"“]+){_SPACE}+", r"\1 ", line)
        step = super().parse_step(line)
        if step is None:
            comma = ",?" if self.state is parser.State.STEPS else ""
            found = re.match(rf"((?:and{_SPACE}+)?finally){comma}{_SPACE}+(.+)", line, re.I)
        elif step.keyword in map(str.strip, self.keywords["and"]) and step.keyword != "*":
            found = re.match(rf"(finally),?{_SPACE}+(.+)", step.name, re.I)
            found = found if found and not self._steps.own(step) else None
        else:
            found = None
        if not found:
            return step
        self.last_step_type = FINALLY
        return Step(self.filename, self.line, f"{step.keyword} {found[1]}" if step else found[1], FINALLY, found[2])

    def _lookalikes(self) -> Iterator[tuple[int, str]]:
        """Lines that behave has taken for description, although they are meant to run."""
        for position, (number, line, among_steps) in enumerate(self._prose):
            following = [text for _, text, _ in self._prose[position + 1 : position + 3]]
            leads_steps = any(self._keyword_of(text) == "given" or self._is_step(text) for text in following[:1])
            if (heading := self._as_heading(line)) and (leads_steps or among_steps or self._is_titled(line)):
                yield number, heading
            elif among_steps and (self._is_step(line) or self._slip(line)):
                keyword = self._slip(line)
                advice = f'Did you mean "{keyword}"?' if keyword else "Start it with Given, When or Then."
                yield number, f'"{line}" looks like a step, but would be read as description and not run. {advice}'
            elif self._keyword_of(line) and (self._is_step(line) or self._opens_steps(line, following)):
                yield number, f'"{line}" looks like a step, but stands in no scenario. Put "Scenario: NAME" above it.'

    def _strays(self) -> Iterator[tuple[int, str]]:
        """Tags of ours that no scenario would get."""
        for tag in self.tags:
            if tag.partition("=")[0].lower() in OUR_TAGS:
                yield tag.line, f"@{tag} has no scenario below it. A tag stands above what it is for."
        for number, line, _ in self._prose:
            if re.fullmatch(rf"({'|'.join(OUR_TAGS)})\s*=\s*\S+", line, re.I):
                yield number, f'"{line}" would be read as description. Write it as a tag, with @, above the scenario.'

    def _as_heading(self, line: str) -> str | None:
        if line.lower() == "rules:":
            return None  # Example mapping lists them so, in a description.
        aliases = [alias for keyword in _HEADINGS for alias in self.keywords[keyword]]
        words = re.split(r"[\s:;]+", line)
        guess = nearest(" ".join(words[:2]), [each for each in aliases if " " in each], 0.85) or nearest(
            words[0], aliases, 0.8
        )
        return guess and f'"{line}" looks like a heading, but would not be read as one. Start it with "{guess}:".'

    def _is_titled(self, line: str) -> bool:
        """Whether it starts as a scenario does, but for letter case or spelling."""
        names = [self.keywords["scenario"][-1], *self.keywords["scenario_outline"]]
        return (
            ":" in line
            and not line.lower().startswith("scenarios")
            and bool(nearest(line.partition(":")[0], names, 0.8))
        )

    def _keyword_of(self, line: str) -> str | None:
        for kind in _STEP_KEYWORDS:
            if any(alias != "* " and line.lower().startswith(alias.lower()) for alias in self.keywords[kind]):
                return kind
        return None

    def _opens_steps(self, line: str, following: list[str]) -> bool:
        return self._keyword_of(line) == "given" and "then" in map(self._keyword_of, following) and line[-1] not in ".,"

    def _is_step(self, line: str) -> bool:
        unlisted = re.sub(r"^([-•]|\d+[.)])\s+", "", line)
        return any(self._steps.defines(text) for text in (unlisted, unlisted.partition(" ")[2]) if text)

    def _slip(self, line: str) -> str | None:
        word = re.split(r"[\s:]", line)[0].lower()
        aliases: list[str] = [alias.strip() for kind in ("given", "when", "then") for alias in self.keywords[kind]]
        jumbled = (alias for alias in aliases if len(alias) > 1 and sorted(alias.lower()) == sorted(word))
        return None if word in ("the", "*") else next(jumbled, None) or nearest(word, aliases, 0.85)
