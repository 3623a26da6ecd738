"""OpenAI's Chat Completions API, which most servers of open models also speak."""

import json
from typing import Any

from tdab_behave.agents import service
from tdab_behave.agents.service import Answer, Request, Service
from tdab_behave.agents.service_agent import ServiceAgent

_FLAWS = {"length": service.CUT_OFF, "content_filter": service.REFUSAL}


class OpenAiService(Service):
    package = "openai"
    client = "OpenAI"
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

    @property
    def _is_own(self) -> bool:
        return self.profile.price == service.FREE

    def structured(self, opening: str, rest: str, schema: dict[str, Any], seconds: float) -> Answer:
        form = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        # A small model that samples misquotes. OpenAI's own reasoning models refuse a temperature.
        options = {"temperature": 0} if self._is_own else {}
        return self._create([], [{"role": "user", "content": opening + rest}], seconds, response_format=form, **options)

    def converse(self, system: str, seconds: float) -> Answer:
        shell = {
            "name": service.SHELL_TOOL,
            "description": service.SHELL_DESCRIPTION,
            "parameters": service.SHELL_SCHEMA,
        }
        tools = [{"type": "function", "function": shell}]
        return self._create([{"role": "system", "content": system}], self.messages, seconds, tools=tools)

    def add_results(self, results: dict[str, str]) -> None:
        self.messages += [{"role": "tool", "tool_call_id": call, "content": text} for call, text in results.items()]

    def _create(
        self, system: list[dict[str, Any]], messages: list[dict[str, Any]], seconds: float, **options: Any
    ) -> Answer:
        if self.profile.effort:
            options["reasoning_effort"] = self.profile.effort
        if self._is_own:
            # Ollama reads only this older name, which OpenAI's own reasoning models refuse.
            options["max_tokens"] = self.max_tokens

        def request(client: Any) -> Answer:
            reply = client.chat.completions.create(
                model=self.profile.model, max_completion_tokens=self.max_tokens, messages=system + messages, **options
            )
            if "response_format" in options and _cut_in_silence(reply, messages[0]["content"]):
                raise service.TooLong("the server dropped part of the prompt")
            message = reply.choices[0].message
            calls = {"tool_calls": [call.to_dict() for call in message.tool_calls]} if message.tool_calls else {}
            messages.append({"role": "assistant", "content": message.content or "", **calls})
            return self._answer(reply)

        return self.call(request, seconds)

    def _answer(self, reply: Any) -> Answer:
        def tokens(holder: Any, kind: str) -> int:
            return int(getattr(holder, f"{kind}_tokens", None) or 0)

        choice, usage = reply.choices[0], reply.usage
        cached = tokens(getattr(usage, "prompt_tokens_details", None), "cached")
        return Answer(
            str(choice.message.content or choice.message.refusal or ""),
            self.priced(tokens(usage, "prompt"), tokens(usage, "completion"), cached),
            service.REFUSAL if choice.message.refusal else _FLAWS.get(choice.finish_reason),
            reply.model,
            tuple(
                Request(call.id, call.function.name, _arguments(call.function.arguments))
                for call in choice.message.tool_calls or ()
            ),
        )


def _cut_in_silence(reply: Any, prompt: str) -> bool:
    """Ollama drops the start of a long prompt, and answers as if it had not.

    It then counts a round number of tokens, give or take two, by its version. And no whole prompt has fewer than words.
    """
    if getattr(reply, "system_fingerprint", None) != "fp_ollama":
        return False
    tokens = int(reply.usage.prompt_tokens)
    return (tokens + 2) % 1024 <= 4 or tokens < len(prompt.split())


def _arguments(text: str) -> dict[str, Any]:
    """A model writes them, so they may not be JSON at all."""
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return {"arguments": text}


class OpenAiAgent(ServiceAgent):
    service = OpenAiService


AGENT = OpenAiAgent
