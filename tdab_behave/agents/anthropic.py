"""Anthropic's Messages API."""

from typing import Any

from tdab_behave.agents import service
from tdab_behave.agents.service import Answer, Request, Service
from tdab_behave.agents.service_agent import ServiceAgent

_WHOLE = ("end_turn", "stop_sequence", "tool_use", None)
_FLAWS = {"max_tokens": service.CUT_OFF, "model_context_window_exceeded": service.CUT_OFF, "refusal": service.REFUSAL}


class AnthropicService(Service):
    package = "anthropic"
    client = "Anthropic"
    efforts = ("low", "medium", "high", "xhigh", "max")

    def structured(self, opening: str, rest: str, schema: dict[str, Any], seconds: float) -> Answer:
        content: list[dict[str, Any]] = [{"type": "text", "text": opening, "cache_control": {"type": "ephemeral"}}]
        content += [{"type": "text", "text": rest}] if rest.strip() else []
        output = {"format": {"type": "json_schema", "schema": schema}}
        return self._create([{"role": "user", "content": content}], output, seconds)

    def converse(self, system: str, seconds: float) -> Answer:
        shell = {
            "name": service.SHELL_TOOL,
            "description": service.SHELL_DESCRIPTION,
            "input_schema": service.SHELL_SCHEMA,
        }
        return self._create(self.messages, {}, seconds, system=system, tools=[shell])

    def add_results(self, results: dict[str, str]) -> None:
        blocks = [{"type": "tool_result", "tool_use_id": call, "content": text} for call, text in results.items()]
        self.messages.append({"role": "user", "content": blocks})

    def _create(self, messages: list[dict[str, Any]], output: dict[str, Any], seconds: float, **options: Any) -> Answer:
        if config := output | ({"effort": self.profile.effort} if self.profile.effort else {}):
            options["output_config"] = config

        def request(client: Any) -> Answer:
            reply = client.messages.create(
                model=self.profile.model, max_tokens=self.max_tokens, messages=messages, **options
            )
            if reply.content:  # It goes back whole, with any thinking. The API refuses an empty message.
                messages.append({"role": "assistant", "content": reply.content})
            return self._answer(reply)

        return self.call(request, seconds)

    def _answer(self, reply: Any) -> Answer:
        def tokens(kind: str) -> int:
            return int(getattr(reply.usage, f"{kind}_tokens", None) or 0)

        cached, stop = tokens("cache_read_input"), reply.stop_reason
        return Answer(
            "".join(block.text for block in reply.content if block.type == "text"),
            self.priced(tokens("input") + tokens("cache_creation_input") + cached, tokens("output"), cached),
            None if stop in _WHOLE else _FLAWS.get(stop, f"ended with the reason {stop}"),
            reply.model,
            tuple(
                Request(block.id, block.name, dict(block.input)) for block in reply.content if block.type == "tool_use"
            ),
        )


class AnthropicAgent(ServiceAgent):
    service = AnthropicService


AGENT = AnthropicAgent
