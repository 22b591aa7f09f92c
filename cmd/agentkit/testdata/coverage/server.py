"""Serves one tool of tools.py over stdio, with no SDK."""

import json
import sys

from tools import quote

SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string"}, "seats": {"type": "integer"}},
    "required": ["code", "seats"],
}


def call(arguments):
    try:
        return {"content": [{"type": "text", "text": quote(**arguments)}]}
    except Exception as error:
        return {"content": [{"type": "text", "text": f"{type(error).__name__}: {error}"}], "isError": True}


METHODS = {
    "initialize": lambda params: {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}},
    "tools/list": lambda _: {"tools": [{"name": "quote", "description": "Prices a booking.", "inputSchema": SCHEMA}]},
    "tools/call": lambda params: call(params.get("arguments", {})),
}

for request in map(json.loads, sys.stdin):
    method = METHODS.get(request["method"])
    answer = {"result": method(request.get("params"))} if method else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
