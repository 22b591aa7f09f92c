"""An agent whose every result has a new id, the time and 1 kB of text. It prints the seconds that its requests took."""

import json
import os
import time
import uuid
from datetime import datetime
from http.client import HTTPConnection
from urllib.parse import urlsplit

address = urlsplit(os.environ["OPENAI_BASE_URL"])
connection = HTTPConnection(address.netloc)
tools = [{"type": "function", "function": {"name": "next_page", "parameters": {"type": "object"}}}]
messages, waited = [{"role": "user", "content": "Read all the pages."}], 0.0
while True:
    body = json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()
    began = time.perf_counter()
    connection.request("POST", f"{address.path}/chat/completions", body)
    answer = connection.getresponse().read()
    waited += time.perf_counter() - began
    message = json.loads(answer)["choices"][0]["message"]
    if not message.get("tool_calls"):
        break
    page = f"{uuid.uuid4()} {datetime.now().isoformat()} {'A line of the page. ' * 50}"
    messages += [message, {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": page}]
print(waited)
