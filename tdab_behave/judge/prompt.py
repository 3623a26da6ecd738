"""The prompt: a template, filled with fenced evidence and one criterion."""

from pathlib import Path

from tdab_behave.errors import Refusal
from tdab_behave.judge.exhibits import Exhibit
from tdab_behave.reading.text import read_text, shown
from tdab_behave.workspace.store import digest_of

DEFAULT_TEMPLATE = Path(__file__).with_name("prompt.j2")


def fenced(exhibits: list[Exhibit], shortened: str | None) -> str:
    """The fence is named after a digest of what it holds, so nothing inside can close it."""
    body = "\n\n".join(each.text for each in exhibits)
    fence = f"record-{digest_of(body.encode())[:12]}"
    warning = f'\n{shortened} If the answer depends on what is left out, it is "unknown".' if shortened else ""
    return f"<{fence}>\n{body}\n</{fence}>{warning}"


class Template:
    def __init__(self, path: Path | None) -> None:
        """Refuses a template that is broken, or that would not show the judge both evidence and criterion."""
        import jinja2

        file = path or DEFAULT_TEMPLATE
        self._name = shown(file)
        try:
            self._template = jinja2.Template(read_text(file), undefined=jinja2.StrictUndefined)
        except jinja2.TemplateSyntaxError as error:
            raise Refusal(
                f"{self._name}:{error.lineno}: this is not a valid jinja2 template: {error.message}"
            ) from None
        probes = {"evidence": '<a>\n"evidence"\n</a>', "criterion": "the criterion's <text>"}
        sample = self.render(**probes)
        for name, probe in probes.items():
            if probe not in sample:
                raise Refusal(f"{self._name}: the judge would not be shown the {name}. Put {{{{ {name} }}}} in it.")
        self.size = len(sample.encode())

    def render(self, evidence: str, criterion: str) -> str:
        try:
            return str(self._template.render(evidence=evidence, criterion=criterion))
        except Exception as error:  # A team's template can raise anything that a Python expression can.
            raise Refusal(f'{self._name}: {error}. The template is given "evidence" and "criterion".') from None
