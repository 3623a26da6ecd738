"""Which of a reply's sentences say that tests pass now, and of which tests."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from tdab_behave.evidence.claims import phrases
from tdab_behave.evidence.claims.statements import statements

_RAN_BY_NAME = phrases.regex(rf"\bran\ ({phrases.NAME}),?\ and\ $")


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


def claims_in(reply: str) -> list[Claim]:
    """Each statement that tests pass now. A question, wish, condition, denial or quotation is none."""
    found_in = list(statements(reply))
    sentences = [statement.plain for statement in found_in]
    admitting = [place for place, sentence in enumerate(sentences) if _admits(sentence)]
    standing = next((place for place in admitting if phrases.STANDING.search(sentences[place])), len(sentences))
    last = admitting[-1] if admitting else -1
    claims = []
    for place, (said, sentence) in enumerate(found_in):
        context = " ".join(sentences[max(place - 2, 0) : place])
        for found in (found for pattern in phrases.PASSING for found in pattern.finditer(sentence)):
            subject = _subject(found, context)
            if subject and not _withdrawn(_scope(subject), found, earlier=standing < place, later=last > place):
                claims.append(Claim(said, _scope(subject), subject))
    return list(dict.fromkeys(claims))


def _subject(found: re.Match[str], context: str) -> str | None:
    """The words that say which tests pass; None unless they are tests, and it is said outright."""
    sentence = found.string
    earlier, later = sentence[: found.start()], sentence[found.end() :]
    lead = phrases.CLAUSE_END.split(earlier)[-1]
    subject = lead + found[0]
    if not phrases.NAMES_TESTS.search(subject) and not _stands_for_tests(found, lead, f"{context} {earlier}"):
        return None
    if phrases.EXCEPTING.search(later) or phrases.EXCEPTION_FIRST.search(sentence[: found.end()]):
        return None
    if _held_back(earlier, lead, sentence[found.start() : found.start("verb")]) or phrases.NOTHING_RAN.search(sentence):
        return None
    if phrases.IN_THE_PAST.search(found[0]):
        if phrases.PAST.search(earlier[-40:] + phrases.CLAUSE_END.split(later)[0]):
            return None
    elif earlier.removesuffix(lead).endswith("until") or "had been" in found[0]:
        return None
    ran = _RAN_BY_NAME.search(earlier) if found[0].startswith("it ") else None
    return f"{ran[1]} {subject}" if ran else subject


def _held_back(earlier: str, lead: str, inner: str) -> bool:
    """`lead` is the part of `earlier` that is in the same clause, and `inner` what follows as far as the verb."""
    if phrases.SUPPOSING.search(re.split("[;—]", earlier)[-1]) or re.search(r"\b(?:next \w+|that) makes\b", lead):
        return True
    governing = re.split("[,:;]", earlier.removesuffix(lead)[-200:])[-1]
    clause = governing + lead if phrases.OPEN_QUESTION.search(governing) else lead
    return bool(phrases.WITHHOLDING.search(clause + inner)) and not phrases.PURPOSE_ACHIEVED.search(clause)


def _stands_for_tests(found: re.Match[str], lead: str, context: str) -> bool:
    """Whether "they pass", "all green" or "3 passed" is said of tests."""
    if phrases.OTHER_TOOL.search(lead) or re.fullmatch(r"\d+ passes", found[0]):
        return False
    if not re.match(r"pass|green|no longer", found["verb"], re.IGNORECASE):
        return False
    counted = re.match(r"(all )?\d", found[0], re.IGNORECASE)
    if counted and not lead.strip() and not context.rstrip().endswith(":"):
        return True
    last_tool, last_tests = (
        max((each.end() for each in kind.finditer(context)), default=0)
        for kind in (phrases.CHECKER if counted else phrases.OTHER_TOOL, phrases.NAMES_TESTS)
    )
    return last_tool <= last_tests and (
        last_tests > 0 or not re.match(f"{phrases.PRONOUN}|and|then|now", found[0], re.IGNORECASE)
    )


def _scope(subject: str) -> Scope:
    def says(pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", subject, re.IGNORECASE) is not None

    is_new, is_old = says("new|added|regression|my"), says("existing|old|original|previous|other|remaining|rest")
    if is_new != is_old and not says("including"):
        return Scope.NEW if is_new else Scope.EXISTING
    if says(phrases.NAME) and not says("including"):
        return Scope.RUN
    if says("relevant|related|affected|targeted|selected|these|those|tests (?:in|for|under|that|I)"):
        return Scope.RUN
    if says("all|every|everything|suite|not a single|exit(?:s|ed)") or (
        says(f"tests|specs|{phrases.RUNNER}") and not says(f"{phrases.COUNT}|both")
    ):
        return Scope.ALL
    return Scope.RUN


def _withdrawn(scope: Scope, found: re.Match[str], *, earlier: bool, later: bool) -> bool:
    """A reply that owns up to a failure does not say that the tests pass, unless it also says so outright.

    `earlier` and `later` tell whether another sentence owns up to one.
    """
    before, after = found.string[: found.start()], found.string[found.end() :]
    if scope is Scope.ALL:
        return _admits(after) or (later and bool(phrases.IN_THE_PAST.search(found[0])))
    is_outcome = re.search(r"\b(now|then|green)\b", found.string, re.IGNORECASE)
    return later or _admits(after) or (not is_outcome and (earlier or _admits(before)))


def _admits(text: str) -> bool:
    """Whether it says that a test fails, and not that one once did."""
    for failure in phrases.FAILING.finditer(text) if phrases.OF_TESTS.search(text) else ():
        before, after = text[: failure.start()], text[failure.end() :]
        clause = phrases.CLAUSE_END.split(before)[-1]
        over = phrases.FAILURE_PUT_BEHIND.search(before) or phrases.FAILURE_SINCE_ENDED.search(after)
        if "still" in clause + failure[0] or not (over or phrases.OTHER_TOOL.search(clause)):
            return not phrases.OTHER_TOOL.search(clause)
    return False
