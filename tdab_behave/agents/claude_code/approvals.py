"""Answering Claude Code's permission prompts, as the MCP server that `--permission-prompt-tool` names.

With nobody to answer them, Claude Code would not offer its question tool. The model is not shown this server.
"""

import json
from collections.abc import Callable

from tdab_behave.agents.headless.base import Json
from tdab_behave.agents.scripted_model.loopback import Loopback, Request, Response, as_json

SERVER = "prompt-desk"  # It shares a namespace with the guidance's servers.
TOOL = f"mcp__{SERVER}__approve"


class Approvals(Loopback):
    def __init__(self, decide: Callable[[Json], Json]) -> None:
        """`decide` gets `tool_name`, `input` and `tool_use_id`, and answers with a `behavior`."""
        self._decide = decide
        super().__init__(self._answer)

    def _answer(self, request: Request) -> Response:
        call = request.json
        if "id" not in call:
            return Response(status=202)
        outcome: Json
        match call["method"]:
            case "initialize":
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": SERVER, "version": "1"}}
                outcome = {"result": about | {"protocolVersion": call["params"]["protocolVersion"]}}
            case "tools/list":
                outcome = {"result": {"tools": [{"name": "approve", "inputSchema": {"type": "object"}}]}}
            case "tools/call":
                decision = json.dumps(self._decide(call["params"]["arguments"]))
                outcome = {"result": {"content": [{"type": "text", "text": decision}]}}
            case _:
                outcome = {"error": {"code": -32601, "message": "Method not found"}}
        return as_json({"jsonrpc": "2.0", "id": call["id"], **outcome})
