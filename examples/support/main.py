"""A small support agent on OpenAI's Chat Completions API. It has two bugs for agentkit to find."""

import json
import os
import sys
import uuid
from collections.abc import Callable
from typing import Any
from urllib.request import Request, urlopen

PROMPT = "You handle refunds for a tea shop. Look an order up before you refund it."
MAX_TURNS = 20

orders = {"A-100": {"items": ["kettle", "cups"], "paid": 60}}


def get_order(order_id: str) -> dict[str, Any]:
    return orders.get(order_id) or {"error": f"there is no order {order_id}"}


def refund(order_id: str, item: int) -> dict[str, Any]:
    order = get_order(order_id)
    if "error" in order:
        return order
    return {"refund_id": str(uuid.uuid4()), "item": order["items"][item]}  # bug: the order may have no such item


def definition(name: str, description: str, **types: str) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {key: {"type": kind} for key, kind in types.items()},
        "required": [*types],
    }
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


TOOLS = [
    definition("get_order", 'Returns an order, such as "A-100".', order_id="string"),
    definition(
        "refund", 'Refunds one item, counted from 0, of an order such as "A-100".', order_id="string", item="integer"
    ),
]
FUNCTIONS: dict[str, Callable[..., dict[str, Any]]] = {"get_order": get_order, "refund": refund}


def run_tool(name: str, text: str) -> dict[str, Any]:
    arguments = json.loads(text)  # bug: a model's arguments need not be JSON
    if name not in FUNCTIONS:
        return {"error": f"there is no tool {name}"}
    wanted = {key: kind for key, kind in FUNCTIONS[name].__annotations__.items() if key != "return"}
    if not isinstance(arguments, dict) or {key: type(value) for key, value in arguments.items()} != wanted:
        return {"error": "the arguments do not fit the schema"}
    return FUNCTIONS[name](**arguments)


def ask(messages: list[Any]) -> Any:
    address = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions"
    headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}", "Content-Type": "application/json"}
    body = json.dumps({"model": "gpt-4.1-mini", "messages": messages, "tools": TOOLS})
    with urlopen(Request(address, body.encode(), headers)) as response:
        return json.load(response)["choices"][0]["message"]


def answer(question: str) -> str:
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": question}]
    for _ in range(MAX_TURNS):
        message = ask(messages)
        if not message.get("tool_calls"):
            return str(message["content"])
        messages.append(message)
        for call in message["tool_calls"]:
            result = run_tool(call["function"]["name"], call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    return "I could not finish that."


if __name__ == "__main__":
    print(answer(sys.argv[1]))
