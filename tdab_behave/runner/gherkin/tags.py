"""Our tags. `-D` beats the nearest tag, which beats tdab.yaml."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from behave.model import Scenario

from tdab_behave.errors import Refusal, located, nearest
from tdab_behave.reading.text import share
from tdab_behave.scoring.gates import RELIABLE_TRIALS, Gate
from tdab_behave.settings import FILE, Settings, overrides, slip_for

_VALUED = {"trials": "10", "pass_rate": "0.8", "reliable": "0.9", "timeout": "600"}
_BARE = ("live", "prose")
_RATES = ("pass_rate", "reliable")
_OF_THE_RUN = ("budget", "max_trials")
OUR_TAGS = (*_VALUED, *_BARE)


@dataclass(frozen=True)
class Terms:
    """How a scenario is to be run."""

    gate: Gate
    timeout: float | None
    """None where only tdab.yaml speaks of it."""
    live: bool
    prose: bool
    tagged: bool
    """It has one of our tags."""


def terms_of(scenario: Scenario, settings: Settings, defined: Mapping[str, Any]) -> Terms:
    """`defined` is what `-D` set."""
    tagged: dict[str, Any] = {}
    places: dict[str, str] = {}
    for statement in reversed(list(_outwards(scenario))):
        own: dict[str, Any] = {}
        for tag in statement.tags:
            place = f"{scenario.filename}:{getattr(tag, 'line', scenario.line)}: @{tag}"
            with located(place):
                for name, value in _read(tag).items():
                    # An outline's row has the tags of the outline, and then those of its Examples.
                    if own.get(name, value) != value and scenario._row is None:
                        raise Refusal(f"@{name} is given twice, with different values. Keep one.")
                    own[name], places[name] = value, place
        tagged = _overruled(tagged, own)
    places |= {name: f"-D {name}" for name in defined}
    stated = _overruled(tagged, {name: value for name, value in defined.items() if name in _VALUED})
    shares: dict[str, float] = {}
    for name in _RATES:
        if (text := stated.get(name, getattr(settings, name))) is not None:
            with located(places.get(name, f"{FILE}: {name}")):
                shares[name] = share(text)
                Gate(1, shares.get("pass_rate", 1.0), shares.get("reliable")).check()
    if "pass_rate" in stated and "reliable" in stated:
        raise Refusal(f"{places['reliable']}: a scenario has either @pass_rate or @reliable. Keep one.")
    reliable = None if "pass_rate" in stated else shares.get("reliable")
    trials = stated.get("trials") or (RELIABLE_TRIALS if reliable else settings.trials or 1)
    gate = Gate(trials, 1.0 if reliable else shares.get("pass_rate", 1.0), reliable)
    return Terms(gate, stated.get("timeout"), "live" in tagged, "prose" in tagged, bool(tagged))


def _overruled(farther: dict[str, Any], nearer: dict[str, Any]) -> dict[str, Any]:
    """The two rates answer one question, so either takes the place of the other."""
    replaced = _RATES if nearer.keys() & _RATES else ()
    return {name: value for name, value in farther.items() if name not in replaced} | nearer


def _outwards(scenario: Scenario) -> Iterator[Any]:
    statement = scenario
    while statement is not None:
        if statement.type != "scenario_outline":
            yield statement
        statement = statement.parent


def _read(tag: str) -> dict[str, Any]:
    """The tag's meaning, if it is one of ours. One that nearly is, is refused."""
    name, equals, value = tag.partition("=")
    word = name.lower()
    if word in _BARE and not equals:
        return {word: True}
    if word in _VALUED and value:
        try:
            return overrides({word: value.rstrip(",")})
        except Refusal as refusal:
            raise Refusal(str(refusal).partition(": ")[2]) from None
    if word in _OF_THE_RUN and value:
        raise Refusal(f"this limit holds for a whole run, so a tag cannot set it. Give it in {FILE}, or with -D.")
    stem = re.sub(r"[^a-z]*\d.*$", "", word)
    has_value = bool(equals) or stem != word
    guess = stem if stem in (*_VALUED, *_BARE) and (has_value or stem != "timeout") else None
    if has_value:
        guess = guess or slip_for(stem, list(_VALUED)) or next((each for each in _RATES if each[:6] == stem[:6]), None)
    else:
        swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
        near = nearest(word, [each for each in _BARE if each[:1] == word[:1]], cutoff=0.85)
        guess = guess or near or next((each for each in swapped if each in _BARE), None)
    if guess:
        raise Refusal(
            f"this tag would be passed over. Did you mean @{guess}{'=' + _VALUED[guess] if guess in _VALUED else ''}?"
        )
    return {}
