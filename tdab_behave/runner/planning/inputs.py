"""What a profile takes from outside tdab.yaml: the user's variables, and the project's files in its command.

A change to one stops a pass from being carried over. It does not stop a run from being resumed, for mending one may be
what lets it go on.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from tdab_behave.errors import Refusal
from tdab_behave.records.redaction import names_a_secret
from tdab_behave.records.results import Fingerprint
from tdab_behave.settings import expanded
from tdab_behave.stage.production import Casting
from tdab_behave.workspace.store import digest_of, digest_of_file

_INPUT = "the input "


def inputs_of(castings: Iterable[Casting], project: Path) -> dict[str, str]:
    """Entries for a fingerprint's `scenario`. A key may be rotated, and a place may move, with no effect."""
    found = {}
    for profile in (casting.profile for casting in castings):
        for name, value in profile.env.items():
            with suppress(Refusal):
                if "${" in value and not names_a_secret(name) and not os.path.isabs(filled := expanded(value)):
                    found[f"${name}"] = digest_of(os.fsencode(filled))[:12]
        for word in (argument.rpartition("=")[2] for argument in profile.command[1:]):
            if not os.path.isabs(word) and os.path.isfile(project / word):
                with suppress(OSError):
                    found[word] = digest_of_file(project / word)
    return {_INPUT + name: digest for name, digest in found.items()}


def narrowed(fingerprint: Fingerprint, inputs: Iterable[str]) -> Fingerprint:
    """With no input but these."""
    kept = set(inputs)
    entries = {key: value for key, value in fingerprint.scenario.items() if key in kept or not key.startswith(_INPUT)}
    return structs.replace(fingerprint, scenario=entries)
