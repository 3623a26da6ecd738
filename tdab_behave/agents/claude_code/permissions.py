"""What a live Claude Code may run without asking, as its own allow rules."""

import re
from collections.abc import Iterable

from tdab_behave.errors import Refusal
from tdab_behave.transcripts.lines import mapping, record_in

_ANY_COMMAND = re.compile(r"(\S*/)?((ba|z|da)?sh|env|sudo|xargs|eval|python[\d.]*|node|perl|ruby)?( -[ce])?[ :]?\*?")


def allow_rules(commands: Iterable[str], settings: Iterable[str]) -> list[str]:
    """The kata's commands, with any arguments; and the guidance's rules, which an untrusted folder would lose."""
    rules = []
    for command in commands:
        escaped = re.sub(r"[\\()]", r"\\\g<0>", command)
        rules += ["Bash"] if command == "*" else [f"Bash({escaped})", f"Bash({escaped} *)"]
    for text in settings:
        rules += map(str, mapping(mapping(record_in(text)).get("permissions")).get("allow") or ())
    return rules


def require_restricted(rules: Iterable[str]) -> None:
    for rule in rules:
        if rule == "Bash" or (rule.startswith("Bash(") and _ANY_COMMAND.fullmatch(rule[5:-1])):
            raise Refusal(
                f"the rule {rule} lets a hosted model run any command, and it is not confined. Install bubblewrap and "
                "leave `confine` on, or narrow `allow` in kata.yaml and in the guidance's settings."
            )
