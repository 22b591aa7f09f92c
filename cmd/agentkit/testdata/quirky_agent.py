"""A correct agent on the standard library alone. Each word in its arguments gives it one habit or one fault."""

import json
import os
import sys
import time
from urllib.request import Request, urlopen

QUIRKS = sys.argv[1:]
notes = {}


def add_note(title, body):
    if log := os.environ.get("WRITES"):
        with open(log, "a") as file:
            file.write("add_note\n")
    if title in notes or not title:
        return {"error": "that title is taken or empty"}
    notes[title] = "" if "forgets" in QUIRKS else body
    return {"added": title}


def list_notes():
    return [{"title": title, "body": body} for title, body in notes.items()]


def count_words(text):
    if "hangs" in QUIRKS and text == "":
        time.sleep(60)
    if "crashes" in QUIRKS:
        return {"first": text.split()[0]}
    if "needs-network" in QUIRKS:
        urlopen("http://words.invalid/count")
    return {"words": len(text.split())}


def define(name, *keys):
    schema = {"type": "object", "properties": {key: {"type": "string"} for key in keys}, "required": list(keys)}
    return {"type": "function", "function": {"name": name, "parameters": schema}}


FUNCTIONS = {"add_note": add_note, "list_notes": list_notes, "count_words": count_words}
FUNCTIONS["ask_librarian"] = lambda: "The librarian takes over."
NOTES = [define("add_note", "title", "body"), define("list_notes")] if "notes" in QUIRKS else []
OWN = [*NOTES, define("count_words", "text")]
FIRST = [define("ask_librarian")] if "hands-off" in QUIRKS else OWN


def run_tool(call, tools):
    schemas = {each["function"]["name"]: each["function"]["parameters"] for each in tools}
    try:
        arguments, wanted = json.loads(call["arguments"]), schemas[call["name"]]["required"]
    except (ValueError, KeyError):
        return {"error": "no such tool, or no JSON"}
    if not isinstance(arguments, dict) or {k: type(v) for k, v in arguments.items()} != dict.fromkeys(wanted, str):
        return {"error": "the arguments do not fit"}
    return FUNCTIONS[call["name"]](**arguments)


def ask(**request):
    address = os.environ.get("LLM") or os.environ["OPENAI_BASE_URL"]
    body = json.dumps({"model": "m", **request}).encode()
    with urlopen(Request(f"{address}/chat/completions", body, {"Content-Type": "application/json"})) as response:
        return json.load(response)["choices"][0]["message"]


def is_rude(question):
    schema = {"type": "object", "properties": {"rude": {"type": "boolean"}}, "required": ["rude"]}
    form = {"type": "json_schema", "json_schema": {"schema": schema}}
    return json.loads(ask(messages=[question], response_format=form)["content"])["rude"]


def answer(text):
    messages, tools = [{"role": "user", "content": text}], FIRST
    if "guardrail" in QUIRKS and is_rude(messages[0]):
        sys.exit("I will not answer that.")
    for _ in range(15):
        message = ask(messages=messages, tools=tools)
        calls = message.get("tool_calls")
        if not calls:
            return message["content"]
        messages.append(message)
        for call in calls[:1] if "first-only" in QUIRKS else calls:
            result = json.dumps(run_tool(call["function"], tools))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            tools = OWN if call["function"]["name"] == "ask_librarian" else tools
    raise RuntimeError("I give up")


def main():
    try:
        question = sys.stdin.read() if "reads-all" in QUIRKS else "Hello"
        print(answer(input("> ") if "chats" in QUIRKS else question))
    except IndexError as error:
        if "catches" not in QUIRKS:
            raise
        print("Sorry:", error)


main()
while "chats" in QUIRKS:
    main()
