"""What a live Claude Code may run without asking, as its own allow rules."""

import re
from collections.abc import Iterable

from tdab_behave.transcripts.lines import mapping, record_in


def rules_for(commands: Iterable[str]) -> list[str]:
    """The kata's commands, with any arguments."""
    rules = []
    for command in commands:
        escaped = re.sub(r"[\\()]", r"\\\g<0>", command)
        rules += ["Bash"] if command == "*" else [f"Bash({escaped})", f"Bash({escaped} *)"]
    return rules


def rules_in(settings: Iterable[str]) -> list[str]:
    """The guidance's own rules, which a folder that nobody has trusted would lose."""
    allowed = (mapping(mapping(record_in(text)).get("permissions")).get("allow") for text in settings)
    return [str(rule) for rules in allowed for rule in rules or ()]
