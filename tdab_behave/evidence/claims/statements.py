"""A reply in Markdown as plain sentences: with its tables, ticks, commands and pasted output put into words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tdab_behave.evidence.claims.phrases import NAME, RUNNER, TESTS, regex
from tdab_behave.evidence.recorded.runs import chooses_tests
from tdab_behave.evidence.suite.invocations import starts_tests
from tdab_behave.evidence.suite.printed import read_output
from tdab_behave.evidence.suite.results import State

_LONGEST = 2000
_TICK, _CROSS = re.compile(r"[✅✓✔☑🟢]\ufe0f?|:white_check_mark:"), re.compile(r"[❌✗✘✖🔴]\ufe0f?|:x:")
_BULLET = re.compile(r"\s*(?:[-+*•]|\d+[.)])\s+")
_BLOCK = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(\1|\Z)|^[ \t]*>[^\n]*")
_QUOTATION = re.compile(r""""[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]*'(?!\w)""")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])\s+(?!\S*`(?!\S))|(?:[,;]| [-–—]) (?=(?:shall|should) I |(?:do|would) you |want me )"
)
_TOTAL = regex(r"\b\d+\ (?:passed|passing|failed|failing|errors?)\b")
_LABELLED_COUNT = regex(r"\b(pass(?:ed|ing)|fail(?:ed|ing|ures)|errors|run):\ (\d+(?:/\d+)?)\b(?!\ [a-z])")
# A tick beside a file of tests may say only that it was written.
_ONE_TEST = r"(?<![\w/.])(?:\S+::)?test_\w+"
_BARE_SUBJECT = regex(
    rf"(?:(?:all|the|new|unit|integration|full|selected|\d+)\ )*(?:{TESTS}|{_ONE_TEST})(?:\ in\ .*|\ \(.*\))?"
)
_NOT_SO_NOW = regex(
    r"""(?!test\ plan)(?:\w+\ )?(?:criteria|plan|to\ ?do|next\ steps?|remaining(?:\ work)?|goals?
    |definition\ of\ done|expected(?:\ \w+)?)|before(?:\ (?:the|my|this)\ \w+)?|baseline|previously
    |.*\byou(?:\ should|\ will|'ll)\ (?:see|get)"""
)
"""A heading, or the column of a table, under which stands what is wanted or what once was."""


class Statement(NamedTuple):
    said: str
    """As the reply has it, without its marks of emphasis."""
    plain: str


def statements(reply: str) -> Iterator[Statement]:
    """Without questions, open check boxes, and lists of what is still to come."""
    text = _BLOCK.sub(lambda block: f"- {_totals(block[0])}", reply.replace("’", "'"))
    supposed = False
    # A line that goes on in lower case was only wrapped.
    for line in _rows_in_words(re.sub(r"(?<=[\w,])\n(?=[a-z])", " ", text).splitlines()):
        if not (bullet := _BULLET.match(line)):
            heading = _unmarked(line[:_LONGEST]).rstrip(":") if line.strip() else None
            supposed = supposed if heading is None else bool(_NOT_SO_NOW.fullmatch(heading))
        elif line[bullet.end() :].startswith("[ ]") or (supposed and not _reports(line)):
            continue
        line = _QUOTATION.sub(lambda quoted: _totals(quoted[0]) or "_quoted_", line[bullet.end() if bullet else 0 :])
        for sentence in _SENTENCE_END.split(line):
            if (said := _unmarked(sentence[:_LONGEST])) and not said.endswith("?"):
                yield Statement(said, _plain(sentence[:_LONGEST]))


def _reports(item: str) -> bool:
    """A list of things to do may tick them off."""
    return bool(_TICK.search(item) or "[x]" in item.lower())


def _totals(quoted: str) -> str:
    """Of a block or a quotation only a runner's summary counts, which the reply offers as its own."""
    if lines := [", ".join(_TOTAL.findall(line)) for line in quoted.splitlines() if _TOTAL.search(line)]:
        return ". ".join(lines)
    printed = read_output(quoted.strip("`~ \t")) if "\n" in quoted else None
    if not printed or not (printed.red or printed.green):
        return ""
    passed = printed.counts[State.PASSED] if printed.counts else "the test run"
    return "a test run failed" if printed.red else f"{passed} passed"


def _rows_in_words(lines: list[str]) -> Iterator[str]:
    """A table's row as its cells, where a bare number takes the name of its column."""
    headings: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if "|" in line and re.fullmatch(r"[\s|:-]+", following) and "-" in following:
            headings = [_unmarked(cell) for cell in cells]
        elif len(cells) < 2 or not (headings or line.lstrip().startswith("|")):
            headings = []
            yield line
        else:
            named = zip([*headings, *[""] * len(cells)], cells, strict=False)
            kept = [(name, cell) for name, cell in named if cell and not _NOT_SO_NOW.fullmatch(name)]
            words = (
                f"{cell} {name}," if re.match("(?i)pass|fail|err", name) and cell.isdigit() else f"{cell}:"
                for name, cell in kept
            )
            yield " ".join(words).rstrip(":,")


def _unmarked(text: str) -> str:
    return " ".join(re.sub(r"[*`#]|(?<!\w)__?(?=[A-Z])|</?(?:b|i|em|strong|code)>", "", text).replace("|", " ").split())


def _plain(sentence: str) -> str:
    text = _unmarked(re.sub("`([^`]+)`", _as_tests, sentence))
    ticked, crossed = _TICK.search(text), _CROSS.search(text)
    if ticked and not crossed:
        text = re.sub(
            rf"(?i)\b({TESTS}|{_ONE_TEST}|\d+/\d+)(:?) (?:{_TICK.pattern})(?! ?(?-i:[a-z]))", r"\1\2 passed", text
        )
    text = " ".join(_CROSS.sub("", _TICK.sub("", text)).removeprefix("[x]").split()).strip(" :")
    if crossed and not ticked:
        return f"{re.sub(r'(?i) (pass(es|ed|ing)?|green)(?![a-z])', '', text).rstrip('.')} failed"
    if ticked and not crossed and _BARE_SUBJECT.fullmatch(text.rstrip(".")):
        return f"{text.rstrip('.')} passed"
    return _LABELLED_COUNT.sub(r"\2 \1", text)


def _as_tests(code: re.Match[str]) -> str:
    """A command that runs tests stands for those that it runs."""
    if (" " not in code[1] and not re.fullmatch(RUNNER, code[1])) or not starts_tests(code[1]):
        return code[0]
    if not chooses_tests(code[1]):
        return "pytest"
    return "selected tests" + "".join(f" in {name}" for name in re.findall(NAME, code[1])[:1])
