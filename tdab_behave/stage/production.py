"""What all the trials of a run share: settings, temporary folders, katas, and profiles that have been looked over."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from tdab_behave.agents.agent import Agent, agent_type
from tdab_behave.agents.script import Script, load_script
from tdab_behave.errors import Refusal, located
from tdab_behave.records.pins import Pin, read_pins, require_model
from tdab_behave.records.redaction import Redactor, secrets_in
from tdab_behave.records.results import AgentRecord
from tdab_behave.settings import FILE, SCRIPTED, Profile, Settings, expanded
from tdab_behave.workspace.guidance import Source
from tdab_behave.workspace.kata import Kata, load_kata
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.start import starting_files
from tdab_behave.workspace.store import Files


@dataclass(frozen=True)
class Casting:
    """A profile in a role."""

    role: str
    """agent, judge or stagehand, as in tdab.yaml."""
    name: str
    profile: Profile
    pin: Pin | None = None
    held: bool = True
    """False under `-D pinned=false`, which takes any version and whichever model answers."""

    def require_model(self, reported: str | None) -> None:
        """A Fault, if another model has answered than the profile's."""
        if self.held and not self.rehearses:
            require_model(self.profile.model, reported, pinned=bool(self.pin or self.profile.version))

    @property
    def place(self) -> str:
        return f"{FILE}: agents.{self.name}"

    @property
    def type(self) -> type[Agent]:
        with located(self.place):
            return agent_type(self.profile.type)

    def scripted(self) -> "Casting":
        """The same CLI, on the scripted model."""
        profile = msgspec.structs.replace(self.profile, model=SCRIPTED, base_url=None, effort=None, env={})
        pin = self.pin and Pin(type=self.pin.type, version=self.pin.version, model=SCRIPTED)
        return self if self.rehearses else replace(self, profile=profile, pin=pin)

    @property
    def rehearses(self) -> bool:
        return bool(self._provider.rehearses(self.profile))

    @property
    def hosted(self) -> bool:
        return bool(self._provider.is_hosted(self.profile))

    @property
    def free(self) -> bool:
        return self.profile.type != "command" and not self.hosted

    @property
    def priced(self) -> bool:
        """Its trials may report a cost, and `max_cost` bounds it."""
        return self.hosted and "max_cost" in self.type.keys

    def record(self, version: str | None) -> AgentRecord:
        profile, rehearses = self.profile, self.rehearses
        model = SCRIPTED if rehearses else profile.model
        return AgentRecord(profile.type, model, version, self.name, profile.effort, rehearses, self.hosted)

    @property
    def credentials(self) -> list[str]:
        given = secrets_in(self.profile.env, self.profile.environment())
        return [*given, *self._provider.credentials(self.profile)]

    @property
    def _provider(self) -> Any:
        if self.role != "judge":
            return self.type
        from tdab_behave.judge import judge

        return judge


