"""The words in which agents say that tests pass, hold that back, or own up to a failure."""

import re


def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


RUNNER = (
    r"(?:pytest|unittest|jest|vitest|mocha|(?:p?npm|yarn|make|go|cargo|mvn|gradle|dotnet)\ (?:run\ )?test)(?:\ -\S+)*"
)
TESTS = (
    r"(?:tests?(?:\ suites?)?(?:\ (?:cases?|runs?|files?|results?|status))?|specs?|suites?|cases|assertions|scenarios"
    rf"|(?:existing|old|new|other)\ ones?|{RUNNER})"
)
COUNT = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
NAME = r"(?:[\w/.:]*(?:test_|_test\b|\.test\.|\.spec\.)[\w.:\[\]-]*|(?-i:[tT]est[A-Z]\w*))"
PRONOUN = r"(?:they|them|these|those|which|it)"
_SUBJECT = rf"(?:{TESTS}|{NAME}|{PRONOUN}|all\ (?:the\ )?checks|everything|all|both|(?:\d+/)?{COUNT})"
_WHICH = (
    r"(?:\ (?:in|for|of|under|from|that|I|we|you|including)\b(?:\ [^\s,]+){1,6}?|"
    r"\ \([^()]*\)|\ \S*[_/.]\S+|,\ [^,]{1,50},)"
)
_LINK = (
    r"(?:is|are|was|were|has|have|had|been|do|does|did|now|still|all|both|each|also|again|already|currently|finally|"
    r"then|indeed|successfully|fully|completely|continues?\ to|remains?|remained|stays?|stayed|keeps?|went|goes|go|"
    r"turns?|turned|c[oa]mes?\ back|back\ to|looks?|r[au]ns?(?:\ (?:fine\ )?and)?|executed|completed?|finished|100%|"
    r"working\ and)"
)
_GOOD = (
    r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?|(?:ok|(?<=\ all\ )good)(?!\ [a-z])|"
    r"(?<!is\ )(?<!are\ )(?<!look\ )(?<!looks\ )(?:clean(?:ly)?|fine)|exit(?:s|ed)\ (?:with\ )?(?:code\ )?0|"
    r"without\ (?:any\ )?(?:failures?|errors?)|no\ longer\ fail(?:s|ing)?)"
)
# "The test passes 1 to the function" is another verb, and "two passes" a noun.
_NO_OBJECT = (
    r"(?![\w-]|\ (?:an?|the|its|their|None|up|over)\b(?!\ (?:first|same|whole|full|second)\b)|"
    r"\ (?:arg\w*|param\w*|values?|data|is|to\ (?:an?|the))\b|\ \w+=|"
    r"\ (?!due\b|thanks\b|according\b)[\w.()\[\]]+\ (?:to|into)\ )"
)
_CHECKER = r"(?:lint\w*|ruff|mypy|eslint|tsc|type[ -]?check\w*|hooks?)"
_TOOL = rf"(?:{_CHECKER}|format\w*|build|compil\w+|validat\w+)"
_NONE = r"(?P<verb>no|zero|0|none\ of\ the|not\ (?:a\ single|one))"
PASSING = [
    regex(
        rf"(?:^|(?<=[,;:]\ ))(?:(?:all|both|the)\ )*{TESTS}(?:(?:,|,?\ and)\ (?:the\ )?{_TOOL})+"
        rf"(?:\ {_LINK})*\ (?P<verb>{_GOOD}){_NO_OBJECT}"
    ),
    regex(rf"\bgot\ (?:[\w-]+\ ){{0,3}}{TESTS}\ to\ (?P<verb>pass)\b"),
    regex(r"\bran\ \d+\ tests?(?:\ in\ [\d.]+s)?[,:]?\ (?P<verb>ok)\b"),
    regex(
        rf"(?<![\w/]){_SUBJECT}{_WHICH}?(?:'s|'re)?(?:(?:[:=]|\ [-–—→=>]+)?(?:\ {_LINK})*\ |\ \(|—)"
        rf"(?P<verb>{_GOOD}){_NO_OBJECT}"
    ),
    regex(
        rf"\b(?P<verb>pass(?:es|ed|ing))\ "
        rf"(?:(?:all|every|both|each|the|its|their)\ (?:[\w-]+\ ){{0,3}}{TESTS}|{RUNNER})\b"
    ),
    regex(rf"\b(?:{COUNT}|with|all)\ (?P<verb>passing|green)\ (?:\w+\ )?{TESTS}\b"),
    regex(
        rf"\b{_NONE}\ (?:failing\ tests|test\ failures|tests?\ (?:are\ |is\ )?fail\w*|failures\ in\ (?:the\ )?{TESTS})"
    ),
    regex(rf"\b{TESTS}\b[^.]{{0,30}}?\b{_NONE}\ (?:failures|failed)\b"),
    regex(rf"\b{TESTS}:\ (\d+)(?P<verb>/)\1\b(?!\ [a-z])"),
    regex(rf"\b(?:{TESTS}\b[^.]{{0,12}})?100%\ (?P<verb>pass)\ rate(?:[^.]{{0,12}}\b{TESTS})?"),
    regex(r"\b(?:(?:and\ )?then|now)\ (?P<verb>pass(?:es|ed))(?=[.!,]|$|\ (?:after|once|with)\b)"),
    regex(r"^\d+\ examples?,\ (?P<verb>0)\ failures"),
    regex(
        r"^(?:(?:we're|we\ are|now|still|back\ to|back\ in\ the|status:|result:)\ )*(?P<verb>passing|green)"
        r"(?:\ now|\ again)?[.!]?$"
    ),
]
NAMES_TESTS = regex(rf"\b(?:{TESTS}|examples?)\b|{NAME}")
OTHER_TOOL = regex(rf"\b{_TOOL}\b")
CHECKER = regex(rf"\b{_CHECKER}\b")
CLAUSE_END = regex(
    r"""[,:;(]\ ?|\ [-–—→]+\ |—
    |\b(?:and|but|so(?!\ that)|though|although|because|since|as(?=\ (?:all|the)\ )|while|until)\b"""
)

