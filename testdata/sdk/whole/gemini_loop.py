"""A hand-written agent on the Gemini API, with manual function calling."""

import sys

import dispatch
import shop
from google import genai
from google.genai import types

client = genai.Client()
tools = [types.Tool(function_declarations=dispatch.definitions("parameters_json_schema"))]


def parts_of(response):
    content = response.candidates[0].content if response.candidates else None
    return (content.parts or []) if content else []


def ask(config, contents):
    request = {"model": "gemini-2.5-flash", "config": config, "contents": contents}
    if not shop.STREAM:
        return parts_of(client.models.generate_content(**request))
    return [part for chunk in client.models.generate_content_stream(**request) for part in parts_of(chunk)]


def answer(question):
    config = types.GenerateContentConfig(
        system_instruction=shop.prompt(),
        tools=tools,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )
    contents = [types.Content(role="user", parts=[types.Part(text=question)])]
    for _ in range(dispatch.MAX_TURNS):
        parts = ask(config, contents)
        calls = [part.function_call for part in parts if part.function_call]
        if not calls:
            return "".join(part.text or "" for part in parts)
        results = []
        # Gemini wants as many results as calls, so a call that repeats an id is answered too.
        for call in calls:
            result = dispatch.run(call.name, call.args or {})
            if result is not None:
                key = "error" if result.startswith("Error:") else "output"
                response = types.FunctionResponse(id=call.id, name=call.name, response={key: result})
                results.append(types.Part(function_response=response))
        contents += [types.Content(role="model", parts=parts), types.Content(role="user", parts=results)]
    return dispatch.GAVE_UP


if __name__ == "__main__":
    print(answer(sys.argv[1]))
