"""The dialect of Anthropic's Messages API."""

import json
import os
from typing import Any

from tdab_behave.agents.scripted_model.loopback import Request, Response, as_events, as_json
from tdab_behave.agents.scripted_model.model import Move, Query, Use

_NO_TOKENS = {"input_tokens": 0, "output_tokens": 0}


def read(request: Request) -> Query | Response | None:
    if request.path.endswith("/messages/count_tokens"):
        return as_json({"input_tokens": 0})
    if not request.path.endswith("/messages"):
        return None
    return Query(request, frozenset(tool["name"] for tool in request.json.get("tools", ())))


def write(query: Query, move: Move, usage: dict[str, int] = _NO_TOKENS) -> Response:
    block: dict[str, Any]
    empty: dict[str, Any]
    if isinstance(move, Use):
        block = {"type": "tool_use", "id": move.id, "name": move.name, "input": move.input}
        empty, delta = block | {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(move.input)}
    else:
        block = {"type": "text", "text": move}
        empty, delta = block | {"text": ""}, {"type": "text_delta", "text": move}
    ending = {"stop_reason": "tool_use" if isinstance(move, Use) else "end_turn", "stop_sequence": None}
    asked = query.request.json
    message = {"id": f"msg_{os.urandom(12).hex()}", "type": "message", "role": "assistant", "model": asked["model"]}
    if not asked.get("stream"):
        return as_json(message | ending | {"content": [block], "usage": usage})
    return as_events(
        [
            {"type": "message_start", "message": message | {"content": [], "stop_reason": None, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": empty},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": usage},
            {"type": "message_stop"},
        ]
    )
