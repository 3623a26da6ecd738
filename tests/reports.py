"""Reading a report: as files, and in a real browser."""

from html.parser import HTMLParser
from urllib.parse import urldefrag

from projects import TOOLS

MARKUP = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>"
HOSTILE = f"{MARKUP} \x1b[2J \u202e [a](http://a.invalid) **b** `c` @d #1 {{{{ 7*7 }}}}"
SPELT = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
"""How `HOSTILE` must read."""

_CHANGES_WITH_THE_VIEW = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
_SERIOUS = """async only => (await axe.run({resultTypes: ["violations"], preload: false, ...only})).violations
    .filter(each => ["serious", "critical"].includes(each.impact))
    .map(each => `${each.id}: ${each.nodes[0].html} ${each.nodes[0].failureSummary}`)"""


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.ids, self.links, self._text = [], [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append(tag)
        self.ids += [attributes["id"]] if "id" in attributes else []
        self.links += [attributes[name] for name in ("href", "src") if name in attributes]

    def handle_data(self, data):
        self._text.append(data)

    @property
    def text(self):
        return " ".join("".join(self._text).split())


def read(page):
    return Document(page.read_text(encoding="utf-8"))


def page_of(run, scenario, name="index.html"):
    return run.folder / "report" / "scenarios" / run.scenarios[scenario]["id"] / name


def broken_links(report):
    """Every link, script and style sheet of every page must lead to a file in the report, and to an anchor there."""
    pages = {page.resolve(): read(page) for page in report.rglob("*.html")}
    assert pages
    broken = []
    for page, document in pages.items():
        for link in set(document.links) - {"data:,"}:
            path, anchor = urldefrag(link)
            target = (page.parent / path).resolve() if path else page
            inside = target.is_file() and target.is_relative_to(report.resolve())
            if not inside or (anchor and pages[target].ids.count(anchor) != 1):
                broken.append(f"{page.name}: {link}")
    return broken


def flaws(tab, page):
    """What axe-core finds serious, wide and light and then narrow and dark; and any need to scroll sideways."""
    tab.goto(page.as_uri())
    tab.add_script_tag(url=(TOOLS / "axe-core" / "axe.min.js").as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    found = []
    for width, scheme, only in ((1280, "light", {}), (360, "dark", {"runOnly": _CHANGES_WITH_THE_VIEW})):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        found += tab.evaluate(_SERIOUS, only)
        if tab.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"it scrolls sideways at {width} pixels")
    return found
