"""The dialect of the Gemini API."""

from tdab_behave.agents.scripted_model.loopback import Request, Response, as_events, as_json
from tdab_behave.agents.scripted_model.model import Move, Query

_NO_TOKENS = {"promptTokenCount": 0, "candidatesTokenCount": 0}


def read(request: Request) -> Query | Response | None:
    if request.path.endswith(":countTokens"):
        return as_json({"totalTokens": 0})
    if not request.path.endswith((":generateContent", ":streamGenerateContent")):
        return None
    groups = request.json.get("tools", ())
    return Query(request, frozenset(tool["name"] for group in groups for tool in group.get("functionDeclarations", ())))


def write(query: Query, move: Move, usage: dict[str, int] = _NO_TOKENS) -> Response:
    part = {"text": move} if isinstance(move, str) else {"functionCall": {"name": move.name, "args": move.input}}
    answer = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": usage | {"totalTokenCount": sum(usage.values())},
    }
    return as_events([answer]) if query.request.path.endswith(":streamGenerateContent") else as_json(answer)
