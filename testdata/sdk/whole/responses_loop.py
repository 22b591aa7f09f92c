"""A hand-written agent on OpenAI's Responses API, which leaves the history with the provider."""

import sys

import dispatch
import shop
from openai import OpenAI

client = OpenAI()
tools = [{"type": "function", "strict": False, **definition} for definition in dispatch.definitions("parameters")]


def ask(request):
    if not shop.STREAM:
        return client.responses.create(**request)
    with client.responses.stream(**request) as stream:
        for event in stream:
            # get_final_response would raise on an answer that was cut off at the token limit.
            if event.type == "response.incomplete":
                return event.response
        return stream.get_final_response()


def answer(question):
    request = {"model": "gpt-4.1", "instructions": shop.prompt(), "tools": tools, "input": question}
    for _ in range(dispatch.MAX_TURNS):
        try:
            response = ask(request)
        except RuntimeError as error:
            if "conflicting output identities" not in str(error):
                raise
            continue  # The stream helper refuses an answer that repeats a call id, so ask again.
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        outputs = []
        for call in dispatch.first_of_each(calls, lambda call: call.call_id):
            result = dispatch.run_json(call.name, call.arguments)
            if result is not None:
                outputs.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
        request.update(previous_response_id=response.id, input=outputs)
    return dispatch.GAVE_UP


if __name__ == "__main__":
    print(answer(sys.argv[1]))
