"""A model's HTTP service, reached through its maker's SDK. The judge and `ServiceAgent` share it."""

import logging
import os
import queue
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar

from tdab_behave.agents.headless.base import priced
from tdab_behave.agents.headless.faults import service_fault
from tdab_behave.errors import Fault, Refusal
from tdab_behave.settings import SCRIPTED, Price, Profile
from tdab_behave.transcripts.events import Usage

FREE = Price(0, 0)
MAX_REPLY_TOKENS = 16_000
"""Reasoning counts towards it."""
SHELL_TOOL = "shell"
SHELL_DESCRIPTION = "Run a bash command in the project's folder, and get its output. Each command has a new shell."
SHELL_SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
CUT_OFF = "was cut off"
REFUSAL = "is a refusal"

# Services share no error code for it. These are the words of Anthropic's, OpenAI's, vLLM and llama.cpp.
TOO_LONG = re.compile(r"prompt is too long|context[ _](length|size|window)|request_too_large", re.IGNORECASE)


class TooLong(Fault):
    """The prompt does not fit the model's context."""


@dataclass(frozen=True)
class Request:
    """A model's call of a tool."""

    id: str
    name: str
    input: dict[str, Any]


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage
    flaw: str | None = None
    """Why it is not a whole answer, worded to follow "the reply"."""
    model: str | None = None
    requests: tuple[Request, ...] = ()


class Service(ABC):
    """One conversation, or any number of single questions."""

    package: ClassVar[str]
    """The name of the SDK and of our extra, and in upper case the start of its environment variables."""
    client: ClassVar[str]
    efforts: ClassVar[tuple[str, ...]]

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.messages: list[dict[str, Any]] = []
        self.waited = 0.0
        """The seconds that the last call spent waiting out a rate limit."""
        self.key_variable = f"{self.package.upper()}_API_KEY"
        env = {**os.environ, **profile.environment()}
        self.key = env.get(self.key_variable, "").strip()
        self.base_url = profile.base_url or env.get(f"{self.package.upper()}_BASE_URL") or None

    def preflight(self) -> str:
        """Refuse what would fail at the first call, and give the SDK's version."""
        try:
            sdk = import_module(self.package)
        except ImportError:
            advice = f"pip install 'tdab-behave[{self.package}]'"
            raise Refusal(f'the type "{self.package}" needs its SDK. Install it with: {advice}') from None
        if self.profile.model in (None, "", SCRIPTED):
            raise Refusal(
                f'the type "{self.package}" needs a real model\'s name, as "model". To rehearse, use "scripted".'
            )
        if self.profile.effort not in (None, *self.efforts):
            raise Refusal(f'"{self.profile.effort}" is not an effort. Use one of: {", ".join(self.efforts)}.')
        if self.base_url and not re.match(r"https?://[^\s/]+\S*$", self.base_url):
            raise Refusal('"base_url" must be an address that starts with http:// or https://.')
        if not self.key and not self.base_url:
            raise Refusal(
                f'{self.key_variable} is not set. Set it, or give the "base_url" of a server that needs no key.'
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise Refusal(f"{self.key_variable} holds a character that no key has. Copy the key again.")
        return str(sdk.__version__)

    @abstractmethod
    def structured(self, opening: str, rest: str, schema: dict[str, Any], seconds: float) -> Answer:
        """One question, with no tools, whose answer is JSON. Other questions share its `opening`."""

    @abstractmethod
    def converse(self, system: str, seconds: float) -> Answer:
        """The model's next move, with the shell as its tool. It is added to `messages`."""

    @abstractmethod
    def add_results(self, results: dict[str, str]) -> None:
        """What the last move's requests gave, by their ids."""

    def add_prompt(self, prompt: str) -> None:
        self.messages.append({"role": "user", "content": prompt})

    @property
    def max_tokens(self) -> int:
        return min(MAX_REPLY_TOKENS, self.profile.context // 4) if self.profile.context else MAX_REPLY_TOKENS

    def priced(self, input_tokens: int, output_tokens: int, cached_tokens: int) -> Usage:
        """The cost is unknown without a price, and also where a server counts no tokens."""
        usage = Usage(input_tokens, output_tokens, cached_tokens)
        return priced(self.profile, usage) if input_tokens or self.profile.price == FREE else usage

    def call(self, request: Callable[[Any], Answer], seconds: float) -> Answer:
        """`request(client)`, within `seconds`. The SDK retries rate limits and server errors, as `Retry-After` says."""
        sdk = import_module(self.package)
        # behave prints whatever is logged at INFO, which would be a line for each request and retry.
        for name in ("httpx", "httpx2", self.package):
            logging.getLogger(name).setLevel(logging.WARNING)
        outcome: queue.SimpleQueue[Answer | Exception] = queue.SimpleQueue()

        def attempt(client: Any) -> None:
            try:
                outcome.put(request(client))
            except Exception as error:
                outcome.put(error)

        limited: list[float] = []

        def on_response(response: Any) -> None:
            if response.status_code in (429, 529):
                limited.append(time.monotonic())

        def on_request(_: Any) -> None:
            self.waited += time.monotonic() - limited.pop() if limited else 0.0

        self.waited = 0.0
        http = sdk.DefaultHttpxClient(event_hooks={"request": [on_request], "response": [on_response]})
        # An SDK's own time-out is for one read, and Anthropic's waits as long as it is told to, so we keep the time.
        # Given no key, an SDK would look for other credentials, which a server of one's own should not get.
        with getattr(sdk, self.client)(
            api_key=self.key or "none", base_url=self.base_url, timeout=seconds + 1, http_client=http
        ) as client:
            threading.Thread(target=attempt, args=[client], daemon=True).start()
            try:
                result = outcome.get(timeout=seconds)
            except queue.Empty:
                message = f"the {self.package} service gave no answer within {seconds:g} s"
                raise Fault(message, transient=True, rate_limited=bool(limited or self.waited)) from None
        if isinstance(result, Answer):
            return result
        raise self._fault(sdk, result)

    def _fault(self, sdk: Any, error: Exception) -> Fault:
        if isinstance(error, Fault):
            return error
        if isinstance(error, sdk.APIStatusError):
            status = error.status_code
            message = f"status {status}: {str(error.body or error)[:500]}"
            if status == 413 or (status == 400 and TOO_LONG.search(message)):
                return TooLong(message)
            return service_fault(message, status)
        if isinstance(error, sdk.APIConnectionError):
            return Fault(f"the {self.package} service cannot be reached: {error.__cause__ or error}", transient=True)
        # The SDKs do not validate a response, so one from another kind of server breaks where we read it.
        return Fault(f'the {self.package} service\'s answer cannot be read ({error!r}). Check "base_url".')
