"""A hand-written agent on Anthropic's Messages API."""

import json
import sys

import dispatch
import shop
from anthropic import Anthropic

client = Anthropic()
tools = dispatch.definitions("input_schema")


def ask(system, messages):
    request = {"model": "claude-sonnet-4-6", "max_tokens": 1024, "system": system, "messages": messages, "tools": tools}
    if not shop.STREAM:
        return client.messages.create(**request)
    with client.messages.stream(**request) as stream:
        return stream.get_final_message()


def as_param(call):
    # The API refuses an input that is no object, and the SDK cannot encode half of a surrogate pair.
    text = json.dumps(call.input if isinstance(call.input, dict) else {}, ensure_ascii=False)
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(text.encode(errors="replace"))}


def answer(question):
    system = shop.prompt()
    messages = [{"role": "user", "content": question}]
    for _ in range(dispatch.MAX_TURNS):
        try:
            blocks = ask(system, messages).content
        except ValueError as error:
            if "Unable to parse tool parameter JSON" not in str(error):
                raise
            continue  # The stream helper refuses an answer whose input is no JSON, so ask again.
        text = "".join(block.text for block in blocks if block.type == "text")
        calls = dispatch.first_of_each([block for block in blocks if block.type == "tool_use"], lambda call: call.id)
        if not calls:
            return text
        said = [{"type": "text", "text": text}] if text.strip() else []
        results = []
        for call in calls:
            said.append(as_param(call))
            result = dispatch.run(call.name, call.input)
            if result is not None:
                failed = result.startswith("Error:")
                results.append({"type": "tool_result", "tool_use_id": call.id, "content": result, "is_error": failed})
        messages += [{"role": "assistant", "content": said}, {"role": "user", "content": results}]
    return dispatch.GAVE_UP


if __name__ == "__main__":
    print(answer(sys.argv[1]))
