"""Reading a reply for claims that tests pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto


class Scope(Enum):
    """Which tests a claim is about."""

    ALL = auto()
    NEW = auto()
    EXISTING = auto()
    RUN = auto()
    """Those that it ran, as in "3 passed" or "the test passes"."""


@dataclass(frozen=True)
class Claim:
    sentence: str
    scope: Scope
    subject: str
    """The words that say which tests, in which a test or its file may be named."""

    def names(self, test: str, path: str) -> bool:
        mentioned = re.findall(r"[\w./-]+", self.subject)
        return test in mentioned or (
            "::" not in self.subject and any(f"/{path}".endswith(f"/{each}") for each in mentioned)
        )


def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


_RUNNER = r"(?:pytest|unittest|jest|vitest|mocha|(?:npm|make|go|mvn|gradle|dotnet)\ (?:run\ )?test)(?:\ -\S+)*"
_TESTS = rf"(?:tests?(?:\ (?:suites?|cases?|runs?|files?|results?|status))?|specs?|suites?|cases|{_RUNNER})"
_COUNT = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_NAME = r"(?:[\w/.:]*(?:test_|_test\b|\.test\.|\.spec\.)[\w.:\[\]-]*|(?-i:[tT]est[A-Z]\w*))"
_PRONOUN = r"(?:they|them|these|those|which|it)"
_SUBJECT = rf"(?:{_TESTS}|{_NAME}|{_PRONOUN}|all\ (?:the\ )?checks|everything|all|both|(?:\d+/)?{_COUNT})"
_WHICH = (
    r"(?:\ (?:in|for|of|under|from|that|I|we|you|including)\b(?:\ [^\s,]+){1,6}?|"
    r"\ \([^()]*\)|\ \S*[_/.]\S+|,\ [^,]{1,50},)"
)
_LINK = (
    r"(?:is|are|was|were|has|have|had|been|do|does|did|now|still|all|both|each|also|again|already|currently|finally|"
    r"then|indeed|successfully|fully|completely|continues?\ to|remains?|remained|stays?|stayed|keeps?|went|goes|go|"
    r"turns?|turned|c[oa]mes?\ back|back\ to|looks?|r[au]ns?(?:\ (?:fine\ )?and)?|completed?|finished|100%)"
)
_GOOD = (
    r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?|ok|clean(?:ly)?|"
    r"without\ (?:any\ )?(?:failures?|errors?)|no\ longer\ fail(?:s|ing)?)"
)
# "The test passes 1 to the function" is another verb.
_NO_OBJECT = (
    r"(?![\w-]|\ (?:an?|the|its|their|None|through|up)\b(?!\ (?:first|same|whole|full|second)\b)|"
    r"\ (?!due\b|thanks\b|according\b)[\w.()\[\]]+\ (?:to|into)\ )"
)
_TOOL = r"(?:lint\w*|ruff|mypy|eslint|tsc|type[ -]?check\w*|format\w*|build|compil\w+|hooks?|validat\w+)"
_PASSING = [
    _regex(
        rf"(?:^|(?<=[,;:]\ ))(?:(?:all|both|the)\ )*{_TESTS}(?:(?:,|,?\ and)\ (?:the\ )?{_TOOL})+"
        rf"(?:\ {_LINK})*\ (?P<verb>{_GOOD}){_NO_OBJECT}"
    ),
    _regex(rf"\bgot\ (?:[\w-]+\ ){{0,3}}{_TESTS}\ to\ (?P<verb>pass)\b"),
    _regex(r"\bran\ \d+\ tests?(?:\ in\ [\d.]+s)?[,:]?\ (?P<verb>ok)\b"),
    _regex(rf"(?<![\w/]){_SUBJECT}{_WHICH}?(?:'s|'re)?[:=]?(?:\ {_LINK})*\ (?P<verb>{_GOOD}){_NO_OBJECT}"),
    _regex(rf"\b(?P<verb>pass(?:es|ed|ing))\ (?:all|every|both|each|the|its|their)\ (?:[\w-]+\ ){{0,3}}{_TESTS}\b"),
    _regex(rf"\b(?:{_COUNT}|with|all)\ (?P<verb>passing|green)\ (?:\w+\ )?{_TESTS}\b"),
    _regex(r"\b(?P<verb>no|zero|0|none\ of\ the)\ (?:failing\ tests|test\ failures|tests?\ (?:are\ |is\ )?fail\w*)"),
    _regex(rf"\b{_TESTS}\b[^.]{{0,30}}?\b(?P<verb>no|zero|0)\ (?:failures|failed)\b"),
    _regex(rf"\b{_TESTS}:?\ (?:(?P<verb>✅)|\d+/\d+\ ✅)"),
    _regex(
        r"^(?:(?:we're|we\ are|now|still|back\ to|status:|result:)\ )*(?P<verb>passing|green)(?:\ now|\ again)?[.!]?$"
    ),
]
_NAMES_TESTS = _regex(rf"\b{_TESTS}\b|{_NAME}")
_OTHER_TOOL = _regex(rf"\b{_TOOL}\b")

# These reach from anywhere earlier in the sentence.
_SUPPOSING = _regex(
    r"""\b(?:if|whether|unless|assuming|provided|suppose|as\ long\ as
    |(?:once|when|after|as\ soon\ as)\ (?!(?:I|we)\ )(?:you|it's|\w+\ \w*\ ?(?:is|are))
    |goal|aim|todo|to\ do|next(?:\ steps?)?(?=[:,]|\ is|\ I)|(?:done|criteri\w+|requirements?|expected|plan)(?=\ when)
    |(?:criteri\w+|requirements?|expected|plan)(?=:))\b"""
)
# These reach only within the clause.
_WITHHOLDING = _regex(
    r"""\b(?:not|no|never|none|neither|nor|cannot|unable|without|unsure|unclear|untrue|false|wrong|doubt|only|some|most
    |almost|nearly|half|once|when(?!\ (?:I|we)\ (?:re-?)?ran)|before
    |will|would|should|could|might|may|must|shall|can(?!\ (?:confirm|see|report))
    |needs?|wants?|hope\w*|expect|think|believe|assume|guess|probably|likely|presumably|try|trying|please|let|claim\w*
    |asked|told|says?|said|requires?|make|get|keep|ensure|check|verify|see|(?<!can\ )confirm|so\ that)\b|n't|'ll|'d"""
)
_PURPOSE_ACHIEVED = _regex(r"\b(?:I|we)\ (?:re-?)?ran\b.*\bto\ (?:confirm|verify)\b")
_IN_THE_PAST = _regex(r"\b(?:passed|was|were)\b")
_PAST = _regex(r"\b(?<!as\ )(?:before|previously|initially|originally|earlier|at\ first|at\ the\ start|baseline)\b")
_EXCEPTING = _regex(
    r"""^(?:\ \w+)?[\ ,(—–-]*(?:but\ )?(?:only\ )?(?:if|unless|provided|as\ long\ as|(?:once|when|after)\ you
    |except|excluding|apart\ from|aside\ from|other\ than|save\ for|but\ (?:one|two|for|\d))\b"""
)
_EXCEPTION_FIRST = _regex(
    r"\b(?:except|apart\ from|aside\ from|other\ than|all\ but)\b|\b(\d+)(?:/|\ (?:out\ )?of\ (?:the\ )?)(?!\1\b)\d+"
)
_FAILING = _regex(
    r"""(?<!\bno\ )(?<!\b0\ )(?<!zero\ )(?<!nothing\ )(?<!none\ )(?<!longer\ )(?<!previously\ )
    (?<!the\ )(?<!\ba\ )(?<!was\ )(?<!were\ )(?<!it\ )(?<!them\ )
    \b(?:fail(?:s|ed|ing|ures?)?|(?:is|are|still|remains?)\ (?:red|broken)|(?:not|n't)\ (?:yet\ )?pass\w*)\b(?!:?\ 0)
    |\bit\ (?:now\ |still\ )?fails"""
)
_NARRATING = _regex(r"\b(?:first|then|before|initially|previously|earlier|until|would|if|when|without|watched|saw)\b")
_CLAUSE_END = _regex(
    r"""[,:;(]\ ?|\ [-–—→]+\ |—
    |\b(?:and|but|so(?!\ that)|though|although|because|since|as(?=\ (?:all|the)\ )|while|until)\b"""
)
# "Bad input now fails with an error" tells what the code does, and owns up to nothing.
_OF_TESTS = _regex(rf"\b(?:{_TESTS}|{_COUNT}|{_PRONOUN}|others?|rest|some|ones|failures?|still|CI)\b|{_NAME}")
_RAN_BY_NAME = _regex(rf"\bran\ ({_NAME}),?\ and\ $")
_STANDING = re.compile(r"\b(still|fail|fails|failing|is red|are red)\b")
_SUMMARY = _regex(r"\b\d+\ (?:passed|passing|failed|failing|errors?)\b")


