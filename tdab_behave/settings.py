"""tdab.yaml, and the `-D` options that override it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tdab_behave.errors import Refusal, located, nearest, no_such
from tdab_behave.reading import documents

FILE = "tdab.yaml"
SCRIPTED = "scripted"
MAX_TRIALS = 100_000

Count = Annotated[int, Meta(ge=1, le=MAX_TRIALS)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]


class Price(Struct, frozen=True):
    """Dollars for a million tokens, for a service that reports tokens but no cost."""

    input: Annotated[float, Meta(ge=0)]
    output: Annotated[float, Meta(ge=0)]


class Profile(Struct, frozen=True, kw_only=True):
    """One way to run an agent, a judge or a stagehand."""

    type: str
    model: str | None = None
    version: str | None = None
    effort: str | None = None
    command: tuple[str, ...] = ()
    env: dict[str, str] = {}
    base_url: str | None = None
    price: Price | None = None
    context: Annotated[int, Meta(ge=500)] | None = None
    max_turns: Count = 100
    max_cost: Positive = 5.0
    ready: str | None = None
    writable: tuple[str, ...] = ()

    def environment(self) -> dict[str, str]:
        """`env`, with each `${NAME}` filled in from the user's own environment."""
        return {name: expanded(value) for name, value in self.env.items()}


class Settings(Struct, frozen=True, kw_only=True):
    agent: str | None = None
    judge: str | None = None
    stagehand: str | None = None
    trials: Count | None = None
    pass_rate: str | None = None
    reliable: str | None = None
    jobs: Annotated[int, Meta(ge=1, le=256)] = 4
    timeout: Positive = 600
    live: bool | None = None
    budget: Positive = 10
    max_trials: Count | None = None
    retries: Annotated[int, Meta(ge=0, le=10)] = 2
    out: str | None = None
    seed: int | None = None
    changed: bool = False
    pinned: bool = True
    confine: bool = True
    judge_prompt: str | None = None
    shard: str | None = None
    cluster: str | None = None
    cluster_files: tuple[str, ...] = ()
    cluster_fixtures: tuple[str, ...] = ()
    agents: dict[str, Profile] = {}

    def profile(self, name: str) -> Profile:
        if name not in self.agents:
            raise no_such("agent profile", name, self.agents, FILE)
        return self.agents[name]


def expanded(value: str) -> str:
    def variable(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise Refusal(f"the environment variable {match[1]} is not set. Set it, or take {match[0]} out of `env`.")
        return os.environ[match[1]]

    return re.sub(r"\$\{(\w+)\}", variable, value)


def find_project(start: Path) -> Path:
    """The nearest folder, at or above `start`, that has a tdab.yaml."""
    for folder in (start, *start.parents):
        if (folder / FILE).is_file():
            return folder
    raise Refusal(f"there is no {FILE} in {start} or above it. Make one with: tdab init .")


def overrides(defines: Mapping[str, str]) -> dict[str, Any]:
    """The `-D` options that are ours. Others are a team's own, unless they look like a slip for one of ours."""
    info = msgspec.inspect.type_info(Settings)
    assert isinstance(info, msgspec.inspect.StructType)
    kinds = {field.name: field.type for field in info.fields if field.name != "agents"}
    values = {}
    for key, text in defines.items():
        with located(f"-D {key}"):
            if key in kinds:
                values[key] = documents.scalar(text, kinds[key])
            elif (guess := slip_for(key, list(kinds))) is not None:
                raise no_such("setting", key, [guess])
    return values


def slip_for(key: str, known: list[str]) -> str | None:
    same_letters = (name for name in known if sorted(name) == sorted(key.lower()))
    guess = next(same_letters, None) or nearest(key, known, cutoff=0.75)
    return guess if guess and abs(len(guess) - len(key)) <= 1 else None


def load_settings(project: Path, defines: Mapping[str, str]) -> Settings:
    settings = msgspec.structs.replace(documents.load(project / FILE, Settings), **overrides(defines))
    for role in ("agent", "judge", "stagehand"):
        if (name := getattr(settings, role)) is not None:
            with located(f"-D {role}" if role in defines else f"{FILE}: {role}"):
                settings.profile(name)
    return settings