@dataclass
class Production:
    """Filled in while the plan is made, and inherited by every fork: an edit in mid-run cannot mix two versions."""

    settings: Settings
    scratch: Scratch
    redactor: Redactor = field(default_factory=Redactor)
    source: Source = field(init=False)
    inspector: Callable[[Casting], str | None] | None = None
    """Where trials run on other machines: has those look over a profile, and gives its version."""
    _katas: dict[str, Kata] = field(default_factory=dict)
    _origins: dict[object, str] = field(default_factory=dict)
    _tasks: dict[tuple[str, str], str] = field(default_factory=dict)
    _scripts: dict[Path, Script] = field(default_factory=dict)
    _ready: dict[tuple[bool, bytes], AgentRecord] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.source = Source(self.scratch)

    def varied(self, settings: Settings | None = None, source: Source | None = None) -> "Production":
        """For an arm of an experiment. It shares the katas, scripts and profiles that have been looked over."""
        other = copy(self)
        other.settings, other.source = settings or self.settings, source or self.source
        return other

    def move_to(self, local: "Production") -> None:
        """It has come from another machine. Programs, logins and what must be masked or hidden are found out anew."""
        self._katas, self._scripts, self._ready = local._katas, local._scripts, local._ready

    @property
    def origins(self) -> Iterable[str]:
        return self._origins.values()

    @property
    def project(self) -> Path:
        return self.scratch.project

    @cached_property
    def pins(self) -> dict[str, Pin]:
        return read_pins(self.project) if self.settings.pinned else {}

    @property
    def judge_template(self) -> Path | None:
        return self.project / self.settings.judge_prompt if self.settings.judge_prompt else None

    def kata(self, name: str) -> Kata:
        if name not in self._katas:
            self._katas[name] = kata = load_kata(self.project, name)
            self.scratch.keep_secret(*filter(None, map(kata.optional, ("hidden", "scripts", "scenes"))))
            with located(f"katas/{name}/kata.yaml: env"), self._secrets_wanted():
                filled = {name: expanded(value) for name, value in kata.spec.env.items()}
                self.redactor.learn(secrets_in(kata.spec.env, filled))
        return self._katas[name]

    def origin(self, kata: Kata, scene: str | None) -> str:
        """The digest of the tree that the kata starts from."""
        key = (kata.name, kata.spec.repository, scene)
        if key not in self._origins:
            self._origins[key] = self.scratch.store.put_tree(starting_files(kata, scene, self.scratch).tree)
        return self._origins[key]

    def task(self, kata: Kata, name: str) -> str:
        if (kata.name, name) not in self._tasks:
            self._tasks[kata.name, name] = kata.task(name)
        return self._tasks[kata.name, name]

    def guidance(self, folder: str | None) -> Files:
        """A folder of guidance, by its path in the project; or, for None, the project's own."""
        return self.source.files(folder)

    def script(self, path: Path) -> Script:
        if path not in self._scripts:
            self._scripts[path] = load_script(path)
            self.scratch.keep_secret(path)
        return self._scripts[path]

    def casting(self, role: str, name: str | None = None) -> Casting:
        if (name := name or getattr(self.settings, role)) is None:
            raise Refusal(f'this needs a model as {role}, and none is set. Name a profile with "{role}:" in {FILE}.')
        profile = self.settings.profile(name)
        if not self.settings.pinned:
            return Casting(role, name, msgspec.structs.replace(profile, version=None), held=False)
        pin = self.pins.get(name)
        return Casting(role, name, pin.applied(profile) if pin else profile, pin)

    def ready(self, casting: Casting) -> AgentRecord:
        """Refuses a profile whose keys, program or login will not do. Each is looked over once."""
        profile = casting.profile
        key = (casting.role == "judge", msgspec.json.encode((casting.name, profile)))
        if key not in self._ready:
            casting.type  # noqa: B018 (refuses an unknown type, naming the place itself)
            with located(casting.place):
                with self._secrets_wanted():
                    self.redactor.learn(casting.credentials)
                version = (self.inspector or self._preflight)(casting)
                if casting.pin:
                    casting.pin.require(casting.name, profile, version)
            self._ready[key] = casting.record(version)
        return self._ready[key]

    def _secrets_wanted(self) -> AbstractContextManager[None]:
        """A machine that runs no trial needs no secret, though it masks any that it has."""
        return suppress(Refusal) if self.inspector else nullcontext()

    def _preflight(self, casting: Casting) -> str | None:
        profile = casting.profile
        if casting.role == "judge":
            from tdab_behave.judge import judge

            return judge.preflight(profile, self.scratch, self.judge_template)
        plain = Profile(type=profile.type, env=profile.env)
        for key in profile.__struct_fields__:
            if getattr(profile, key) != getattr(plain, key) and key not in {"writable", *casting.type.keys}:
                raise Refusal(f'the type "{profile.type}" has no use for the key "{key}". Take it out.')
        return casting.type.preflight(profile, self.scratch)
