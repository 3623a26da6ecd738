"""tdab.lock: the CLI version, model and effort to which each profile is held."""

import re
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct, structs

from tdab_behave.errors import Fault, Refusal
from tdab_behave.reading import documents
from tdab_behave.reading.text import read_text
from tdab_behave.records.folder import require_format
from tdab_behave.settings import FILE, Profile
from tdab_behave.workspace.store import write_atomically

LOCK = "tdab.lock"
FORMAT = 1
DEFAULT = "default"
"""The alias of a profile that names no model."""

_HEADER = "# Written by `tdab pin`. Commit it, and move a pin by running that again.\n"
_DATE = re.compile(r"[-@](20\d{6}|20\d\d-\d\d-\d\d)$")
# A provider's prefix, Bedrock's revision, and Claude Code's mark for a long context.
_TRIMMINGS = re.compile(r"^.*/|^(\w+\.)?anthropic\.|-v\d+(:\d+)?$|\[\w+\]$")
_FAMILIES = ("claude-", "gpt-", "gemini-")


class Pin(Struct, frozen=True, kw_only=True, omit_defaults=True):
    type: str
    version: str | None = None
    model: str | None = None
    alias: str | None = None
    """What the profile calls the model, where that is not its full id."""
    effort: str | None = None

    def applied(self, profile: Profile) -> Profile:
        """The profile with the full id in place of the alias, which can then no longer float."""
        aliased = (profile.type, profile.model or DEFAULT) == (self.type, self.alias)
        return structs.replace(profile, model=self.model) if aliased else profile

    def require(self, name: str, profile: Profile, version: str | None) -> None:
        """`profile` has been through `applied`, and `version` is that of the program that was found."""
        advice = f"To try it and leave the pin alone, add -D pinned=false. To move the pin: tdab pin {name}"
        for key in ("type", "model", "effort"):
            if (pinned := getattr(self, key)) != (asked := getattr(profile, key)):
                raise Refusal(
                    f"{LOCK} pins the {key} {pinned or 'to none'}, but {FILE} has {asked or 'none'}. {advice}"
                )
        if self.version not in (None, version):
            raise Refusal(f"{LOCK} pins {self.type} {self.version}, but {version} is installed. {advice}")


class _Lock(Struct):
    format: int
    agents: dict[str, Pin] = {}


def read_pins(project: Path) -> dict[str, Pin]:
    """By profile; none if there is no lock."""
    file = project / LOCK
    if not file.exists():
        return {}
    # Before the rest is read, since a later format may have keys that would be reported as mistakes.
    if stated := re.search(r"""(?m)^[^#\n]*?\bformat["']?\s*:\s*["']?(\d{1,9})""", read_text(file)):
        require_format(file, int(stated[1]), FORMAT)
    try:
        return documents.load(file, _Lock).agents
    except Refusal as refusal:
        raise Refusal(f"{refusal}\nMend it, or delete it and run: tdab pin") from None


def write_pins(project: Path, pins: dict[str, Pin]) -> None:
    lock = msgspec.to_builtins(_Lock(FORMAT, dict(sorted(pins.items()))))
    write_atomically(project / LOCK, (_HEADER + yaml.safe_dump(lock, sort_keys=False, allow_unicode=True)).encode())


def is_alias(model: str | None) -> bool:
    return not model or not re.search(r"\d", _bare(model)) or model.endswith("latest") or model.startswith("auto")


def same_model(asked: str, reported: str) -> bool:
    """An id with no date stands for each of its dated forms."""
    asked, reported = _bare(asked), _bare(reported)
    return asked == reported or _DATE.sub("", reported) == asked or _DATE.sub("", asked) == reported


def require_model(asked: str | None, reported: str | None, *, pinned: bool) -> None:
    """Without a pin, a server may rename a model as it likes, but not to another of the same maker's."""
    if not asked or not reported or is_alias(asked) or same_model(asked, reported):
        return
    if pinned or any(_bare(asked).startswith(each) and _bare(reported).startswith(each) for each in _FAMILIES):
        raise Fault(
            f"the model that answered is {reported}, but {asked} is {'pinned' if pinned else 'asked for'}. "
            "To accept whichever answers, add -D pinned=false"
        )


def _bare(model: str) -> str:
    return _TRIMMINGS.sub("", model.lower()).replace("@", "-")
