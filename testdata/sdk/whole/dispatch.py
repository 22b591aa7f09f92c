"""What the hand-written loops share: the tools' schemas, and the checking and running of one call."""

import json
from typing import get_type_hints

import shop

MAX_TURNS = 12
GAVE_UP = f"Stopped after {MAX_TURNS} turns."
JSON_TYPES = {str: "string", int: "integer"}


def schema_of(function):
    hints = get_type_hints(function)
    properties = {name: {"type": JSON_TYPES[kind]} for name, kind in hints.items() if name != "return"}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


FUNCTIONS = {function.__name__: function for function in shop.TOOLS}
SCHEMAS = {name: schema_of(function) for name, function in FUNCTIONS.items()}


def definitions(schema_key):
    """Describe each tool. The providers differ in the key that holds the schema."""
    return [{"name": name, "description": FUNCTIONS[name].__doc__, schema_key: SCHEMAS[name]} for name in FUNCTIONS]


def plain(value):
    """JSON Schema counts 2.0 as an integer."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def problem_with(arguments, schema):
    if not isinstance(arguments, dict):
        return "the arguments must be an object"
    for key in arguments:
        if key not in schema["properties"]:
            return f"unknown argument {json.dumps(key)}"
    for key, wanted in schema["properties"].items():
        if key not in arguments:
            return f"{key} is missing"
        if JSON_TYPES.get(type(plain(arguments[key]))) != wanted["type"]:
            return f"{key} must be of type {wanted['type']}"
    return None


def run(name, arguments):
    """Return the result of a call, or None if the call is to be skipped."""
    if name not in FUNCTIONS:
        if not shop.FIXED:
            return None  # fault: a call to an unknown tool gets no result
        return f"Error: no tool is named {json.dumps(name)}"
    problem = problem_with(arguments, SCHEMAS[name])
    if problem:
        return f"Error: {problem}"
    return FUNCTIONS[name](**{key: plain(value) for key, value in arguments.items()})


def run_json(name, text):
    """Like run, for the APIs that send the arguments as text."""
    if not shop.FIXED:
        return run(name, json.loads(text))  # fault: bad JSON ends the run
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError):
        return "Error: the arguments are not valid JSON"
    return run(name, arguments)


def first_of_each(calls, id_of):
    """Drop a call that repeats an id, since a result could not say which of the two it answers."""
    first = {}
    for call in calls:
        first.setdefault(id_of(call), call)
    return list(first.values())
