"""The dialect of OpenAI's Responses API, as Codex speaks it."""

import json
import os
from typing import Any

from tdab_behave.agents.scripted_model.loopback import Request, Response, as_events
from tdab_behave.agents.scripted_model.model import Move, Query

TEXT = "input"
"""The one key of the input of a tool that takes plain text, such as `apply_patch`."""
_NO_TOKENS = {"input_tokens": 0, "output_tokens": 0}


def read(request: Request) -> Query | None:
    if not request.path.endswith("/responses"):
        return None
    # To its newer models, Codex offers the tools as an item of the input.
    holders = [request.json, *(item for item in request.json["input"] if item.get("type") == "additional_tools")]
    return Query(request, frozenset(tool.get("name", tool["type"]) for it in holders for tool in it.get("tools", ())))


def write(query: Query, move: Move, usage: dict[str, int] = _NO_TOKENS) -> Response:
    """A tool in a namespace is named `namespace.tool`."""
    item: dict[str, Any]
    if isinstance(move, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": move}]}
    elif move.name in ("apply_patch", "exec"):
        item = {"type": "custom_tool_call", "call_id": move.id, "name": move.name, "input": move.input.get(TEXT, "")}
    else:
        namespace, _, name = move.name.rpartition(".")
        item = {"type": "function_call", "call_id": move.id, "name": name, "arguments": json.dumps(move.input)}
        item |= {"namespace": namespace} if namespace else {}
    response = {"id": f"resp_{os.urandom(12).hex()}"}
    return as_events(
        [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {
                "type": "response.completed",
                "response": response | {"usage": usage | {"total_tokens": sum(usage.values())}},
            },
        ]
    )
