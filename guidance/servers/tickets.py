"""An MCP server with one tool, which looks up a ticket. It speaks JSON-RPC on standard input and output."""

import json
import sys

TICKETS = {7: "A discount of 10% takes off 10 cents, whatever the price."}
TOOL = {
    "name": "look_up",
    "description": "The text of a ticket, by its number.",
    "inputSchema": {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]},
}


def answer(method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "tickets", "version": "1"}}
        return {"result": about | {"protocolVersion": params["protocolVersion"]}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        text = TICKETS.get(params["arguments"]["number"], "There is no such ticket.")
        return {"result": {"content": [{"type": "text", "text": text}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