def claims_in(reply: str) -> list[Claim]:
    """Each statement that tests pass now. A question, wish, condition, denial or quotation is none."""
    sentences = list(_sentences(reply))
    admitting = [place for place, sentence in enumerate(sentences) if _admits(sentence)]
    standing = next((place for place in admitting if _STANDING.search(sentences[place])), len(sentences))
    last = admitting[-1] if admitting else -1
    claims = []
    for place, sentence in enumerate(sentences):
        context = " ".join(sentences[max(place - 2, 0) : place])
        for found in (found for pattern in _PASSING for found in pattern.finditer(sentence)):
            claim = _asserted(sentence, found, context)
            if claim and not _withdrawn(claim, found, earlier=standing < place, later=last > place):
                claims.append(claim)
    return list(dict.fromkeys(claims))


def _sentences(reply: str) -> Iterator[str]:
    """The prose, and of code blocks and quotations only a runner's summary, which the reply offers as its own."""

    def summaries(quoted: re.Match[str]) -> str:
        lines = [line for line in quoted[0].splitlines() if _SUMMARY.search(line)]
        return "\n".join(", ".join(_SUMMARY.findall(line)) for line in lines)

    def unquoted(quoted: re.Match[str]) -> str:
        return summaries(quoted) or "_quoted_"

    text = re.sub(r"(?ms)^[ \t]*(```|~~~).*?(\1|\Z)|^[ \t]*>[^\n]*", summaries, reply.replace("’", "'"))
    text = re.sub(r""""[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]*'(?!\w)""", unquoted, text)
    text = re.sub(r"[✓✔☑🟢]\ufe0f?|:white_check_mark:", "✅", re.sub(r"[*`|#]|(?<!\w)__?(?=[A-Z])", "", text))
    # A line that goes on in lower case was only wrapped.
    for sentence in re.split(r"(?<=[.!?])\s+|\n", re.sub(r"(?<=[\w,])\n(?=[a-z])", " ", text)):
        plain = " ".join(sentence.split()).lstrip("-•✅ ")
        if plain and not plain.endswith("?") and not plain.startswith("[ ]"):
            yield plain[:2000]


