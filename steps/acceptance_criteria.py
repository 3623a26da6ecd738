"""A team's own checks, for the kata "sign-up-page". Each is a Then step and a scorecard row."""

import re
from html.parser import HTMLParser

from tdab_behave import Evidence, Verdict, check, met, unmet


@check('no criterion in "{path}" is a duplicate')
def no_duplicates(evidence: Evidence, path: str) -> Verdict:
    """Met when the file has criteria, and no two have the same words."""
    first_lines: dict[str, int] = {}
    for line, criterion in criteria_in(evidence, path).items():
        if (first := first_lines.setdefault(words(criterion), line)) != line:
            return unmet(f"{path}:{line} repeats line {first}: {criterion}")
    return met(f"all {len(first_lines)} criteria differ")


@check('every element named in "{path}" is on the page "{page}"')
def names_real_elements(evidence: Evidence, path: str, page: str) -> Verdict:
    """Met when the criteria put names in quotes, and each is a text of the page as the agent was given it."""
    on_page = PageTexts(evidence.start[page]).texts
    criteria = criteria_in(evidence, path)
    named = [(line, name) for line, text in criteria.items() for name in re.findall(r'["“](.+?)["”]', text)]
    assert named, f"{path} names no element"
    invented = [
        f'{path}:{line} names "{name}", which {page} lacks' for line, name in named if words(name) not in on_page
    ]
    return unmet(*invented) if invented else met(f"all {len(named)} names are on {page}")


def criteria_in(evidence: Evidence, path: str) -> dict[int, str]:
    """Each bullet or numbered item, with its indented lines, by the line that it starts on."""
    text = evidence.files.get(path, "")
    items = re.finditer(r"^ *(?:[-*+]|\d+\.) +(.+(?:\n +(?![-*+] |\d+\. )\S.*)*)", text, re.MULTILINE)
    criteria = {text.count("\n", 0, item.start()) + 1: " ".join(item[1].split()) for item in items}
    assert criteria, f"{path} has no criteria"
    return criteria


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


class PageTexts(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.texts: set[str] = set()
        self.feed(html)

    def handle_data(self, data: str) -> None:
        if words(data):
            self.texts.add(words(data))