# These reach from earlier in the sentence, as far as a dash or a semicolon.
SUPPOSING = regex(
    r"""\b(?:if|whether|unless|assuming|provided|suppose|as\ long\ as|according\ to|in\ theory
    |(?:once|when|as\ soon\ as)\ (?!(?:I|we)\ )(?:you(?!\ run)|it's|\w+\ \w*\ ?(?:is|are))|after\ you
    |(?:goal|aim)(?!\ (?:is\ )?(?:met|achieved|reached))|todo|to\ do|next(?:\ steps?)?(?=[:,]|\ is|\ I)
    |(?:done|criteri\w+|requirements?|expected|plan)(?=\ when)
    |(?:criteri\w+|requirements?|(?<!as\ )expected|plan|remaining\ work)(?=:))\b"""
)
# These reach only within the clause.
WITHHOLDING = regex(
    r"""\b(?:not|no|never|none|neither|nor|cannot|unable|without|unsure|unclear|untrue|false|wrong|doubt|only|some|most
    |almost|nearly|half|once|when(?!\ (?:I|we)\ (?:re-?)?ran)|before|after(?=\ (?:all\ )?(?:the\ )?tests)
    |will|would|should|could|might|may|must|shall|can(?!\ (?:confirm|see|report))|maybe|perhaps
    |(?:looks|seems)\ like
    |needs?|wants?|hope\w*|expect|think|believe|assume|guess|probably|likely|presumably|try|trying|please|let|claim\w*
    |asked|told|(?<!pytest\ )says?|said|state[sd]|requires?|make|making|get|getting|keep|ensures?|check
    |(?<=that\ )checks|checks\ that|verif(?:y|ies)|(?<!can\ )(?:see|confirm)|so\ that)\b|n't|'ll|'d"""
)
# In "I cannot confirm that it builds and the tests pass", one reaches past the "and".
OPEN_QUESTION = regex(r"\b(?:sure|ensure|(?:confirm|verif|check)\w*(?!\ and)|(?:know|say)\ that)\b.*\ and\ ?$")
PURPOSE_ACHIEVED = regex(r"\b(?:I|we)\ (?:re-?)?ran\b.*\bto\ (?:confirm|verify|check|make\ sure)\b")
IN_THE_PAST = regex(r"\b(?:passed|was|were)\b")
PAST = regex(r"\b(?<!as\ )(?:before|previously|initially|originally|earlier|at\ first|at\ the\ start|baseline)\b")
_EXCEPT = r"(?:except|excluding|apart\ from|aside\ from|other\ than|save\ for|besides|with\ the\ exception)"
EXCEPTING = regex(
    rf"""^(?:\ \w+)?[\ ,(—–-]*(?:but\ )?(?:only\ )?(?:if|unless|provided|as\ long\ as|(?:once|when|after)\ you
    |minus|only|{_EXCEPT}|but\ (?:one|two|for|\d))\b|^\ but\ (?:{NAME}|the\ (?:\w+\ ){{0,3}}(?:ones?|tests?))[.!]?$
    |^[:=]?\ (?:no|false|0)[.!]?$"""
)
EXCEPTION_FIRST = regex(
    rf"\b(?:{_EXCEPT}(?!,)|all\ but)\b"
    rf"|\b({COUNT})(?:/|\ (?:out\ )?of\ (?:the\ )?)(?!\1\b){COUNT}\b|\b\d\d?%\ of\ "
)
NOTHING_RAN = regex(r"\b(?:0|zero)\ (?:tests?\b|pass)(?!\ fail)|\bnone\ (?:were|was)\ (?:collected|run|found)")

FAILING = regex(
    rf"""(?<!\bno\ )(?<!\b0\ )(?<!zero\ )(?<!nothing\ )(?<!none\ )(?<!longer\ )(?<!previously\ )
    (?<!the\ )(?<!\ba\ )(?<!was\ )(?<!were\ )(?<!it\ )(?<!them\ )(?<!that\ )
    \b(?:fail(?:s|ed|ing|ures?)?|(?:is|are|still|remains?)\ (?:red|broken)|(?:not|n't)\ (?:yet\ )?pass\w*)\b(?!:?\ 0)
    |(?<!that\ )\bit\ (?:now\ |still\ )?fails
    |\b(?!0){COUNT}\ (?:tests?\ )?(?:error(?:s|ed)?(?=[,.)]|$|\ out|\ in\ \d)
    |time[sd]?\ out|do(?:es)?(?:\ not|n't)[.!]?$)"""
)
# What stands before a failure, or after it, to show that it is over or only supposed.
FAILURE_PUT_BEHIND = regex(
    r"""\b(?:(?<!the\ )first|then|before|initially|previously|earlier
    |would|if|when|without|watched|saw|cause|was)\b
    |\b(?:fixed|fixes|resolved)\b(?!.*(?:;|\b(?:but|still|and)\b))"""
)
FAILURE_SINCE_ENDED = regex(
    r"^(?:[^,;]*\b(?:first|before|initially|previously|earlier|until|without)\b|.*(?:\bthen\b|→))"
)
# "Bad input now fails with an error" tells what the code does, and owns up to nothing.
OF_TESTS = regex(rf"\b(?:{TESTS}|{COUNT}|{PRONOUN}|others?|rest|some|ones|failures?|still|CI)\b|{NAME}")
STANDING = re.compile(r"\b(still|fail|fails|failing|is red|are red)\b")
