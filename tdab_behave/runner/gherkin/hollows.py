"""What is sound Gherkin, but would pass by doing nothing."""

import re
from collections.abc import Iterator

from behave.model import Feature, ScenarioOutline

from tdab_behave.errors import nearest
from tdab_behave.runner.gherkin.step_finder import FINALLY

_MISPLACED = "Finally cannot stand in a Background, whose steps come first. Put it in each scenario."


def hollows(feature: Feature) -> Iterator[tuple[int, str]]:
    """Each with its line."""
    for container in (feature, *feature.rules):
        for step in container.background.steps if container.background else ():
            if step.step_type == FINALLY:
                yield step.line, _MISPLACED
        for scenario in container.scenarios:
            if not scenario.steps and not scenario.background_steps:
                yield scenario.line, f'the scenario "{scenario.name}" has no steps.'
            if isinstance(scenario, ScenarioOutline):
                yield from _of_outline(scenario)


def _of_outline(outline: ScenarioOutline) -> Iterator[tuple[int, str]]:
    tables = [each.table for each in outline.examples if each.table and each.table.rows]
    if not tables:
        yield outline.line, f'the outline "{outline.name}" has no Examples rows, so it would never run.'
    places: dict[str, int] = {}
    for step in outline.steps:
        cells = [cell for row in step.table.rows for cell in row.cells] if step.table else []
        places |= dict.fromkeys(re.findall("<([^<>]+)>", "\n".join((step.name, step.text or "", *cells))), step.line)
    elsewhere = " ".join((outline.name, *outline.tags))
    for table in tables:
        # Angle brackets may be meant as they stand, as in <div>. Only a column that nothing uses tells of a slip.
        unused = [name for name in table.headings if name not in places and f"<{name}>" not in elsewhere]
        for name, line in places.items():
            is_argument = any(f'"<{name}>"' in step.name for step in outline.steps)
            closeness = 0 if is_argument and places.keys().isdisjoint(table.headings) else 0.75
            if name not in table.headings and (guess := nearest(name, unused, closeness)):
                yield line, f"the Examples have no column <{name}>, so it would stay as it is. Did you mean <{guess}>?"
