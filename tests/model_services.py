"""Loopback servers that speak Anthropic's and OpenAI's APIs, for the real SDKs and the real CLI to talk to."""

import json
import threading
from dataclasses import dataclass

from tdab_behave.agents.scripted_model import messages
from tdab_behave.agents.scripted_model.loopback import Loopback, Response, as_json
from tdab_behave.agents.scripted_model.model import Query, Use
from tdab_behave.settings import Profile

KEY = "sk-dummy-0123456789abcdef"
SILENCE = object()


@dataclass
class Stopped:
    """A reply that ends for another reason than being complete: "length" or "refusal"."""

    text: str
    reason: str


def failure(status, message="It went wrong.", retry_after="0.01"):
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": message}}).encode()
    return Response(body, status, headers=(("retry-after", retry_after),))


class ModelService(Loopback):
    """Makes the given moves in turn, and then the last for ever. A move may be a function of the request's body."""

    def __init__(self, kind, *moves):
        self.kind, self.moves, self.requests = kind, moves, []
        self._closed = threading.Event()
        super().__init__(self._answer)

    def profile(self, **keys):
        variable = "OPENAI_API_KEY" if self.kind == "openai" else "ANTHROPIC_API_KEY"
        return Profile(**{"type": self.kind, "model": "small", "base_url": self.url, "env": {variable: KEY}} | keys)

    def close(self):
        self._closed.set()
        super().close()

    def _answer(self, request):
        if not request.path.endswith(("/messages", "/completions")):
            return as_json({}, 404)
        self.requests.append(request)
        move = self.moves[min(len(self.requests), len(self.moves)) - 1]
        move = move(request.json) if callable(move) else move
        if move is SILENCE:
            self._closed.wait()
            return failure(500)
        if isinstance(move, Response):
            return move
        return (_openai if self.kind == "openai" else _anthropic)(request, move)


def _anthropic(request, move):
    usage = {"input_tokens": 600, "cache_read_input_tokens": 400, "output_tokens": 100}
    stopped = isinstance(move, Stopped)
    response = messages.write(Query(request, frozenset()), move.text if stopped else move, usage)
    reason = {"length": b"max_tokens", "refusal": b"refusal"}[move.reason] if stopped else b"end_turn"
    return Response(response.body.replace(b"end_turn", reason), content_type=response.content_type)


def _openai(request, move):
    message, reason = {"content": move}, "stop"
    if isinstance(move, Use):
        call = {"id": move.id, "type": "function", "function": {"name": move.name, "arguments": json.dumps(move.input)}}
        message, reason = {"content": None, "tool_calls": [call]}, "tool_calls"
    elif isinstance(move, Stopped) and move.reason == "refusal":
        message = {"content": None, "refusal": move.text}
    elif isinstance(move, Stopped):
        message, reason = {"content": move.text}, "length"
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
    choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", **message}}
    return as_json({"id": "1", "object": "chat.completion", "model": "small", "choices": [choice], "usage": usage})
