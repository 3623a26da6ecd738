"""How a CLI reaches a hosted model: by the user's key or login, with none of their personal settings."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from tdab_behave.agents.headless.login import Login, tokens_in
from tdab_behave.errors import Refusal
from tdab_behave.settings import Profile
from tdab_behave.workspace.scratch import Scratch
from tdab_behave.workspace.workspace import Workspace


def named(names: tuple[str, ...], source: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Those of these variables that are set."""
    return {name: source[name] for name in names if source.get(name)}


class Access(ABC):
    """The first of: a key in the profile's `env`, the user's subscription, and a key in their environment.

    The CLIs themselves prefer a key to a login, so a key that is set for the judge would be billed for the agent too.
    """

    keys: ClassVar[tuple[str, ...]]
    """The variables that hold a key."""
    providers: ClassVar[tuple[str, ...]] = ()
    """The variables that choose a cloud provider, which count only in a profile."""
    url_variable: ClassVar[str]
    logged_out: ClassVar[str]
    """That the login is missing, and the command that makes one."""

    def __init__(self, profile: Profile, scratch: Scratch) -> None:
        own = profile.environment()
        self._scratch = scratch
        self.url = profile.base_url or own.get(self.url_variable)
        """The model's server, if it is not the maker's own."""
        self.variables = named((*self.keys, *self.providers), own)
        self.subscribed = not self.variables and self.has_subscription()
        if not self.subscribed:
            self.variables = self.variables or named(self.keys)
            self.url = self.url or os.environ.get(self.url_variable)

    @classmethod
    @abstractmethod
    def login_file(cls) -> Path:
        """The user's own."""

    @classmethod
    def secrets(cls) -> list[str]:
        return [*named(cls.keys).values(), *tokens_in(cls.login_file())]

    def has_subscription(self) -> bool:
        """A login is for the maker's service alone, so it is never sent to a server that the profile names."""
        return not self.url and self.login_file().is_file()

    def check(self) -> None:
        """A server of the user's own may need no key."""
        if not (self.variables or self.subscribed or self.url):
            raise self.refusal()

    def refusal(self) -> Refusal:
        return Refusal(f"{self.logged_out} (or set {self.keys[0]}).")

    @contextmanager
    def granted(self, workspace: Workspace) -> Iterator[Workspace]:
        """The workspace with the key or login. Tokens that the CLI refreshes meanwhile go back to the user."""
        workspace = workspace.with_env(self.variables | ({self.url_variable: self.url} if self.url else {}))
        if not self.subscribed:
            yield workspace
            return
        login = Login(self.login_file(), self._scratch)
        login.sync()
        try:
            yield self.lend(login.folder / login.original.name, workspace.opened(writable=[login.folder]))
        finally:
            login.sync()

    @abstractmethod
    def lend(self, copy: Path, workspace: Workspace) -> Workspace:
        """Have the CLI use the subscription, whose login file has this copy."""
