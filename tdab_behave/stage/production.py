"""What all the trials of a run share: settings, temporary folders, katas, and profiles that have been looked over."""

from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from tdab_behave.agents.agent import Agent, agent_type
from tdab_behave.agents.script import Script, load_script
from tdab_behave.errors import Refusal, located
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
        return self if self.rehearses else Casting(self.role, self.name, profile)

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

    @property
    def project(self) -> Path:
        return self.scratch.project

    @property
    def judge_template(self) -> Path | None:
        return self.project / self.settings.judge_prompt if self.settings.judge_prompt else None

    def kata(self, name: str) -> Kata:
        if name not in self._katas:
            self._katas[name] = kata = load_kata(self.project, name)
            with located(f"katas/{name}/kata.yaml: env"):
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
        return self._scripts[path]

    def casting(self, role: str, name: str | None = None) -> Casting:
        if (name := name or getattr(self.settings, role)) is None:
            raise Refusal(f'this needs a model as {role}, and none is set. Name a profile with "{role}:" in {FILE}.')
        return Casting(role, name, self.settings.profile(name))

    def ready(self, casting: Casting) -> AgentRecord:
        """Refuses a profile whose keys, program or login will not do. Each is looked over once."""
        profile = casting.profile
        key = (casting.role == "judge", msgspec.json.encode((casting.name, profile)))
        if key not in self._ready:
            casting.type  # noqa: B018 (refuses an unknown type, naming the place itself)
            with located(casting.place):
                self.redactor.learn(casting.credentials)
                version = self._preflight(casting)
            self._ready[key] = casting.record(version)
        return self._ready[key]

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
