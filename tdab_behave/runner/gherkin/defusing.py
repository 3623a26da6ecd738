"""Terminal escapes in a feature's text must reach behave's formatters as text. The plan has kept it as written."""

from behave.model import Feature, Step, Table, Tag, Text

from tdab_behave.report.plain import plain


def defuse(feature: Feature, dry: bool) -> None:
    """All but the steps' doc strings and tables, which a team's own steps have yet to read, unless the run is dry."""
    for statement in (feature, *feature.walk_scenarios(with_outlines=True, with_rules=True)):
        statement.name = plain(statement.name)
        statement.description[:] = map(plain, statement.description)
        statement.tags[:] = (tag if plain(tag) == tag else Tag(plain(tag), statement.line) for tag in statement.tags)
        if background := statement.background:
            background.name = plain(background.name)
        for step in getattr(statement, "all_steps", ()):
            _defuse_name(step)
            if dry:
                defuse_data(step)


def _defuse_name(step: Step) -> None:
    if (name := plain(step.name)) != step.name:
        step.name = name
        for argument in getattr(getattr(step, "planned", None), "arguments", None) or ():
            argument.end = 0  # A formatter would highlight it, as it was written.


def defuse_data(step: Step) -> None:
    """They are replaced and not changed, since scenarios share those of a Background."""
    if text := step.text:
        step.text = Text(plain(text), line=step.line + 1)
    if table := step.table:
        rows = [list(map(plain, row.cells)) for row in table.rows]
        step.table = Table(list(map(plain, table.headings)), rows=rows, line=table.line)
