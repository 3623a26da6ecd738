"""What a briefing asks of a deputy. Each is packed, so that the paths in it are the worker's own on arrival."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behave.model import Feature, Rule, Scenario

from tdab_behave.errors import Refusal
from tdab_behave.runner.planning.description import container_of
from tdab_behave.runner.planning.plan import Plan
from tdab_behave.settings import Settings
from tdab_behave.stage.production import Casting


@dataclass(frozen=True)
class Load:
    """Load the hooks, steps and features."""

    settings: Settings
    configuration: dict[str, Any]
    """behave's."""
    base: Path
    modules: list[Path]
    """The folders of the project's that are on the module path."""
    defined: dict[str, Any]
    own_code: dict[str, str]


@dataclass(frozen=True)
class Inspect:
    """Look over a profile's program and login, and answer with its version."""

    casting: Casting


@dataclass(frozen=True)
class Place:
    """Where a scenario stands."""

    file: str
    rule: int | None
    position: int

    @classmethod
    def of(cls, scenario: Scenario) -> "Place":
        container, feature = container_of(scenario), scenario.feature
        rule = next((at for at, each in enumerate(feature.rules) if each is container), None)
        position = next(at for at, each in enumerate(container.walk_scenarios()) if each is scenario)
        return cls(feature.filename, rule, position)

    def containers(self, features: list[Feature]) -> list[Feature | Rule]:
        """Its feature, and its rule if it has one."""
        feature = next(each for each in features if each.filename == self.file)
        return [feature] if self.rule is None else [feature, feature.rules[self.rule]]

    def scenario(self, features: list[Feature]) -> Scenario:
        scenarios = self.containers(features)[-1].walk_scenarios()
        if self.position >= len(scenarios):
            raise Refusal(f"{self.file}: the project's hooks have made other scenarios here than on the coordinator.")
        return scenarios[self.position]


@dataclass(frozen=True)
class Consign:
    """Take on these plans, by number."""

    plans: dict[int, tuple[Place, Plan]]
    late: bool
    """The run is under way, so the scenarios may be ones that a hook has made."""


Errand = Load | Inspect | Consign
