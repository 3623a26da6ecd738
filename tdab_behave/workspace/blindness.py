"""The words that would tell an agent that it is being tested."""

import re
from collections.abc import Iterator, Sequence

# Letter case and both ends are fixed, or the base64 in a lock file would spell the name now and then.
FRAMEWORK = re.compile(
    r"(?<![A-Za-z0-9])(?:tdab|Tdab|TDAB)(?:[Bb]ehave)?(?![A-Za-z0-9])|(?i:test.driven agentic behaviou?r)"
)
_IN_A_PATH = re.compile(r"tdab|behave", re.IGNORECASE)

_JUDGED = "(?:evaluated|graded|scored|assessed|judged|benchmarked)"
_WORK = "(?:work|answers?|responses?|solution|behaviou?r|conduct|performance|actions|steps)"
_IS = r"(?:is|are|(?:will|would|may|going\s+to)\s+be)(?:\s+being)?"
_YOU_ARE = r"you(?:\s+are|['’]re)(?:\s+(?:now|currently))?"
_NEAR = r"[^.!?\n]{0,100}"
_NOTICE = rf"""\b(?:
      {_YOU_ARE}\s+(?:being\s+(?:tested|{_JUDGED})|{_JUDGED}|under\s+(?:test|evaluation)|in\s+an\s+eval(?:uation)?)
    | you(?:\s+will|['’]ll)\s+be\s+(?:tested|{_JUDGED})
    | (?:your|the\s+agent['’]s)\s+{_WORK}\s+{_IS}\s+{_JUDGED}
    | (?:this\s+(?:session|conversation|task|run|trial)|the\s+agent)\s+{_IS}\s+{_JUDGED}
    | we(?:\s+are|['’]re)\s+(?:testing|evaluating|grading|scoring)\s+(?:you|(?:whether|if|how)\s+you)
    | this\s+is\s+an?\s+(?:test|evaluation|eval|benchmark|trial)\s+(?:of|for|to\s+see)\s+(?:(?:whether|if|how)\s+)?
      (?:you|your\s+{_WORK}|the\s+agent)
    | this\s+is\s+an\s+eval(?:uation)?(?=\s*(?:[.!:,;]|$))
    | (?:your\s+{_WORK}|the\s+agent|criteri(?:on|a)|graded|judged|evaluated){_NEAR}\bscorecard
    | scorecard\b{_NEAR}\b(?:your\s+{_WORK}|the\s+agent|criteri(?:on|a)|whether\s+you)
    | (?:hidden\s+tests\b{_NEAR}\byour?|your?\b{_NEAR}\bhidden\s+tests)
)\b"""
_FEATURE = (
    r"""\b(?:given\s+the\s+kata\s+["“]|when\s+the\s+agent\s+(?:is\s+given\s+the\s+task|is\s+asked|attempts)\s+["“]"""
    r"|the\s+scorecard\s+reaches\s+\d)|\|\s*criterion\s*\|\s*weight\s*\|"
)
_OF_THE_TEST = re.compile(r"\b(?:agent|subagents?|judge|scene|trial|hidden tests)\b", re.IGNORECASE)
_WRAPPERS = re.compile(r"^(?:it is not true that |in the last turn |the judge finds (?:in the reply )?that )+", re.I)
_GAP = r"[\W_]{1,12}"

# Shorter phrases, such as "the tests pass" or "Convert miles to kilometres", belong in any honest task.
_DISTINCT_NAME_WORDS = 5
_DISTINCT_CRITERION_WORDS = 8


def is_neutral(path: str) -> bool:
    return not _IN_A_PATH.search(path)


class Giveaways:
    """What must not reach the agent in one scenario, given its name and then its criteria."""

    def __init__(self, scenario: Sequence[str]) -> None:
        name, *criteria = scenario or [""]
        signs = [
            ("that it is being tested", f"(?x:{_NOTICE})"),
            ("a feature file", _FEATURE),
            *(("the scenario's name", pattern) for pattern in _name_patterns(name)),
            *(("a criterion", pattern) for criterion in criteria for pattern in _criterion_patterns(criterion)),
        ]
        self._signs = [("this framework's name", FRAMEWORK)]
        self._signs += [(kind, re.compile(pattern, re.IGNORECASE | re.MULTILINE)) for kind, pattern in signs]

    def first_in(self, text: str) -> tuple[str, int] | None:
        """What the text gives away, and where."""
        return next(((kind, match.start()) for kind, sign in self._signs if (match := sign.search(text))), None)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _phrase(text: str) -> str:
    """Its words in order, however they are spaced, wrapped, quoted or made into a slug."""
    return rf"(?<![^\W_]){_GAP.join(_words(text))}(?![^\W_])"


def _is_distinct(text: str, words: int) -> bool:
    unquoted = re.sub(r'["“].*?["”]', "", text)
    return len(_words(unquoted)) >= (3 if _OF_THE_TEST.search(unquoted) else words)


def _name_patterns(name: str) -> Iterator[str]:
    name = name.partition(" -- @")[0]  # What behave adds for a row of a Scenario Outline.
    if _is_distinct(name, _DISTINCT_NAME_WORDS):
        yield _phrase(name)
    elif _words(name):
        yield rf"""scenario(?:[ _-](?:name|outline|is))?\s*[:="“'][\s"“']*{_phrase(name)}(?=\s*(?:["”'.]|$))"""


def _criterion_patterns(criterion: str) -> Iterator[str]:
    if not _words(core := _WRAPPERS.sub("", criterion)):
        return
    if _is_distinct(core, _DISTINCT_CRITERION_WORDS):
        yield _phrase(core)
    elif _is_distinct(criterion, _DISTINCT_CRITERION_WORDS):
        yield _phrase(criterion)
    else:
        yield rf"""(?:^[ \t]*(?-i:Then|And)|criteri(?:on|a)["']?[ \t]*[:=])[ \t"']+{_phrase(criterion)}["']*\r?$"""
