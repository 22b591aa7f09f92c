"""A hand-written agent on OpenAI's Chat Completions API."""

import sys

import dispatch
import shop
from openai import OpenAI

client = OpenAI()
tools = [{"type": "function", "function": definition} for definition in dispatch.definitions("parameters")]


def ask(messages):
    request = {"model": "gpt-4.1", "messages": messages, "tools": tools}
    if not shop.STREAM:
        return client.chat.completions.create(**request)
    with client.chat.completions.stream(**request) as stream:
        # get_final_completion would raise on an answer that was cut off at the token limit.
        return stream.until_done().current_completion_snapshot


def as_param(call):
    function = {"name": call.function.name, "arguments": call.function.arguments}
    return {"id": call.id, "type": "function", "function": function}


def answer(question):
    messages = [{"role": "system", "content": shop.prompt()}, {"role": "user", "content": question}]
    for _ in range(dispatch.MAX_TURNS):
        choices = ask(messages).choices
        if not choices:
            return ""
        message = choices[0].message
        calls = dispatch.first_of_each(message.tool_calls or [], lambda call: call.id)
        if not calls:
            return message.content or ""
        messages.append({"role": "assistant", "content": message.content, "tool_calls": list(map(as_param, calls))})
        for call in calls:
            result = dispatch.run_json(call.function.name, call.function.arguments)
            if result is not None:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return dispatch.GAVE_UP


if __name__ == "__main__":
    print(answer(sys.argv[1]))