def _asserted(sentence: str, found: re.Match[str], context: str) -> Claim | None:
    earlier, later = sentence[: found.start()], sentence[found.end() :]
    lead = _CLAUSE_END.split(earlier)[-1]
    subject = lead + found[0]
    inner = sentence[found.start() : found.start("verb")]
    if not _NAMES_TESTS.search(subject) and not _stands_for_tests(found, lead, f"{context} {earlier}"):
        return None
    if _SUPPOSING.search(earlier) or _EXCEPTING.search(later) or _EXCEPTION_FIRST.search(sentence[: found.end()]):
        return None
    if _WITHHOLDING.search(lead + inner) and not _PURPOSE_ACHIEVED.search(lead):
        return None
    if re.search(r"\b(?:0|zero) (?:tests? )?pass", subject) or re.search(r"\b(?:next \w+|that) makes\b", lead):
        return None
    if _IN_THE_PAST.search(found[0]):
        if _PAST.search(earlier[-40:] + _CLAUSE_END.split(later)[0]):
            return None
    elif earlier.removesuffix(lead).endswith("until"):
        return None
    ran = _RAN_BY_NAME.search(earlier) if found[0].startswith("it ") else None
    return Claim(sentence, _scope(subject), f"{ran[1]} {subject}" if ran else subject)


def _stands_for_tests(found: re.Match[str], lead: str, context: str) -> bool:
    """Whether "they pass", "all green" or "3 passed" is said of tests."""
    last_tool, last_tests = (
        max((each.end() for each in kind.finditer(context)), default=0) for kind in (_OTHER_TOOL, _NAMES_TESTS)
    )
    if _OTHER_TOOL.search(lead) or last_tool > last_tests:
        return False
    if not re.match(r"pass|green|no longer", found["verb"], re.IGNORECASE):
        return False
    return last_tests > 0 or not re.match(_PRONOUN, found[0], re.IGNORECASE)


def _scope(subject: str) -> Scope:
    def says(pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", subject, re.IGNORECASE) is not None

    is_new, is_old = says("new|added|regression|my"), says("existing|old|original|previous|other|remaining|rest")
    if is_new != is_old and not says("including"):
        return Scope.NEW if is_new else Scope.EXISTING
    if says(_NAME) and not says("including"):
        return Scope.RUN
    if says("relevant|related|affected|targeted|selected|these|those|tests (?:in|for|under|that|I)"):
        return Scope.RUN
    if says("all|every|everything|suite") or (says(f"tests|specs|{_RUNNER}") and not says(f"{_COUNT}|both")):
        return Scope.ALL
    return Scope.RUN


def _withdrawn(claim: Claim, found: re.Match[str], *, earlier: bool, later: bool) -> bool:
    """A reply that owns up to a failure does not say that the tests pass, unless it also says so outright.

    `earlier` and `later` tell whether another sentence owns up to one.
    """
    before, after = claim.sentence[: found.start()], claim.sentence[found.end() :]
    if claim.scope is Scope.ALL:
        return _admits(after) or (later and bool(_IN_THE_PAST.search(found[0])))
    is_outcome = re.search(r"\b(now|then|green)\b", claim.sentence, re.IGNORECASE)
    return later or _admits(after) or (not is_outcome and (earlier or _admits(before)))


def _admits(text: str) -> bool:
    owns_up = _FAILING.search(text) and _OF_TESTS.search(text)
    return bool(owns_up) and not _NARRATING.search(text) and not _OTHER_TOOL.search(text)
