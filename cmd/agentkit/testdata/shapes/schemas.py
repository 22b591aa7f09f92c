"""Schemas that stand apart from their code."""

import json

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = [
    {"type": "function", "function": {"name": "upper", "parameters": TEXT}},
    {"name": "lower", "input_schema": TEXT},
    {"name": "lower_twice", "input_schema": TEXT},
    {"name": "count", "input_schema": TEXT},
]
HANDLERS = {"lower": lambda arguments: arguments["text"].lower()}


def upper(text):
    return text.upper()


def log_call(name, arguments):
    raise AssertionError("this is no dispatcher")


def answer(name, arguments):
    text = json.loads(arguments)["text"]
    return len(text) if name == "count" else text.lower() * 2
