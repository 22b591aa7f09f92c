"""A model that follows a script, behind OpenAI's Chat Completions API on the loopback interface."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

NAME = "scripted-1"
QUESTION = "I am ada@example.com. Refund whichever of A-100 and A-200 arrived damaged."
ANSWER = "Order A-100 is refunded."
# The calls of each turn. The turn after the last one answers.
TURNS = [
    [("login", {"email": "ada@example.com", "pin": "0000"})],
    [("login", {"email": "ada@example.com", "pin": "1234"})],
    [("get_order", {"order_id": "A-100"}), ("get_order", {"order_id": "A-200"})],
    [("refund", {"order_id": "A-100", "amount": 19.5})],
]
USAGE = {
    "prompt_tokens": 100,
    "prompt_tokens_details": {"cached_tokens": 40},
    "completion_tokens": 10,
    "total_tokens": 110,
}


def completion(request, turns, reuse_ids):
    turn = sum(message["role"] == "assistant" for message in request["messages"])
    message, reason = {"role": "assistant", "content": ANSWER}, "stop"
    if turn < len(turns):
        calls = [
            {
                "id": f"call_{i}" if reuse_ids else f"call_{turn}_{i}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for i, (name, arguments) in enumerate(turns[turn])
        ]
        message, reason = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
    return {
        "id": f"chatcmpl-{turn}",
        "object": "chat.completion",
        "created": 0,
        "model": NAME,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": USAGE,
    }


@contextmanager
def serve(turns=TURNS, reuse_ids=False, on_exchange=lambda request, response: None):
    """Yields the model's base URL. With reuse_ids, every turn numbers its calls from call_0, as some servers do."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            response = completion(request, turns, reuse_ids)
            on_exchange(request, response)
            body = json.dumps(response).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
